"""The beaches, aliases and location tags that the user added."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Connection, text

from physalia_etl.places.own import OwnPlace
from physalia_etl.settings import Settings
from physalia_etl.store.database import has_database, open_store
from physalia_etl.store.statements import insert

_OWN_PLACES = TypeAdapter(tuple[OwnPlace, ...])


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
