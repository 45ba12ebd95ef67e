"""Finding the stored post of a copy that arrives under another id.

GBIF and OBIS each give a record an id of their own. A chat's photo is known by its file until a
later export brings its caption.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from physalia_etl.post import Identity, Post
from physalia_etl.sources.registry import is_known_by_cells
from physalia_etl.sources.sheets.darwin_core import GBIF_PREFIX
from physalia_etl.store.posts import copies, posts
from physalia_etl.store.privacy.hashing import Hasher


def under_stored_ids(connection: Connection, batch: Sequence[Post]) -> list[Post]:
    """The copies, each under the id of the stored post that shares its alias, if it is new."""
    hasher = Hasher.of(connection)
    aliases = {post.alias: hasher.post(*post.alias) for post in batch if post.alias}
    if not (holders := aliases and copies.with_aliases(connection, aliases.values())):
        return list(batch)
    taken = {post.identity for post in batch}
    known = {identity: identity for identity in posts.ids_of(connection, taken)}
    found = []
    for post in batch:
        identity = known.get(post.identity)
        if not identity and post.alias:
            # One service never gives a record two ids, so two ids of one kind are two records.
            others = (
                other
                for other in holders.get(aliases[post.alias], ())
                if other not in taken and other != post.alias and _differ_in_kind(post, other)
            )
            if identity := next(others, None):
                taken.add(identity)
                known |= {post.identity: identity} if post.source_id else {}
        found.append(replace(post, source_id=identity[1]) if identity else post)
    return found


def stored_under_aliases(connection: Connection, batch: Sequence[Post]) -> dict[int, Identity]:
    """The posts that were stored under a copy's alias, and the id that each now has."""
    renamed = {one.alias: one.identity for one in batch if one.alias and one.alias != one.identity}
    stored = posts.ids_of(connection, renamed) if renamed else {}
    return {post_id: renamed[alias] for alias, post_id in stored.items()}


def _differ_in_kind(post: Post, other: Identity) -> bool:
    kinds = {
        (one == post.alias, one[1].startswith(GBIF_PREFIX), is_known_by_cells(one))
        for one in (post.identity, other)
    }
    return other[0] == post.source and len(kinds) == 2
