"""The beaches, aliases and location tags that the user added, and the posts that they reach."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, text

from physalia_etl.evidence import Geotag
from physalia_etl.places.own.entries import OwnPlace, tag_keys
from physalia_etl.settings import Settings
from physalia_etl.store.db.database import has_database, open_store
from physalia_etl.store.db.statements import insert

_OWN_PLACES = TypeAdapter(tuple[OwnPlace, ...])
_GEOTAG = TypeAdapter(Geotag)


class PlaceClues(NamedTuple):
    """`text` is the caption and the author's comments. Other clues are in copies and labels."""

    id: int
    text: str
    geotag: Geotag | None
    has_other_clues: bool


def read(connection: Connection) -> tuple[OwnPlace, ...]:
    entries = connection.scalars(text("SELECT entry FROM own_place ORDER BY key"))
    return _OWN_PLACES.validate_python(entries.all())


def read_if_any(settings: Settings) -> list[OwnPlace]:
    """The user's places, without creating a database where there is none."""
    if not has_database(settings):
        return []
    with open_store(settings).engine.connect() as connection:
        return list(read(connection))


def save(connection: Connection, places: Sequence[OwnPlace]) -> int:
    """Add or correct places, and return how many were new or different."""
    rows = {place.key: {"key": place.key, "entry": place} for place in places}
    return len(insert(connection, "own_place", list(rows.values()), replace_on=["key"]))


def remove(connection: Connection, keys: Sequence[str]) -> int:
    statement = text("DELETE FROM own_place WHERE key = ANY(:keys)")
    return connection.execute(statement, {"keys": list(keys)}).rowcount


# An observer's own point is never corrected by its name.
_IS_TAG = "geotag ->> 'accuracy_m' IS NULL AND geotag ->> 'is_typed' IS DISTINCT FROM 'true'"


def posts_under(connection: Connection, fix: OwnPlace) -> Sequence[int]:
    """The posts that a fix of a tag reaches: by its id, or else by any spelling of its name."""
    field, values = "tag_id", [fix.tag_id]
    if not fix.tag_id:
        names = connection.scalars(text("SELECT DISTINCT geotag ->> 'name' FROM post"))
        field, values = "name", [name for name in names if fix.key in tag_keys(Geotag(name))]
    query = f"SELECT id FROM post WHERE geotag ->> '{field}' = ANY(:values) AND {_IS_TAG}"
    return connection.scalars(text(query), {"values": values}).all()


def place_clues(connection: Connection) -> Iterator[PlaceClues]:
    query = """
        SELECT id, concat_ws(' ', caption, array_to_string(author_comments, ' ')), geotag,
            rivals IS NOT NULL OR id IN (
                SELECT post_id FROM answer WHERE value ->> 'named_place' IS NOT NULL)
        FROM post"""
    rows = connection.execute(text(query).execution_options(yield_per=2_000))
    for post_id, words, geotag, has_other_clues in rows:
        yield PlaceClues(
            post_id, words, geotag and _GEOTAG.validate_python(geotag), has_other_clues
        )
