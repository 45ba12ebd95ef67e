"""Deriving stored posts anew from their copies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from physalia_etl.copies.merging import Derived, derive, without_words
from physalia_etl.outcome import Stage
from physalia_etl.post import Identity, SourceFact
from physalia_etl.store import queue
from physalia_etl.store.duplicates import related_posts
from physalia_etl.store.evidence import answers
from physalia_etl.store.pictures import albums
from physalia_etl.store.posts import copies, posts
from physalia_etl.store.posts.copies import StoredCopy
from physalia_etl.store.privacy import erasure, unused_files
from physalia_etl.store.reports import occurrences


def derive_again(connection: Connection, post_ids: Collection[int]) -> None:
    """Bring posts up to date with their stored copies. The caller holds the `collect` lock."""
    identities, held = posts.identities_of(connection, post_ids), copies.read(connection, post_ids)
    by_identity = {identity: held[post_id] for post_id, identity in identities.items()}
    derived = {identity: derive(copies.for_deriving(own)) for identity, own in by_identity.items()}
    queue.enqueue(connection, Stage.ENRICH, posts.write(connection, derived).values())
    follow_copies(connection, {key: (derived[i], by_identity[i]) for key, i in identities.items()})


def rename_or_join(connection: Connection, post_id: int, identity: Identity) -> int:
    """If that post is stored too, the two become one, which keeps the id of an occurrence."""
    if (other_id := posts.ids_of(connection, [identity]).get(identity)) not in (None, post_id):
        assert other_id
        if occurrences.among(connection, [post_id, other_id]) != {post_id}:
            post_id, other_id = other_id, post_id
        posts.absorb(connection, post_id, other_id)
        erasure.delete_posts(connection, [other_id])
    posts.rename(connection, post_id, identity)
    return post_id


def follow_copies(
    connection: Connection, found: Mapping[int, tuple[Derived, Sequence[StoredCopy]]]
) -> None:
    """Make the posts' labels and pictures those that their copies give."""
    pictures: dict[int, frozenset[tuple[int, str | None]]] = {}
    emptied = []
    for post_id, (post, own) in found.items():
        if SourceFact.PRIVATE in post.content.facts:
            own = [_emptied(one) for one in own]
            emptied += [(post_id, one, None) for one in own]
        pictures[post_id] = frozenset().union(*(one.pictures for one in own))
    if emptied:
        copies.write(connection, emptied)
        related_posts.keep_reposts(connection, {post_id for post_id, *_ in emptied})
    answers.set_labels(connection, {post_id: post.labels for post_id, (post, _) in found.items()})
    albums.keep_only(connection, pictures)
    if emptied:
        unused_files.drop_features(connection)


def _emptied(stored: StoredCopy) -> StoredCopy:
    copy = replace(stored.copy, content=without_words(stored.copy.content))
    return replace(stored, copy=copy, pictures=frozenset())
