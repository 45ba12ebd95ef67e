from pathlib import Path
from typing import Annotated

import typer

from physalia_etl.errors import UserError

app = typer.Typer()


@app.command()
def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, metavar="[PATH]...", help="Files and folders to import."),
    ] = None,
    no_fetch: Annotated[
        bool, typer.Option("--no-fetch", help="Don't download pictures that records only link to.")
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Count the records and name the bad ones; store nothing."),
    ] = False,
    columns: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A column map for a table of your own."),
    ] = None,
) -> None:
    """Collect or import posts, and load the sightings.

    Without paths it collects from the inbox and the sources that are set up.

    Example: physalia-etl run ~/Downloads/caravelaportuguesa
    """
    from physalia_etl.cli import runs
    from physalia_etl.settings import load_settings

    if not paths and (dry_run or columns):
        raise UserError("--dry-run and --columns are for files. Give a file or a folder.")
    settings = load_settings()
    if no_fetch:
        settings = settings.model_copy(update={"fetch": False})
    if not paths:
        runs.run_sources(settings)
    elif not (runs.preview if dry_run else runs.run_paths)(settings, paths, columns).read:
        raise UserError(
            "No post could be read. Give an Instaloader download folder, an export or a sheet; "
            "docs/importing.md lists the formats."
        )
