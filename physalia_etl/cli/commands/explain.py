from typing import Annotated

import typer

app = typer.Typer()


# Shortcodes can begin with a hyphen.
@app.command(context_settings={"ignore_unknown_options": True})
def explain(
    shortcode: Annotated[str, typer.Argument(help="A post's shortcode, id or link.")],
) -> None:
    """Show a post's evidence, and why it has its outcome.

    Example: physalia-etl explain CxYz123abcD
    """
    from physalia_etl.cli.display import print_table
    from physalia_etl.cli.explanation import explanation
    from physalia_etl.store import posts
    from physalia_etl.store.database import open_store

    store = open_store()
    with store.engine.connect() as connection:
        for post_id in posts.find(connection, shortcode):
            print_table(("", ""), explanation(store, connection, post_id))
