"""Taking queued posts through to their outcomes."""

from collections.abc import Collection

from physalia_etl.pipeline.enrich import enrich
from physalia_etl.pipeline.filter import filter_posts
from physalia_etl.pipeline.load import load
from physalia_etl.pipeline.score import score
from physalia_etl.pipeline.versions import catch_up
from physalia_etl.pipeline.worker import Progress, no_progress
from physalia_etl.store import relations
from physalia_etl.store.database import Store


def process(store: Store, progress: Progress = no_progress) -> None:
    catch_up(store)
    finish(store, progress)


def finish(store: Store, progress: Progress = no_progress) -> None:
    """Run the stages until none has work. A late original can send a loaded post back."""
    while sum(stage(store, progress) for stage in (enrich, filter_posts, score, load)):
        pass


def settle(store: Store, post_ids: Collection[int]) -> None:
    """Give answers on these posts their effect now. What needs a network waits for the next run."""
    enrich(store, only=post_ids)
    filter_posts(store, only=post_ids)
    with store.engine.connect() as connection:
        affected = {*post_ids, *relations.neighbours(connection, post_ids)}
    while load(store, only=affected):
        with store.engine.connect() as connection:
            affected = relations.later_reports(connection, affected)
