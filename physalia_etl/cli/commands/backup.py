from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def backup(
    path: Annotated[
        str | None,
        typer.Argument(help="A new file, or a folder. By default, backups/ in the data home."),
    ] = None,
) -> None:
    """Save the database, photos and bundles in one file. Safe during a run.

    Example: physalia-etl backup /mnt/disk/physalia.zip
    """
    from physalia_etl.errors import UserError
    from physalia_etl.publish.backup import make_backup
    from physalia_etl.settings import load_settings
    from physalia_etl.store.database import has_database, open_store

    settings = load_settings()
    if not has_database(settings):
        raise UserError(f"There is no database in {settings.home} to back up. Check PHYSALIA_HOME.")
    target = Path(path) if path else None
    if path and path.endswith("/") and not Path(path).is_dir():
        # Most likely a disk is not mounted, and the backup would land on this one.
        raise UserError(f"There is no folder {path}. Mount its disk or create it, and try again.")
    typer.echo(make_backup(open_store(settings), target).summary)
