from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def prune(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go; remove nothing.")
    ] = False,
) -> None:
    """Remove the captions and pictures of old rejected posts that nobody labelled.

    It is off until `retention_days` is set in config.toml. Scores and outcomes stay.
    """
    from physalia_etl.pipeline.maintenance import apply_retention, outlook
    from physalia_etl.store.database import open_store

    store = open_store()
    removed = None if dry_run else apply_retention(store)
    typer.echo(f"Removed {removed.summary}." if removed else outlook(store))
