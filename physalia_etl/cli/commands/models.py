"""`models`: the bundles, and which one scores."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(name="models", help="List, activate and roll back model bundles.")


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_bundles()


@app.command("list")
def list_bundles() -> None:
    """List the bundles. `models` alone does the same."""
    from physalia_etl.cli import bundles

    bundles.print_list()


@app.command()
def activate(
    bundle: Annotated[str, typer.Argument(help="An id or its start, latest, or starter.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, metavar="[PATH]...", help="Labelled tables to compare on."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if it is worse.")] = False,
) -> None:
    """Activate a bundle, and score the posts again.

    It first shows which outcomes would change. A bundle that is worse than the active one on the
    same test posts is refused.

    Example: physalia-etl models activate latest
    """
    from physalia_etl.cli import bundles

    bundles.activate(bundle, paths or (), is_confirmed=yes, is_forced=force)


@app.command()
def rollback() -> None:
    """Go back to the previous bundle, and score the posts again."""
    from physalia_etl.cli import bundles

    bundles.roll_back()
