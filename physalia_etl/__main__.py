from physalia_etl.cli import main

main()
