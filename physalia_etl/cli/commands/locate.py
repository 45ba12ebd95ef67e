"""`physalia-etl locate`."""

import json
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def locate(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(help="JSON Lines with caption, location_name, lat and lon; - for stdin."),
    ],
) -> None:
    """Place captions and location tags. One JSON line comes out for each line in.

    Example: echo '{"caption": "caravela na #praiadofrances"}' | physalia-etl locate -
    """
    from physalia_etl.places.lines import locate_lines
    from physalia_etl.places.locator import Locator
    from physalia_etl.settings import load_settings
    from physalia_etl.store.own_places import read_if_any

    unread = 0
    for answer in locate_lines(file, Locator(read_if_any(load_settings()))):
        unread += "error" in answer
        typer.echo(json.dumps(answer, ensure_ascii=False).encode())
    if unread:
        typer.echo(f'Lines not read: {unread}. Each answer gives the cause in "error".', err=True)
