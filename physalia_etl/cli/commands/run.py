from pathlib import Path
from typing import Annotated

import typer

from physalia_etl.errors import UserError

app = typer.Typer()

FAULTS_SHOWN = 20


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
    """Collect posts, or import them from files, and load the sightings.

    Without paths it collects from the inbox and the sources that are set up.

    Example: physalia-etl run ~/Downloads/caravelaportuguesa
    """
    from physalia_etl.cli.display import out, print_faults, progress_bars
    from physalia_etl.cli.funnel import print_funnel
    from physalia_etl.pipeline import collect
    from physalia_etl.pipeline.process import process
    from physalia_etl.settings import load_settings
    from physalia_etl.store.database import open_store

    if not paths and (dry_run or columns):
        raise UserError("--dry-run and --columns are for files. Give a file or a folder.")
    settings = load_settings()
    if no_fetch:
        settings = settings.model_copy(update={"fetch": False})
    if paths and dry_run:
        tally = collect.preview(settings, paths, columns)
        print_faults(tally.refused)
        erased = f" + {tally.erased} erased" if tally.erased else ""
        out.print(
            f"{tally.new} new + {tally.known} known{erased} + {len(tally.refused)} refused "
            f"= {tally.read + len(tally.refused)} records. Nothing was stored."
        )
    else:
        store = open_store(settings)
        with progress_bars(store) as progress:
            if paths:
                tally = collect.import_paths(store, paths, columns, progress)
            else:
                tally = collect.import_inbox(store, progress)
            process(store, progress)
        print_faults(tally.refused + tally.bad_pictures, FAULTS_SHOWN)
        print_funnel(store, tally)
    if paths and not tally.read:
        raise UserError(
            "No post could be read. Give an Instaloader download folder, an export or a sheet; "
            "docs/importing.md lists the formats."
        )
