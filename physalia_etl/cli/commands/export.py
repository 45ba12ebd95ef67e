from enum import StrEnum
from typing import Annotated

import typer

app = typer.Typer()

Format = StrEnum("Format", "csv geojson gpkg dwca")


@app.command()
def export(
    format: Annotated[Format, typer.Argument(case_sensitive=False)],
    path: Annotated[str, typer.Argument(help="The file to write or replace.")],
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day, month or year: 2024-01-31.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, month or year.")
    ] = None,
    state: Annotated[
        list[str] | None, typer.Option(metavar="UF", help="A state, or several: SP,RJ.")
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="instagram, inaturalist or sheet, or several."),
    ] = None,
    verification: Annotated[
        str | None, typer.Option(metavar="WHO", help="Who confirmed the animal: human or machine.")
    ] = None,
    include_unreviewed: Annotated[
        bool,
        typer.Option("--include-unreviewed", help="In a dwca, add what no person has confirmed."),
    ] = False,
) -> None:
    """Write the records for spreadsheets, QGIS and R, or for GBIF.

    dwca is a Darwin Core Archive. No export names an author, a caption or a post.

    Example: physalia-etl export gpkg sightings.gpkg --since 2024-01-01 --state SP,RJ
    """
    from physalia_etl.cli.export_report import archive_report, file_report
    from physalia_etl.publish import choices
    from physalia_etl.store.database import open_store

    selection = choices.selection(since, until, state or (), source or (), verification)
    file = choices.target(format, path)
    store = open_store()
    if format == Format.dwca:
        from physalia_etl.publish.darwin_core import export_archive

        archive = export_archive(store, file, selection, include_unreviewed=include_unreviewed)
        lines = archive_report(file, archive, store.settings.home / "config.toml")
    else:
        from physalia_etl.publish.working_files import export_file

        lines = file_report(file, export_file(store, format, file, selection))
    typer.echo("\n".join(lines))
