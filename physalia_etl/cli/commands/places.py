from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    name="places", help="Add or correct beaches, aliases and location tags.", no_args_is_help=True
)


@app.command()
def add(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV or xlsx file.")],
) -> None:
    """Add your own places, and place the affected posts again. docs/places.md has the columns.

    Example: physalia-etl places add praias.csv
    """
    from physalia_etl.cli.display import progress_bars
    from physalia_etl.pipeline.own_places import add_places
    from physalia_etl.pipeline.process import process
    from physalia_etl.places.own_sheet import read_own_places
    from physalia_etl.store.database import open_store

    places = read_own_places(file)
    store = open_store()
    changed, moved = add_places(store, places)
    with progress_bars(store) as progress:
        process(store, progress)
    print(f"Places read: {len(places)}. New or corrected: {changed}. Posts placed again: {moved}.")


@app.command("list")
def list_places() -> None:
    """List your own places."""
    from physalia_etl.cli.display import print_table
    from physalia_etl.places.gazetteer import municipalities
    from physalia_etl.settings import load_settings
    from physalia_etl.store.own_places import read_if_any

    rows = []
    for own in read_if_any(load_settings()):
        town = municipalities()[own.ibge_code].label if own.ibge_code else None
        rows.append((own.key, own.name, own.meaning, town, own.lat, own.lon))
    print_table(("Key", "Name", "Meaning", "Municipality", "Lat", "Lon"), rows)


@app.command()
def remove(keys: Annotated[list[str], typer.Argument(help="Keys from `places list`.")]) -> None:
    """Remove some of your own places, and place their posts again."""
    from physalia_etl.cli.display import progress_bars
    from physalia_etl.pipeline.own_places import remove_places
    from physalia_etl.pipeline.process import process
    from physalia_etl.store.database import open_store

    store = open_store()
    moved = remove_places(store, keys)
    with progress_bars(store) as progress:
        process(store, progress)
    print(f"Places removed: {len(set(keys))}. Posts placed again: {moved}.")
