"""`evaluate`: a bundle's figures on labelled posts."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def evaluate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, metavar="[PATH]...", help="Labelled tables and their picture folders."
        ),
    ] = None,
    bundle: Annotated[
        str | None, typer.Option(help="An id, latest or starter. [default: the active one]")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(help="The bundle to compare with. [default: the active one, or the starter]"),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="The page. [default: evaluation.html in the data home]"),
    ] = None,
) -> None:
    """Measure a bundle on labelled posts, and write a page.

    The labels are the answers in the database, or those of the tables given. Posts that the bundle
    was fitted on are left out.

    Example: physalia-etl evaluate --bundle latest
    """
    from physalia_etl.cli.evaluations import print_evaluation
    from physalia_etl.pipeline import training
    from physalia_etl.store import bundles
    from physalia_etl.store.database import open_store

    store = open_store()
    with store.engine.connect() as connection:
        chosen = bundles.find(store.settings, bundle or bundles.active_name(connection))
    rival = bundles.find(store.settings, against) if against else None
    evaluation = training.evaluate(store, chosen, paths or (), rival)
    print_evaluation(evaluation, training.write_page(store, evaluation, output))
