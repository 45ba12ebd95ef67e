from typing import Annotated

import typer

from physalia_etl.errors import UserError

app = typer.Typer(name="db")


@app.callback(invoke_without_command=True)
def db(
    context: typer.Context,
    new_password: Annotated[
        bool, typer.Option("--new-password", help="Replace the analyst's password.")
    ] = False,
) -> None:
    """Start or stop Postgres, or show how to connect from R and QGIS.

    Example: physalia-etl db
    """
    if context.invoked_subcommand:
        return
    from physalia_etl.service.connecting import instructions
    from physalia_etl.store.analyst import grant_access
    from physalia_etl.store.database import open_store

    engine = open_store().engine
    print(instructions(engine.url, grant_access(engine, with_new_password=new_password)))


@app.command()
def start() -> None:
    """Start the private Postgres. Other commands do so when they need it."""
    from physalia_etl.store.database import open_store

    url = open_store().engine.url
    print(f"Postgres is up at {url.host or 'its socket'}, port {url.port or 5432}.")


@app.command()
def stop() -> None:
    """Stop the private Postgres."""
    from physalia_etl.service.launcher import is_running
    from physalia_etl.settings import load_settings
    from physalia_etl.store.cluster import Cluster

    settings = load_settings()
    if is_running(settings):
        raise UserError(
            "The nightly service is using Postgres. Stop the service, which stops both."
        )
    is_stopped = Cluster(settings.home).stop()
    print("The private Postgres has stopped." if is_stopped else "No private Postgres is running.")
