"""What 0.2.0 stored. It kept no rows, so a post goes to the first row that claims it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, text

from physalia_etl.post import Identity
from physalia_etl.store.posts import posts
from physalia_etl.store.posts.copies import Key

ORIGIN = "earlier"
_IS_CONTENT = f"origin = '{ORIGIN}' AND format <> 'labels'"


@dataclass(frozen=True, slots=True)
class Unclaimed:
    """A post of 0.2.0, with what tells which row it stood for. `files` are its photos' hashes."""

    post_id: int
    day: date | None
    scientific_name: str | None
    caption: str | None
    files: list[str]


def exist(connection: Connection) -> bool:
    return bool(
        connection.scalar(text(f"SELECT EXISTS (SELECT FROM origin WHERE key = '{ORIGIN}')"))
    )


def unclaimed(connection: Connection, wanted: Collection[Identity]) -> dict[Identity, Unclaimed]:
    ids = posts.ids_of(connection, wanted)
    query = f"""
        SELECT id, event_date, scientific_name, caption,
            ARRAY(SELECT sha256 FROM post_picture WHERE post_id = post.id)
        FROM post LEFT JOIN enrichment ON post_id = id
        WHERE id = ANY(:ids)
            AND EXISTS (SELECT FROM post_copy WHERE post_id = id AND {_IS_CONTENT})"""
    rows = connection.execute(text(query), {"ids": list(ids.values())})
    found = {row.id: Unclaimed(*row) for row in rows}
    return {identity: found[key] for identity, key in ids.items() if key in found}


def written_as(connection: Connection, digests: Collection[str]) -> dict[str, Identity]:
    """The posts of the rows that had these cells, whichever column map read them."""
    query = f"""
        SELECT written_digest, source, source_id FROM post_copy JOIN post ON id = post_id
        WHERE written_digest = ANY(:digests) AND {_IS_CONTENT}"""
    rows = connection.execute(text(query), {"digests": list(digests)})
    return {digest: (source, source_id) for digest, source, source_id in rows}


def hand_over(connection: Connection, key: Key, table_row: str, *, keep_pictures: bool) -> None:
    """Make the post's earlier copy that of a row, which then replaces it as any other."""
    statement = f"""
        DELETE FROM post_copy WHERE post_id = :post_id AND {_IS_CONTENT} AND slot <> (
            SELECT min(slot) FROM post_copy WHERE post_id = :post_id AND {_IS_CONTENT});
        UPDATE post_copy SET origin = :origin, slot = :slot, table_row = :row,
            pictures = CASE WHEN :keep THEN pictures ELSE '[]' END
        WHERE post_id = :post_id AND {_IS_CONTENT}"""
    connection.execute(text(statement), key._asdict() | {"row": table_row, "keep": keep_pictures})


def drop_labels(
    connection: Connection, post_ids: Collection[int], file_hashes: Collection[str]
) -> set[int]:
    """Remove the labels that a file gave these posts, and return those that had any."""
    statement = f"""
        DELETE FROM post_copy WHERE post_id = ANY(:ids)
            AND origin = '{ORIGIN}' AND slot = ANY(:slots) RETURNING post_id"""
    values = {"ids": list(post_ids), "slots": [f"labels {one}" for one in file_hashes]}
    return set(connection.scalars(text(statement), values))
