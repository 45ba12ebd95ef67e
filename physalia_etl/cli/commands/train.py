"""`train`: a new bundle from the user's labels."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, metavar="[PATH]...", help="Labelled tables and their picture folders."
        ),
    ] = None,
    recipe: Annotated[str, typer.Option(help="A recipe's name, or a TOML file.")] = "default",
    list_recipes: Annotated[
        bool, typer.Option("--list-recipes", help="Name the recipes, and train nothing.")
    ] = False,
) -> None:
    """Train a bundle on stored answers or on tables, and test it.

    Tables are not imported, and the bundle is not activated. After a kill, the same command goes
    on where it stopped.

    Example: physalia-etl train labels.csv pictures/ --recipe rocha
    """
    from physalia_etl.training import recipe as recipes

    if list_recipes:
        for name in recipes.names():
            print(f"{name:<21}{recipes.load(name).description}")
        return
    chosen = recipes.load(recipe)

    from physalia_etl.cli.display import err
    from physalia_etl.cli.evaluations import print_evaluation, print_next_step
    from physalia_etl.pipeline import training
    from physalia_etl.store.database import open_store

    store = open_store()
    evaluation = training.train(store, chosen, paths or (), err.print)
    print_evaluation(evaluation, training.write_page(store, evaluation))
    print_next_step(evaluation, paths or ())
