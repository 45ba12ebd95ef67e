"""The user's column maps, kept for as long as a table that they have read is stored."""

from dataclasses import asdict

from sqlalchemy import Connection, text

from physalia_etl.post import GivenMap
from physalia_etl.store.db import state
from physalia_etl.store.db.statements import insert

_CHANGED_AT = "column_maps_changed_at"


def read(connection: Connection) -> list[GivenMap]:
    """The map that was given last for each file and its headings, the latest first."""
    query = """
        SELECT * FROM (
            SELECT DISTINCT ON (given_for, headings) headings, toml, given_for, given_at
            FROM column_map ORDER BY given_for, headings, given_at DESC) AS last
        ORDER BY given_at DESC"""
    rows = connection.execute(text(query))
    return [GivenMap(frozenset(headings), *values) for headings, *values in rows]


def write(connection: Connection, origin: str, given: GivenMap) -> None:
    if not connection.scalar(text("SELECT true FROM origin WHERE key = :key"), {"key": origin}):
        return
    latest = next((one for one in read(connection) if one.headings == given.headings), None)
    if not latest or (given.given_at > latest.given_at and given.toml != latest.toml):
        state.write(connection, _CHANGED_AT, given.given_at.isoformat())
    row = asdict(given) | {"origin": origin, "headings": sorted(given.headings)}
    insert(connection, "column_map", [row], replace_on=["origin", "headings"])


def changed_at(connection: Connection) -> str:
    """When a new or corrected map was last given, or nothing."""
    return state.read(connection, _CHANGED_AT) or ""
