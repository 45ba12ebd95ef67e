from typing import Annotated

import typer

app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def airflow(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AIRFLOW_COMMAND]...", show_default=False),
    ] = None,
) -> None:
    """Run the nightly service: Airflow, the review page and Postgres.

    It listens on this machine only, and Ctrl-C stops all of it. Given a command, it runs that one
    Airflow command with the service's configuration instead.

    Example: physalia-etl airflow dags trigger physalia_nightly
    """
    from physalia_etl.service import launcher
    from physalia_etl.settings import load_settings

    if arguments:
        launcher.become_airflow(load_settings(), arguments)
    launcher.run_service(load_settings())
