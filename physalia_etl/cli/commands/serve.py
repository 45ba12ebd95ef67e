from typing import Annotated

import typer

app = typer.Typer()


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
    from physalia_etl.review.server import Server
    from physalia_etl.store.database import open_store

    store = open_store()
    server = Server(store, host, store.settings.review_port if port is None else port)
    print(f"The review page: {server.link}", flush=True)
    server.run_until_stopped()
