from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def restore(
    path: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` made.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard the posts and answers that are stored now.")
    ] = False,
) -> None:
    """Restore a backup into an empty data home or database.

    Example: PHYSALIA_HOME=~/new-home physalia-etl restore physalia.zip
    """
    from physalia_etl.publish.restore import restore as restore_backup
    from physalia_etl.settings import load_settings

    settings = load_settings()
    done = restore_backup(settings, path, replace=replace)
    moment = f"{done.made_at:%Y-%m-%d %H:%M} UTC"
    typer.echo(f"Restored {done.posts:,} posts into {settings.home}, as they were at {moment}.")
    if done.erased:
        typer.echo(f"Left out {done.erased:,} that were erased after that.")
    typer.echo(
        f"Later erasures are kept if this database or {path.name}.erased knew of them; repeat any "
        "other with `forget`.\nA backup holds no config.toml, cookies or passwords."
    )
