"""Changing the user's own places, and placing the affected posts again."""

from collections.abc import Sequence

from sqlalchemy import Connection

from physalia_etl.errors import UserError
from physalia_etl.evidence import Question
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.enrich import current_locator
from physalia_etl.places.choice import choose_place
from physalia_etl.places.locator import Locator
from physalia_etl.places.own.changes import Changes
from physalia_etl.places.own.entries import OwnPlace
from physalia_etl.store import queue
from physalia_etl.store.db.database import Store
from physalia_etl.store.evidence import answers, own_places, results
from physalia_etl.store.posts import posts
from physalia_etl.store.privacy import retention

CHUNK = 2_000


def add_places(store: Store, places: Sequence[OwnPlace]) -> tuple[int, int]:
    """Returns how many places were new or corrected, and how many posts they move."""
    with store.engine.begin() as connection:
        before = current_locator(connection)
        changed = own_places.save(connection, places)
        return changed, _requeue_since(connection, before) if changed else 0


def remove_places(store: Store, patterns: Sequence[str]) -> tuple[int, int]:
    """Returns how many places go, and how many posts move. A key may end in `*`."""
    with store.engine.begin() as connection:
        stored = [place.key for place in own_places.read(connection)]
        found = {pattern: _matching(stored, pattern) for pattern in patterns}
        if unknown := [pattern for pattern, keys in found.items() if not keys]:
            raise UserError(
                f"You have no place with the key {min(unknown)!r}, so nothing was removed. "
                "`physalia-etl places list` shows the keys."
            )
        before = current_locator(connection)
        removed = own_places.remove(connection, [key for keys in found.values() for key in keys])
        return removed, _requeue_since(connection, before)


def _matching(keys: Sequence[str], pattern: str) -> list[str]:
    if pattern.endswith("*"):
        return [key for key in keys if key.startswith(pattern[:-1])]
    return [pattern] if pattern in keys else []


def _requeue_since(connection: Connection, before: Locator) -> int:
    changes = Changes(before, current_locator(connection))
    reached = [
        post.id
        for post in own_places.place_clues(connection)
        if post.has_other_clues or changes.may_move(post.text, post.geotag)
    ]
    return len(requeue_moved(connection, reached))


def requeue_moved(connection: Connection, post_ids: Sequence[int]) -> list[int]:
    """Queue those of these posts whose place would now be another, and return them.

    Call it in the transaction that changes the user's places.
    """
    locator = current_locator(connection)
    moved = []
    for start in range(0, len(post_ids), CHUNK):
        chunk = post_ids[start : start + CHUNK]
        stored = results.read_places(connection, chunk)
        pruned = retention.kept_enrichments(connection, chunk)
        rivals = posts.read_rivals(connection, chunk)
        answered = answers.read(connection, chunk)
        moved += [
            post_id
            for post_id, content in posts.read_contents(connection, chunk).items()
            if post_id not in pruned
            and choose_place(
                locator, content, answered[post_id].to(Question.PLACE), rivals.get(post_id, ())
            )
            != stored.get(post_id)
        ]
    queue.enqueue(connection, Stage.ENRICH, moved)
    return moved
