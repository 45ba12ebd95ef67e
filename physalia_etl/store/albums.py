"""Which pictures each post has, and links to those that it still lacks."""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from physalia_etl.outcome import Stage
from physalia_etl.post import PictureRef
from physalia_etl.store import queue
from physalia_etl.store.photos import Photo
from physalia_etl.store.statements import insert


def attach(connection: Connection, pictures: Sequence[tuple[int, PictureRef, Photo]]) -> None:
    """Give saved photos to their posts, and queue the posts that gained one."""
    files = [{"sha256": photo.sha256, "size_bytes": photo.size_bytes} for *_, photo in pictures]
    insert(connection, "picture", files)
    rows = [_row(post_id, ref) | {"sha256": photo.sha256} for post_id, ref, photo in pictures]
    gained = {row.post_id for row in insert(connection, "post_picture", rows, returning="post_id")}
    gained |= _unprune(connection, [photo.sha256 for *_, photo in pictures])
    _drop_met_links(connection, {post_id for post_id, *_ in pictures})
    queue.enqueue(connection, Stage.FILTER, gained)


def add_links(connection: Connection, links: Sequence[tuple[int, PictureRef]]) -> None:
    rows = [_row(post_id, ref) | {"url": ref.url} for post_id, ref in links]
    added = insert(connection, "picture_link", rows, returning="post_id")
    _drop_met_links(connection, {row.post_id for row in added})


def _unprune(connection: Connection, hashes: list[str]) -> set[int]:
    """Note that files which retention had removed are back, and return their posts."""
    statement = """
        WITH back AS (DELETE FROM pruned_picture WHERE sha256 = ANY(:hashes) RETURNING sha256)
        SELECT post_id FROM post_picture JOIN back USING (sha256)"""
    return set(connection.scalars(text(statement), {"hashes": hashes})) if hashes else set()


def _row(post_id: int, ref: PictureRef) -> dict[str, object]:
    credit = {"licence": ref.licence, "attribution": ref.attribution}
    return {"post_id": post_id, "position": ref.position, **credit}


def _drop_met_links(connection: Connection, post_ids: set[int]) -> None:
    statement = """
        DELETE FROM picture_link AS link USING post_picture AS held
        WHERE link.post_id = ANY(:ids) AND held.post_id = ANY(:ids)
            AND (held.post_id, held.position) = (link.post_id, link.position)"""
    if post_ids:
        connection.execute(text(statement), {"ids": list(post_ids)})
