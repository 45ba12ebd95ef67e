"""The filter stage: find duplicates, and spare the classifier the posts that it cannot change."""

from collections.abc import Collection

from sqlalchemy import Connection

from physalia_etl.enrich.likeness import are_alike, normalise
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.worker import Progress, drain, no_progress
from physalia_etl.store import bundles, cases, posts, queue, relations
from physalia_etl.store.database import Store
from physalia_etl.store.matches import Matcher


def filter_posts(
    store: Store, progress: Progress = no_progress, only: Collection[int] | None = None
) -> int:
    matcher = Matcher(store.photos)

    def handle(connection: Connection, post_ids: list[int]) -> None:
        # A changed caption can end a pairing, so the old neighbours need another look too.
        affected = {*post_ids, *relations.later_reports(connection, post_ids)}
        matcher.match_new(connection, relations.pictures_of(connection, post_ids))
        _match_reports(connection, post_ids)
        affected |= relations.neighbours(connection, post_ids)
        model_version = bundles.active(connection, store.settings).id
        found = cases.read(connection, affected)
        unscored = [case.post_id for case in found if case.lacks_score(model_version)]
        queue.enqueue(connection, Stage.SCORE, unscored)
        queue.enqueue(connection, Stage.LOAD, affected)

    return drain(store, Stage.FILTER, handle, progress, only)


def _match_reports(connection: Connection, post_ids: list[int]) -> None:
    pairs = relations.report_candidates(connection, post_ids)
    paired = {post_id for pair in pairs for post_id in (pair.post_id, pair.earlier_id)}
    contents = posts.read_contents(connection, paired)
    words = {post_id: normalise(content.caption) for post_id, content in contents.items()}
    alike = [pair for pair in pairs if are_alike(words[pair.post_id], words[pair.earlier_id])]
    relations.replace_reports(connection, post_ids, alike)
