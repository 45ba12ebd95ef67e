from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from physalia_etl.errors import UserError
from physalia_etl.places.states import STATES

app = typer.Typer()

Format = StrEnum("Format", "csv geojson gpkg dwca")
Source = StrEnum("Source", "instagram inaturalist sheet")
Reviewer = StrEnum("Reviewer", "human machine")

_DAY = ["%Y-%m-%d"]


@app.command()
def export(
    format: Annotated[Format, typer.Argument(case_sensitive=False)],
    path: Annotated[Path, typer.Argument(help="The file to write or replace.")],
    since: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="YYYY-MM-DD", help="The first day.")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="YYYY-MM-DD", help="The last day.")
    ] = None,
    state: Annotated[
        list[str] | None, typer.Option(metavar="UF", help="A state, or several: SP,RJ.")
    ] = None,
    source: Annotated[
        list[Source] | None,
        typer.Option(
            case_sensitive=False, metavar="NAME", help=f"{', '.join(Source)}. Repeatable."
        ),
    ] = None,
    verification: Annotated[
        Reviewer | None, typer.Option(case_sensitive=False, help="Who confirmed the animal.")
    ] = None,
    include_unreviewed: Annotated[
        bool,
        typer.Option("--include-unreviewed", help="In a dwca, add what no person has confirmed."),
    ] = False,
) -> None:
    """Write the records for spreadsheets, QGIS and R, or as a Darwin Core Archive (dwca).

    No export names an author, a caption or a post.

    Example: physalia-etl export gpkg sightings.gpkg --since 2024-01-01 --state SP,RJ
    """
    from physalia_etl.cli.export_report import archive_report, file_report
    from physalia_etl.store.database import open_store
    from physalia_etl.store.occurrences import Selection, Verification

    selection = Selection(
        since=since.date() if since else None,
        until=until.date() if until else None,
        states=_states(state or []),
        sources=tuple(map(str, source or ())),
        verification=Verification[verification.upper()] if verification else None,
    )
    if str(path) == "-":
        raise UserError('Give a file name. To pipe CSV: physalia-etl sql "table occurrence"')
    store = open_store()
    if format == Format.dwca:
        from physalia_etl.publish.darwin_core import export_archive

        archive = export_archive(store, path, selection, include_unreviewed=include_unreviewed)
        lines = archive_report(path, archive, store.settings.home / "config.toml")
    else:
        from physalia_etl.publish.working_files import export_file

        lines = file_report(path, export_file(store, format, path, selection))
    typer.echo("\n".join(lines))


def _states(given: list[str]) -> tuple[str, ...]:
    states = tuple(code.strip().upper() for codes in given for code in codes.split(","))
    for code in states:
        if code not in STATES:
            raise UserError(f"{code!r} is not a coastal state. Use one of {', '.join(STATES)}.")
    return states
