"""Erasing posts for good.

The blocklist, in the table `erased`, holds the keyed hashes that keep a post or a person out.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection, text

from physalia_etl.outcome import Stage
from physalia_etl.post import Post, shot_identity
from physalia_etl.sources.registry import DARWIN_CORE, SOURCES
from physalia_etl.store import queue
from physalia_etl.store.db.statements import insert, lock
from physalia_etl.store.duplicates import related_posts
from physalia_etl.store.posts import datasets, posts
from physalia_etl.store.privacy import erased_rows, unused_files
from physalia_etl.store.privacy.hashing import Hasher


@dataclass(frozen=True, slots=True)
class Target:
    """A post that is to be erased.

    `author` is the hash of its author's id, or failing that of the handle. `rows` are the written
    digests of its tables' rows.
    """

    post_id: int
    source: str
    source_id: str
    posted_at: datetime | None
    imported_at: datetime
    author: str | None
    outcome: str
    pictures: int
    answers: int
    rows: list[str]

    @property
    def posted_on(self) -> date | None:
        return self.posted_at.date() if self.posted_at else None


def targets(connection: Connection, post_ids: Collection[int]) -> list[Target]:
    query = """
        SELECT id, source, source_id, posted_at, imported_at,
            coalesce(author_id, author_handle), outcome,
            (SELECT count(*) FROM post_picture WHERE post_id = post.id),
            (SELECT count(*) FROM answer WHERE post_id = post.id),
            ARRAY(SELECT written_digest FROM post_copy
                WHERE post_id = post.id AND written_digest IS NOT NULL)
        FROM post JOIN current_outcome ON post_id = id
        WHERE id = ANY(:ids) ORDER BY posting_order(post)"""
    return [Target(*row) for row in connection.execute(text(query), {"ids": list(post_ids)})]


def reposts(connection: Connection, doomed: Sequence[Target]) -> list[str]:
    """The shortcodes of the other posts that show these posts' pictures."""
    others = related_posts.sharing_pictures(connection, [target.post_id for target in doomed])
    query = text("SELECT source_id FROM post WHERE id = ANY(:ids) ORDER BY source_id")
    return list(connection.scalars(query, {"ids": list(others)}))


def holders(connection: Connection, handle: str) -> Sequence[str]:
    """The shortcode of the latest post of each account that has had the handle with this hash."""
    query = """
        SELECT DISTINCT ON (author_id) source_id FROM post
        WHERE author_handle = :handle AND author_id IS NOT NULL
        ORDER BY author_id, posted_at DESC NULLS LAST, source_id"""
    return sorted(connection.scalars(text(query), {"handle": handle}))


def with_aliases(
    connection: Connection, authors: Collection[str], new_handles: Collection[str] = ()
) -> set[str]:
    """These authors' hashes, and every id and handle that a stored post pairs with them.

    Handles change hands, so one that another id has also had is not followed. `new_handles` are
    theirs too, though no stored post shows it.
    """
    query = """
        WITH own AS (
            SELECT author_id, author_handle FROM post WHERE author_id IN (
                SELECT author_id FROM post
                WHERE author_id = ANY(:authors) OR author_handle = ANY(:authors))
        ), handle (hash) AS (
            SELECT author_handle FROM own WHERE author_handle IS NOT NULL
            UNION SELECT unnest(CAST(:handles AS text[])))
        SELECT ARRAY(SELECT DISTINCT author_id FROM own),
            ARRAY(SELECT hash FROM handle WHERE NOT EXISTS (
                SELECT FROM post WHERE author_handle = hash AND author_id IS NOT NULL
                    AND author_id NOT IN (SELECT author_id FROM own)))"""
    values = {"authors": list(authors), "handles": list(new_handles)}
    ids, handles = connection.execute(text(query), values).one()
    hasher = Hasher.of(connection)
    return {*authors, *ids, *handles, *(_owner_known(hasher, handle) for handle in handles)}


def _owner_known(hasher: Hasher, handle: str) -> str:
    """The hash which says that this handle's id was found, so that any other id is a stranger's."""
    return hasher.name(f"owner of {handle}")


def posts_by(connection: Connection, authors: Collection[str]) -> set[int]:
    query = text("""
        SELECT id FROM post WHERE author_id = ANY(:authors) OR author_handle = ANY(:authors)
            OR people <> '{}' AND people && CAST(:authors AS text[])""")
    return set(connection.scalars(query, {"authors": list(authors)}))


def rows_of_release_0_2(connection: Connection, names: Collection[str]) -> set[int]:
    """The posts of the table rows in which 0.2.0 hashed one of these names, outside `people`."""
    query = """
        SELECT id FROM post_copy JOIN post ON id = post_id, jsonb_path_query(record, '$.*') AS cell
        WHERE origin = 'earlier' AND cell #>> '{}' = ANY(CAST(:hashes AS text[]))
            AND (source = 'sheet' OR cell #>> '{}' = ANY(CAST(:full_names AS text[])))"""
    hashes = {name: Hasher.of(connection).name(name) for name in names}
    # In a row that links to a post, a single word may be a stranger's handle at that source.
    full_names = [hashed for name, hashed in hashes.items() if " " in name]
    values = {"hashes": list(hashes.values()), "full_names": full_names}
    return set(connection.scalars(text(query), values)) if names else set()


def mentioning(connection: Connection, names: Sequence[str]) -> Sequence[str]:
    """The shortcodes of the posts whose caption or credit has one of these handles or names."""
    query = """
        SELECT source_id FROM post
        WHERE concat_ws(' ', caption, author_comments, attribution) ~* :pattern
        ORDER BY source_id"""
    written = (re.escape(name if " " in name else f"@{name}") for name in names)
    values = {"pattern": rf"({'|'.join(written)})(?!\.?\w)"}
    return connection.scalars(text(query), values).all() if names else []


def count_without_handle(connection: Connection, source: str) -> int:
    query = text("SELECT count(*) FROM post WHERE source = :source AND author_handle IS NULL")
    return int(connection.scalar(query, {"source": source}) or 0)


def blocklist(connection: Connection) -> set[str]:
    return set(connection.scalars(text("SELECT hash FROM erased")))


def hashes_of(hasher: Hasher, post: Post) -> set[str]:
    """The hashes in `erased` that would keep this copy out."""
    ids = {hasher.post(*one) for one in (post.identity, post.alias) if one}
    return ids | author_hashes(hasher, post)


def author_hashes(hasher: Hasher, post: Post) -> set[str]:
    content = hasher.hash_people(post.source, post.content)
    return {*filter(None, (content.author_id, content.author_handle)), *content.people}


def erased_among(connection: Connection, batch: Sequence[Post]) -> list[bool]:
    """For each copy, whether its post or one of its people was erased."""
    if not connection.scalar(text("SELECT EXISTS (SELECT FROM erased)")):
        return [False] * len(batch)
    hasher = Hasher.of(connection)
    hashes = [hashes_of(hasher, post) for post in batch]
    query = text("SELECT hash FROM erased WHERE hash = ANY(:hashes)")
    erased = set(connection.scalars(query, {"hashes": list(set().union(*hashes))}))
    return [not own.isdisjoint(erased) for own in hashes]


def add_to_blocklist(connection: Connection, new: Collection[str]) -> None:
    insert(connection, "erased", [{"hash": hashed} for hashed in new])


def erase_blocked(connection: Connection) -> int:
    """Erase every stored post that the blocklist names, as after a restore. Returns how many."""
    known, hasher = blocklist(connection), Hasher.of(connection)
    if not known:
        return 0
    stored = connection.execute(text("SELECT id, source, source_id FROM post"))
    post_ids = {row.id for row in stored if hasher.post(row.source, row.source_id) in known}
    post_ids |= posts_by(connection, known)
    # A post may have been given another id between the backup and its erasure.
    post_ids |= set(connection.scalars(text(_WITH_BLOCKED_COPIES)))
    erase(connection, targets(connection, post_ids))
    return len(post_ids)


def follow_authors(connection: Connection, batch: Sequence[Post]) -> None:
    """Erase what these copies reveal to be an erased author's.

    A hashtag listing gives only the author's id, and a request names a handle. The first copy that
    has both joins them. Whoever takes the handle later loses nothing that is stored. The caller
    holds the `collect` lock.
    """
    if not (known := blocklist(connection)):
        return
    hasher = Hasher.of(connection)
    post_ids: set[int] = set()
    theirs = []
    for post in batch:
        account = hasher.author(post.source, post.content.author_id)
        handle = hasher.author(post.source, post.content.author_handle)
        if account not in known and handle not in known:
            continue
        if account and handle and not {account, handle, _owner_known(hasher, handle)} <= known:
            if account not in known and _owner_known(hasher, handle) in known:
                continue
            authors = with_aliases(connection, [account], [handle])
            add_to_blocklist(connection, authors)
            known |= authors
            post_ids |= posts_by(connection, authors)
        theirs.append(post.identity)
    if theirs:
        erase(
            connection, targets(connection, {*post_ids, *posts.ids_of(connection, theirs).values()})
        )


def erase(connection: Connection, doomed: Sequence[Target]) -> set[int]:
    """Erase posts, and return the others whose outcome may change, which are queued.

    The caller holds the `collect` lock, and calls `unused_files.sweep_photos` after committing.
    """
    if not doomed:
        return set()
    post_ids = [target.post_id for target in doomed]
    lock(connection, Stage.FILTER)
    related_posts.keep_reposts(connection, post_ids)
    _keep_rows_out(connection, post_ids)
    _keep_files_out(connection, post_ids)
    neighbours = delete_posts(connection, post_ids)
    unused_files.drop_features(connection)
    datasets.drop_empty(connection)
    hasher = Hasher.of(connection)
    add_to_blocklist(
        connection, [hasher.post(target.source, target.source_id) for target in doomed]
    )
    stems = [f"{t.posted_at:%Y-%m-%d_%H-%M-%S}_UTC" for t in doomed if t.posted_at]
    drop_notes(connection, [target.source_id for target in doomed] + stems)
    unused_files.outdate_statistics(connection)
    return neighbours


def _keep_rows_out(connection: Connection, post_ids: list[int]) -> None:
    """Block the table rows that these posts came from, and those in which they were exported."""
    hasher = Hasher.of(connection)
    sources = [name for name in SOURCES if SOURCES[name].row_id]
    add_to_blocklist(connection, erased_rows.note(connection, post_ids, sources))
    add_to_blocklist(connection, connection.scalars(text(_OTHER_HASHES), {"ids": post_ids}).all())
    query = text("SELECT occurrence_id::text FROM post WHERE id = ANY(:ids)")
    exported = connection.scalars(query, {"ids": post_ids})
    add_to_blocklist(connection, [hasher.post(DARWIN_CORE.name, one) for one in exported])


def _keep_files_out(connection: Connection, post_ids: list[int]) -> None:
    """Keep the photos and videos that only these posts have from returning by themselves."""
    query = """
        SELECT coalesce(video_sha256, sha256) FROM post_picture AS own WHERE post_id = ANY(:ids)
            AND NOT EXISTS (
                SELECT FROM post_picture WHERE sha256 = own.sha256 AND post_id <> ALL(:ids))"""
    hasher, files = Hasher.of(connection), connection.scalars(text(query), {"ids": post_ids})
    add_to_blocklist(connection, {hasher.post(*shot_identity(sha256)) for sha256 in files})


def delete_posts(connection: Connection, post_ids: Collection[int]) -> set[int]:
    """Delete posts and keep none of them out. Returns those that this bears on, now queued."""
    lock(connection, Stage.FILTER)
    lock(connection, Stage.LOAD)
    values = {"ids": list(post_ids)}
    # This waits for a worker that holds one of them, and so for the features that it writes.
    connection.execute(text("DELETE FROM work WHERE post_id = ANY(:ids)"), values)
    neighbours = related_posts.neighbours(connection, post_ids)
    pictures = related_posts.pictures_of(connection, post_ids)
    connection.execute(text(_UNLINK_ANSWERS), values)
    connection.execute(text("DELETE FROM post WHERE id = ANY(:ids)"), values)
    connection.execute(text("DELETE FROM work_start WHERE post_id = ANY(:ids)"), values)
    unused_files.drop_unused_pictures(connection, pictures)
    queue.enqueue(connection, Stage.FILTER, neighbours)
    return neighbours


def drop_notes(connection: Connection, names: Sequence[str]) -> None:
    """Remove the notes on unreadable files and failed requests that hold one of these names."""
    statements = (
        """DELETE FROM unreadable_record
        WHERE EXISTS (
            SELECT FROM unnest(CAST(:names AS text[]), CAST(:words AS text[])) AS _ (name, word)
            CROSS JOIN concat_ws(' ', file, imported_path, position, cause) AS note
            WHERE strpos(lower(note), lower(name)) > 0 AND note ~* word)""",
        "UPDATE origin SET path = NULL WHERE path ~* ANY(CAST(:words AS text[]))",
        """UPDATE collection_effort SET message = ''
        WHERE message <> '' AND message ~* ANY(CAST(:words AS text[]))""",
    )
    words = [f"(?<![[:alnum:]]){re.escape(name)}(?![[:alnum:]])" for name in names]
    for statement in statements:
        connection.execute(text(statement), {"names": list(names), "words": words})


_OTHER_HASHES = """
    WITH own AS (SELECT written_digest, alias FROM post_copy WHERE post_id = ANY(:ids))
    SELECT written_digest FROM own WHERE written_digest IS NOT NULL AND NOT EXISTS (
        SELECT FROM post_copy WHERE written_digest = own.written_digest AND post_id <> ALL(:ids))
    UNION SELECT alias FROM own WHERE alias IS NOT NULL AND NOT EXISTS (
        SELECT FROM post_copy WHERE alias = own.alias AND post_id <> ALL(:ids))"""
_WITH_BLOCKED_COPIES = """
    SELECT post_id FROM post_copy JOIN erased ON written_digest = hash COLLATE "C"
    UNION SELECT post_id FROM post_copy JOIN erased ON alias = hash COLLATE "C"
"""
_UNLINK_ANSWERS = """
    UPDATE answer SET value = value || '{"original_id": null}'
    WHERE question = 'duplicate' AND CAST(value ->> 'original_id' AS bigint) = ANY(:ids)"""
