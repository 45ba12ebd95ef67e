"""The stored copies of posts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, text

from physalia_etl.copies.merging import Copy
from physalia_etl.post import Identity
from physalia_etl.store.db.statements import as_json, insert
from physalia_etl.store.privacy.hashing import HashedRow
from physalia_etl.tabular.cells import fold


class Key(NamedTuple):
    post_id: int
    origin: str
    slot: str


@dataclass(frozen=True, slots=True)
class StoredCopy:
    """A picture is its position and its SHA-256, or None if the copy only links to it."""

    origin: str
    slot: str
    copy: Copy
    pictures: frozenset[tuple[int, str | None]] = frozenset()
    table_row: HashedRow | None = None
    row_number: int | None = None
    written_digest: str | None = None
    alias: str | None = None


@dataclass(frozen=True, slots=True)
class StoredRow:
    """`number` is its order in the table's last version, if it was there."""

    key: Key
    identity: Identity
    row: HashedRow
    number: int | None
    files: frozenset[str]
    written_digest: str | None


_COPY_FIELDS = [field.name for field in fields(Copy) if field.name != "kind"]
_OWN_FIELDS = ("origin", "slot", "table_row", "row_number", "written_digest", "alias")
_COPY = TypeAdapter(StoredCopy)
_KEYS = """(post_id, origin, slot) IN (
    SELECT post_id, origin, slot FROM jsonb_populate_recordset(NULL::post_copy, :keys))"""
_ROWS = """
    SELECT post_id, origin, slot, source, source_id, table_row, row_number, pictures, written_digest
    FROM post_copy JOIN post ON id = post_id"""


def read(connection: Connection, post_ids: Collection[int]) -> dict[int, list[StoredCopy]]:
    # `OFFSET 0` keeps this a look-up by index, however stale the statistics are.
    query = """
        SELECT post_id, origin, slot, pictures, table_row, row_number, dataset, kind, format,
            imported_at, content, labels, has_details, is_gone, written_digest, alias
        FROM unnest(CAST(:ids AS bigint[])) AS id,
            LATERAL (SELECT * FROM post_copy WHERE post_id = id OFFSET 0) AS found
        JOIN dataset ON name = found.dataset"""
    found = defaultdict(list)
    for row in connection.execute(text(query), {"ids": list(post_ids)}).mappings():
        found[row["post_id"]].append(_COPY.validate_python({**row, "copy": dict(row)}))
    return found


def for_deriving(stored: Sequence[StoredCopy]) -> list[Copy]:
    """Rows of one table are equals, though each may have been changed on another day."""
    rows = sorted((one for one in stored if one.table_row), key=lambda one: one.copy.imported_at)
    latest = {one.origin: one.copy.imported_at for one in rows}
    return [
        replace(one.copy, imported_at=latest[one.origin]) if one.table_row else one.copy
        for one in stored
    ]


def write(
    connection: Connection, copies: Sequence[tuple[int, StoredCopy, Mapping[str, object] | None]]
) -> None:
    """Store each post's copy with its record."""
    rows = [
        {
            "post_id": post_id,
            **{name: getattr(stored, name) for name in _OWN_FIELDS},
            "pictures": sorted(stored.pictures, key=repr),
            **{name: getattr(stored.copy, name) for name in _COPY_FIELDS},
            "record": record,
        }
        for post_id, stored, record in copies
    ]
    insert(connection, "post_copy", rows, replace_on=Key._fields)


def delete(connection: Connection, keys: Collection[Key]) -> None:
    if keys:
        connection.execute(text(f"DELETE FROM post_copy WHERE {_KEYS}"), _keys(keys))


def delete_format(connection: Connection, post_ids: Collection[int], format: str) -> set[int]:
    """Remove these posts' copies of one format, and return the posts that had one."""
    statement = """
        DELETE FROM post_copy WHERE post_id = ANY(:ids) AND format = :format RETURNING post_id"""
    return set(connection.scalars(text(statement), {"ids": list(post_ids), "format": format}))


def rows_of(connection: Connection, origin: str) -> list[StoredRow]:
    """Every row that a table has held, those of its last version first and in order."""
    where = "origin = :origin AND table_row IS NOT NULL ORDER BY row_number, post_id, slot"
    return _rows(connection, where, {"origin": origin})


def rows_like(
    connection: Connection, origin: str, digests: Collection[str], written: Collection[str]
) -> list[StoredRow]:
    """The other tables' rows that have the same cells, as read or as written."""
    where = """(row_digest = ANY(:digests) OR written_digest = ANY(:written))
        AND origin <> :origin AND table_row IS NOT NULL ORDER BY post_id"""
    values = {"origin": origin, "digests": list(digests), "written": list(written)}
    return _rows(connection, where, values)


def with_aliases(connection: Connection, aliases: Collection[str]) -> dict[str, list[Identity]]:
    """For each alias, the posts that have it, the oldest first."""
    query = """
        SELECT alias, source, source_id FROM post_copy JOIN post ON id = post_id
        WHERE alias = ANY(:aliases) ORDER BY id"""
    found = defaultdict(list)
    for alias, source, source_id in connection.execute(text(query), {"aliases": list(aliases)}):
        found[alias].append((source, source_id))
    return found


def occurrences_with_columns(
    connection: Connection, sources: Collection[str], headings: Collection[str]
) -> set[str]:
    """The occurrence ids of these sources' posts whose row has such a column, however spelt."""
    rows = """FROM post JOIN post_copy ON post_id = id
        WHERE source = ANY(:sources) AND jsonb_typeof(record) = 'object'"""
    values, wanted = {"sources": list(sources)}, set(map(fold, headings))
    stored = connection.scalars(text(f"SELECT DISTINCT jsonb_object_keys(record) {rows}"), values)
    values["headings"] = [heading for heading in stored if fold(heading) in wanted]
    query = f"SELECT occurrence_id::text {rows} AND record ?| CAST(:headings AS text[])"
    return set(connection.scalars(text(query), values))


def repeats_in(connection: Connection, origins: Collection[str]) -> dict[Key, Identity]:
    """The copies of posts that one of these exports has held more than once, but for the first."""
    query = """
        SELECT post_id, origin, slot, source, source_id FROM post_copy JOIN post ON id = post_id
        WHERE origin = ANY(:origins) AND slot ~ ' ([2-9]|[0-9]{2,9})$' AND table_row IS NULL"""
    rows = connection.execute(text(query), {"origins": list(origins)})
    return {Key(*row[:3]): (row.source, row.source_id) for row in rows}


def origins_in(connection: Connection, dataset: str) -> set[str]:
    query = text("SELECT key FROM origin WHERE dataset = :dataset")
    return set(connection.scalars(query, {"dataset": dataset}))


def number_rows(connection: Connection, numbers: Mapping[Key, int | None]) -> None:
    statement = """
        UPDATE post_copy SET row_number = new.row_number
        FROM jsonb_populate_recordset(NULL::post_copy, :rows) AS new
        WHERE (post_copy.post_id, post_copy.origin, post_copy.slot)
            = (new.post_id, new.origin, new.slot)
            AND post_copy.row_number IS DISTINCT FROM new.row_number"""
    if rows := [key._asdict() | {"row_number": number} for key, number in numbers.items()]:
        connection.execute(text(statement), {"rows": as_json(rows)})


def move_slots(connection: Connection, post_id: int, suffix: str) -> None:
    statement = text(
        "UPDATE post_copy SET slot = slot || :suffix WHERE post_id = :id AND format <> 'photo'"
    )
    connection.execute(statement, {"id": post_id, "suffix": suffix})


def set_gone(connection: Connection, keys: Collection[Key]) -> None:
    if keys:
        connection.execute(text(f"UPDATE post_copy SET is_gone = true WHERE {_KEYS}"), _keys(keys))


def _keys(keys: Collection[Key]) -> dict[str, str]:
    return {"keys": as_json([key._asdict() for key in keys])}


def _rows(connection: Connection, where: str, values: Mapping[str, object]) -> list[StoredRow]:
    return [
        StoredRow(
            Key(*row[:3]),
            (row.source, row.source_id),
            HashedRow(**row.table_row),
            row.row_number,
            frozenset(sha256 for _, sha256 in row.pictures if sha256),
            row.written_digest,
        )
        for row in connection.execute(text(f"{_ROWS} WHERE {where}"), values)
    ]
