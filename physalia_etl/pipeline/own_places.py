"""Changing the user's own places, and placing the affected posts again."""

from collections.abc import Sequence

from sqlalchemy import Connection

from physalia_etl.outcome import Stage
from physalia_etl.pipeline.enrich import current_locator, place_of
from physalia_etl.store import answers, posts, queue, results

CHUNK = 2_000


def requeue_moved(connection: Connection, post_ids: Sequence[int]) -> list[int]:
    """Queue those of these posts whose place would now be another, and return them.

    Call it in the transaction that changes the user's places.
    """
    locator = current_locator(connection)
    moved = []
    for start in range(0, len(post_ids), CHUNK):
        chunk = post_ids[start : start + CHUNK]
        stored = results.read_places(connection, chunk)
        answered = answers.read(connection, chunk)
        moved += [
            post_id
            for post_id, content in posts.read_contents(connection, chunk).items()
            if place_of(locator, content, answered[post_id]) != stored.get(post_id)
        ]
    queue.enqueue(connection, Stage.ENRICH, moved)
    return moved
