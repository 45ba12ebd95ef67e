from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer()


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
) -> None:
    """Write a week's bulletin, a map and the seasonality figure.

    The bulletin is one page of HTML. Each figure is an SVG with its CSV.

    Example: physalia-etl report --week 2024-01-15 --region nordeste
    """
    from physalia_etl.publish.drafts import drafting
    from physalia_etl.review.bulletin import last_whole_week, report_files, week_of
    from physalia_etl.review.regions import find_region
    from physalia_etl.review.words import Language, Words
    from physalia_etl.store.database import open_store

    days, stretch = week_of(week) if week else last_whole_week(), find_region(region)
    with open_store().engine.connect() as connection:
        files = dict(report_files(connection, stretch, days, Words(Language(language))))
    for name, content in files.items():
        with drafting(folder / name) as draft:
            draft.write_bytes(content)
        print(folder / name)
