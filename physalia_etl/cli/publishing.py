"""Commands that show the records to other people."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer()

Format = StrEnum("Format", "csv geojson gpkg dwca")

Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="The first day, month or year: 2024-01-31.")
]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="The last day, month or year.")]
Sources = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A source, such as instagram or sheet, or several."),
]
Datasets = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A dataset that `imports` lists; may be repeated."),
]
Verifier = Annotated[
    str | None, typer.Option(metavar="WHO", help="Who confirmed the animal: human or machine.")
]


@app.command()
def export(
    format: Annotated[Format, typer.Argument(case_sensitive=False)],
    path: Annotated[str, typer.Argument(help="The file to write or replace.")],
    since: Since = None,
    until: Until = None,
    state: Annotated[
        list[str] | None, typer.Option(metavar="UF", help="A state, or several: SP,RJ.")
    ] = None,
    source: Sources = None,
    dataset: Datasets = None,
    verification: Verifier = None,
    include_unreviewed: Annotated[
        bool,
        typer.Option("--include-unreviewed", help="In a dwca, add what no person has confirmed."),
    ] = False,
    own: Annotated[
        list[str] | None,
        typer.Option(metavar="DATASET", help="In a dwca, add a Darwin Core table that is yours."),
    ] = None,
) -> None:
    """Write the records for spreadsheets, QGIS and R, or for GBIF.

    dwca is a Darwin Core Archive. No export holds a caption or a link. An observer is named only
    in `credit`, and only where a licence requires it.

    Example: physalia-etl export gpkg sightings.gpkg --since 2024-01-01 --state SP,RJ
    """
    from physalia_etl.cli.output.exports import archive_report, file_report
    from physalia_etl.publish import choices
    from physalia_etl.store.db.database import open_store

    selection = choices.selection(since, until, state or (), source or (), verification)
    file = choices.target(format, path)
    store = open_store()
    selection = choices.in_datasets(store, selection, dataset or ())
    if format == Format.dwca:
        from physalia_etl.publish.darwin_core.archive import export_archive

        archive = export_archive(
            store, file, selection, include_unreviewed=include_unreviewed, own=own or ()
        )
        lines = archive_report(file, archive, store.settings.home / "config.toml")
    else:
        from physalia_etl.publish.working_files import export_file

        lines = file_report(file, export_file(store, format, file, selection))
    typer.echo("\n".join(lines))


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(help="Where to write the files.")] = Path("reports"),
    week: Annotated[
        str | None,
        typer.Option(help="A day of it, or 2024-W03. By default the last whole week."),
    ] = None,
    region: Annotated[
        str, typer.Option(help="brasil, norte, nordeste, sudeste, sul, or a state such as SP.")
    ] = "brasil",
    language: Annotated[
        Literal["pt", "en"], typer.Option(help="Of the figures. The bulletin is in Portuguese.")
    ] = "pt",
    since: Since = None,
    until: Until = None,
    source: Sources = None,
    dataset: Datasets = None,
    verification: Verifier = None,
    baseline: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="A table of other species' observations, for rates."
        ),
    ] = None,
) -> None:
    """Write a week's bulletin, the figures and their tables.

    The bulletin is one page of HTML. The map and the seasonality figure are SVG files, each with
    its CSV. One more table gives each municipality's first record by source.

    Example: physalia-etl report --region nordeste --since 2019 --baseline beach-species.csv
    """
    from physalia_etl.publish import choices
    from physalia_etl.reports.baseline import read_baseline
    from physalia_etl.reports.bulletin import default_week, of_figures, report_files, week_of
    from physalia_etl.reports.regions import find_region
    from physalia_etl.store.db.database import open_store
    from physalia_etl.store.disk import drafting
    from physalia_etl.words.catalogue import Words
    from physalia_etl.words.phrases import Language

    chosen = choices.selection(since, until, (), source or (), verification)
    days, stretch = week_of(week) if week else default_week(chosen.until), find_region(region)
    observed = None
    if baseline:
        table = read_baseline(baseline, of_figures(chosen, days))
        observed = table.observations
        typer.echo(f"Baseline: {observed.total():,} observations.", err=True)
        for reason, count in table.left_out.items():
            typer.echo(f"  Rows left out, {reason}: {count:,}", err=True)
    store, words = open_store(), Words(Language(language))
    chosen = choices.in_datasets(store, chosen, dataset or ())
    with store.engine.connect() as connection:
        files = dict(report_files(connection, stretch, days, chosen, words, observed))
    for name, content in files.items():
        with drafting(folder / name) as draft:
            draft.write_bytes(content)
        print(folder / name)


@app.command()
def site(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Where to write the page.")],
) -> None:
    """Write a public page of the last seven days.

    It is in Portuguese, and comes with a picture to forward. It names municipalities and beaches,
    and holds no caption, photo, name or link to a post.

    Example: physalia-etl site /var/www/caravelas
    """
    from physalia_etl.reports.recent.site import write_site
    from physalia_etl.store.db.database import open_store

    print(*write_site(open_store(), folder), sep="\n")


@app.command()
def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65_535, help="By default `review_port`, 8765. 0 takes a free one."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The page itself speaks plain HTTP.")
    ] = "127.0.0.1",
) -> None:
    """Start the review page, and print its link. Whoever has the link can see and answer posts.

    Example: physalia-etl serve --port 9000
    """
    from physalia_etl.review.app import Server
    from physalia_etl.store.db.database import open_store

    store = open_store()
    server = Server(store, host, store.settings.review_port if port is None else port)
    print(f"The review page: {server.link}", flush=True)
    server.run_until_stopped()
