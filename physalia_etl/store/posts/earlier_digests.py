"""Giving the rows that 0.2.0 and 0.3.0 stored the hashes that every row has since."""

from pydantic import TypeAdapter
from sqlalchemy import Connection, text

from physalia_etl.post import Content
from physalia_etl.sources.registry import DARWIN_CORE
from physalia_etl.sources.sheets.darwin_core import alias_of
from physalia_etl.store.db import state
from physalia_etl.store.db.statements import as_json
from physalia_etl.store.privacy.hashing import Hasher

_WERE_FILLED = "has_earlier_digests"
# 0.2.0 did not note which records were rows, but only a row's holds nothing but texts.
_ROWS = """
    SELECT post_id, origin, slot, source, source_id, content, record
    FROM post_copy JOIN post ON id = post_id
    WHERE jsonb_typeof(record) = 'object' AND (table_row IS NOT NULL
        OR origin = 'earlier' AND NOT record @? '$.* ? (@.type() != "string")')"""
_UPDATE = """
    UPDATE post_copy SET written_digest = new.written_digest, alias = new.alias
    FROM jsonb_populate_recordset(NULL::post_copy, :rows) AS new
    WHERE (post_copy.post_id, post_copy.origin, post_copy.slot)
        = (new.post_id, new.origin, new.slot)"""


def fill_in(connection: Connection) -> None:
    hasher, contents, values = Hasher.of(connection), TypeAdapter(Content), []
    with connection.execute(text(_ROWS).execution_options(yield_per=1_000)) as rows:
        for row in rows:
            alias = None
            if row.source == DARWIN_CORE.name:
                alias = alias_of(row.source_id, contents.validate_python(row.content), row.record)
            values.append(
                {"post_id": row.post_id, "origin": row.origin, "slot": row.slot}
                | {"written_digest": hasher.written(row.record.items())}
                | {"alias": alias and hasher.post(*alias)}
            )
    connection.execute(text(_UPDATE), {"rows": as_json(values)})
    if values:
        state.write(connection, _WERE_FILLED, "true")


def exist(connection: Connection) -> bool:
    """Whether any digest was made from a stored record, in which people are hashed."""
    return bool(state.read(connection, _WERE_FILLED))
