import csv
import sys
from typing import Annotated

import typer

app = typer.Typer()

ROWS_ON_A_TERMINAL = 1_000


@app.command()
def sql(query: Annotated[str, typer.Argument(help="One SELECT; - reads standard input.")]) -> None:
    """Run a read-only query: a table on a terminal, CSV when piped.

    Example: physalia-etl sql "select state, count(*) from occurrence group by 1"
    """
    from itertools import islice

    from physalia_etl.publish.cells import as_text
    from physalia_etl.store.database import open_store
    from physalia_etl.store.query import run_query

    rows = run_query(open_store().engine, sys.stdin.read() if query == "-" else query)
    if not sys.stdout.isatty():
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(as_text, row) for row in rows)
        return
    from physalia_etl.cli.display import out, print_table

    header, *shown = islice(rows, ROWS_ON_A_TERMINAL + 1)
    print_table([str(name) for name in header], shown)
    is_cut = next(rows, None) is not None
    out.print(f"({len(shown):,} rows{'; pipe the output to get the rest' if is_cut else ''})")
