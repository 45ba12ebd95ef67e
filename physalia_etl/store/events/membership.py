"""Reading and writing which event each record is in, and what each event adds up to."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, text

from physalia_etl.events import Record, Site
from physalia_etl.evidence import METRES_A_DEGREE
from physalia_etl.settings import EventSettings
from physalia_etl.store.db.statements import as_json, insert


def stored_rule(connection: Connection) -> EventSettings | None:
    row = connection.execute(text("TABLE event_rule")).mappings().first()
    return EventSettings(**row) if row else None


def change_rule(connection: Connection, rule: EventSettings) -> None:
    """Every event must then be formed again."""
    connection.execute(text("DELETE FROM event_rule"))
    insert(connection, "event_rule", [rule.model_dump()])
    connection.execute(text("INSERT INTO changed_event SELECT event_id FROM event_identity"))


def take_changed(connection: Connection) -> set[str]:
    return set(connection.scalars(text("DELETE FROM changed_event RETURNING event_id::text")))


def records_of(connection: Connection, event_ids: Collection[str], or_none: bool) -> list[Record]:
    """With `or_none`, also the records in no event. None can be erased until the commit."""
    query = """
        SELECT occurrence_id::text, event_id::text,
            event_date, event_date_end, ibge_code, latitude, longitude
        FROM occurrence
        WHERE event_id = ANY(CAST(:ids AS uuid[])) OR :or_none AND event_id IS NULL FOR KEY SHARE"""
    rows = connection.execute(text(query), {"ids": array_text(event_ids), "or_none": or_none})
    return [Record(record_id, Site(*site), event_id) for record_id, event_id, *site in rows]


def events_around(
    connection: Connection, sites: Collection[Site], km: float, days_before: int, days_after: int
) -> set[str]:
    """The events with a record that begins in these days, and may lie so near one of the sites."""
    query = """
        SELECT DISTINCT event_id::text FROM (
            SELECT day, code, min(lat) - :degrees AS south, max(lat) + :degrees AS north,
                min(lon) - :degrees / cos(radians(max(abs(lat)) + :degrees)) AS west,
                max(lon) + :degrees / cos(radians(max(abs(lat)) + :degrees)) AS east
            FROM unnest(CAST(:days AS date[]), CAST(:codes AS int[]), CAST(:lats AS float[]),
                CAST(:lons AS float[])) AS site (day, code, lat, lon)
            GROUP BY day, code) AS box,
        LATERAL (SELECT event_id FROM occurrence
            WHERE event_date BETWEEN day - :before AND day + :after AND event_id IS NOT NULL
                AND (ibge_code = code
                    OR latitude BETWEEN south AND north AND longitude BETWEEN west AND east)
            OFFSET 0) AS near"""
    values = {
        "days": array_text([site.first_day for site in sites]),
        "codes": array_text([site.ibge_code for site in sites]),
        "lats": array_text([site.lat for site in sites]),
        "lons": array_text([site.lon for site in sites]),
        "degrees": 1010 * km / METRES_A_DEGREE,
        "before": days_before,
        "after": days_after,
    }
    return set(connection.scalars(text(query), values))


def count(connection: Connection) -> int:
    return int(connection.scalar(text("SELECT count(*) FROM event_identity")))


def all_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(text("SELECT event_id::text FROM event_identity")))


def oldest_first(connection: Connection, event_ids: Collection[str]) -> Sequence[str]:
    """Those of these ids that an event bears."""
    query = """
        SELECT event_id::text FROM event_identity
        WHERE event_id = ANY(CAST(:ids AS uuid[])) ORDER BY number"""
    return connection.scalars(text(query), {"ids": array_text(event_ids)}).all()


def remove_events(connection: Connection, event_ids: Collection[str]) -> None:
    statement = text("DELETE FROM event_identity WHERE event_id = ANY(CAST(:ids AS uuid[]))")
    connection.execute(statement, {"ids": array_text(event_ids)})


def add_events(connection: Connection, event_ids: Sequence[str]) -> None:
    insert(connection, "event_identity", [{"event_id": event_id} for event_id in event_ids])


def move_records(connection: Connection, event_of: Mapping[str, str]) -> None:
    statement = """
        UPDATE occurrence SET event_id = moved.event_id
        FROM unnest(CAST(:records AS uuid[]), CAST(:events AS uuid[])) AS moved (id, event_id)
        WHERE occurrence_id = moved.id"""
    values = {"records": array_text(event_of), "events": array_text(event_of.values())}
    connection.execute(text(statement), values)


def add_up(connection: Connection, stings_of: Mapping[str, int]) -> None:
    """Write these events' rows of the view `event`. An id that no event bears is passed over."""
    statement = """
        DELETE FROM event_summary WHERE event_id = ANY(CAST(:ids AS uuid[]));
        INSERT INTO event_summary
        SELECT event_id, first_date, last_date, states, municipalities, localities, length_km,
            latitude, longitude, records, validated, observers, largest_count,
            CAST(CAST(:stings AS jsonb) -> event_id::text AS bigint)
        FROM event_total WHERE event_id = ANY(CAST(:ids AS uuid[]))"""
    values = {"ids": array_text(stings_of), "stings": as_json(stings_of)}
    connection.execute(text(statement), values)


def array_text(values: Collection[object]) -> str:
    """Postgres reads a long array far quicker as one text than as a list of values."""
    return "{" + as_json(list(values))[1:-1] + "}"
