from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def prune(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go; remove nothing.")
    ] = False,
) -> None:
    """Remove the captions and pictures of old rejected posts.

    It is off until `retention_days` is set in config.toml. Labelled posts stay whole, and the
    others keep their scores and outcomes.
    """
    from physalia_etl.pipeline import maintenance
    from physalia_etl.store.database import open_store

    typer.echo(maintenance.prune(open_store(), dry_run=dry_run))
