from enum import StrEnum
from typing import Annotated

import typer

app = typer.Typer()


class FirstStage(StrEnum):
    ENRICH = "enrich"
    FILTER = "filter"
    SCORE = "score"
    LOAD = "load"


@app.command()
def reprocess(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day, month or year: 2024-01-31.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, month or year.")
    ] = None,
    shortcode: Annotated[
        list[str] | None, typer.Option(help="A post's shortcode, id or link; may be repeated.")
    ] = None,
    hashtag: Annotated[
        list[str] | None, typer.Option(help="A hashtag in the caption; may be repeated.")
    ] = None,
    stage: Annotated[FirstStage, typer.Option(help="The stage to start from.")] = FirstStage.ENRICH,
) -> None:
    """Judge stored posts again.

    It takes those that fit every option given, or else all. People's answers and occurrence ids
    are kept.

    Example: physalia-etl reprocess --since 2025-01-01 --until 2025-01-31 --stage score
    """
    from physalia_etl.cli.display import out, print_table, progress_bars
    from physalia_etl.outcome import Stage
    from physalia_etl.pipeline.process import process
    from physalia_etl.pipeline.reprocess import requeue
    from physalia_etl.publish.choices import first_and_last_day
    from physalia_etl.store.database import open_store
    from physalia_etl.store.selection import PostSelection
    from physalia_etl.store.summary import outcome_counts

    first, last = first_and_last_day(since, until)
    store = open_store()
    post_ids = requeue(
        store, PostSelection(first, last, shortcode or (), hashtag or ()), Stage(stage)
    )
    with store.engine.connect() as connection:
        before = outcome_counts(connection, post_ids)
    with progress_bars(store) as progress:
        process(store, progress)
    with store.engine.connect() as connection:
        after = outcome_counts(connection, post_ids)
    rows = [(*key, before.get(key, 0), after.get(key, 0)) for key in sorted(before | after)]
    print_table(("Outcome", "Reason", "Before", "After"), rows)
    out.print(f"\nPosts rerun from {stage}: {len(post_ids):,}")
