"""Reading the reports of stings, and writing which of them are counted, and for which event."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, text

from physalia_etl.events import MOST_POSSIBLE_DAYS, Beach, Site
from physalia_etl.evidence import METRES_A_DEGREE
from physalia_etl.settings import EventSettings
from physalia_etl.sting_totals import StingReport
from physalia_etl.store.db.statements import as_json
from physalia_etl.store.events.membership import array_text

_IS_NEW = "stings IS NOT NULL AND is_counted IS NULL"
# A sting is near a record just when a record in its place would be: see `physalia_etl.events`.
_NEAREST_EVENT = """
    SELECT record.event_id FROM occurrence AS record
    WHERE record.event_date
            BETWEEN sting.event_date - :gap - :extra_days AND sting.event_date_end + :gap
        AND record.event_date_end >= sting.event_date - :gap
        AND record.event_date_end - record.event_date <= :extra_days
        AND (record.ibge_code = sting.ibge_code
            OR abs(record.latitude - sting.latitude) <= :degrees AND :km
                >= distance_km(record.latitude, record.longitude, sting.latitude, sting.longitude))
    ORDER BY greatest(0, record.event_date - sting.event_date_end,
            sting.event_date - record.event_date_end),
        distance_km(record.latitude, record.longitude, sting.latitude, sting.longitude),
        record.event_date, record.event_date_end, record.latitude, record.longitude
    LIMIT 1"""
_MAY_BE_NEAR = """
    SELECT report_id FROM (
        SELECT event_date AS day, ibge_code AS code, min(latitude) - :degrees AS south,
            max(latitude) + :degrees AS north
        FROM occurrence WHERE event_id = ANY(CAST(:ids AS uuid[])) GROUP BY 1, 2) AS band,
    LATERAL (SELECT report_id FROM field_report
        WHERE event_date BETWEEN day - :gap - :extra_days AND day + :gap + :extra_days
            AND stings IS NOT NULL AND (ibge_code = code OR latitude BETWEEN south AND north)
        OFFSET 0) AS near"""


class TownDays(NamedTuple):
    ibge_code: int
    event_date: date
    event_date_end: date


def read(connection: Connection, condition: str, values: Mapping[str, object]) -> list[StingReport]:
    """The reports that meet an SQL condition on `field_report`, the largest first."""
    query = f"""
        SELECT report_id::text, event_date, event_date_end, latitude, longitude, ibge_code,
            municipality, state, locality, stings, is_physalia IS TRUE, tables, event_id::text
        FROM field_report WHERE stings IS NOT NULL AND {condition}
        ORDER BY stings DESC, municipality, locality"""
    rows = connection.execute(text(query), values)
    return [
        StingReport(key, Site(first, last, code, lat, lon), Beach(code, town, state, beach), *rest)
        for key, first, last, lat, lon, code, town, state, beach, *rest in rows
    ]


def beginning_in(connection: Connection, since: date, until: date) -> list[StingReport]:
    return read(connection, "event_date BETWEEN :a AND :b", {"a": since, "b": until})


def of_events(connection: Connection, event_ids: Collection[str]) -> list[StingReport]:
    return read(connection, "event_id = ANY(CAST(:ids AS uuid[]))", {"ids": array_text(event_ids)})


def sharing_a_day(connection: Connection, places: Collection[TownDays]) -> list[StingReport]:
    condition = """report_id IN (
        SELECT found.report_id FROM jsonb_populate_recordset(NULL::changed_sting, :places) AS place,
        LATERAL (SELECT report_id FROM field_report
            WHERE stings IS NOT NULL AND ibge_code = place.ibge_code
                AND daterange(event_date, event_date_end, '[]')
                    && daterange(place.event_date, place.event_date_end, '[]')
            OFFSET 0) AS found)"""
    return read(connection, condition, {"places": as_json([one._asdict() for one in places])})


def take_changed(connection: Connection) -> set[TownDays]:
    """Where reports have come, changed or gone. First, their `tables` are renewed."""
    statement = f"""
        WITH taken AS (DELETE FROM changed_row RETURNING post_id)
        UPDATE field_report AS report SET tables = tables_of(report)
        WHERE report_id IN (SELECT occurrence_id FROM taken JOIN post ON id = post_id)
            AND is_counted IS NOT NULL AND tables <> tables_of(report);

        WITH new AS (UPDATE field_report AS report SET tables = tables_of(report) WHERE {_IS_NEW}
                RETURNING ibge_code, event_date, event_date_end),
            old AS (DELETE FROM changed_sting RETURNING *)
        TABLE new UNION TABLE old"""
    return set(map(TownDays._make, connection.execute(text(statement))))


def find_events(
    connection: Connection, changed_events: Collection[str], rule: EventSettings
) -> set[str]:
    """Give the new reports, and those near these events, the event of the nearest record.

    Return the events that gained or lost a report.
    """
    statement = f"""
        WITH nearest AS MATERIALIZED (
            SELECT report_id, event_id AS old_id, ({_NEAREST_EVENT}) AS new_id
            FROM field_report AS sting
            WHERE event_date_end - event_date <= :extra_days AND report_id = ANY(ARRAY(
                SELECT report_id FROM field_report WHERE {_IS_NEW}
                UNION SELECT report_id FROM field_report WHERE event_id = ANY(CAST(:ids AS uuid[]))
                UNION {_MAY_BE_NEAR})))
        UPDATE field_report SET event_id = new_id FROM nearest
        WHERE field_report.report_id = nearest.report_id AND old_id IS DISTINCT FROM new_id
        RETURNING old_id::text, new_id::text"""
    values = {
        "ids": array_text(changed_events),
        "gap": rule.gap_days,
        "extra_days": MOST_POSSIBLE_DAYS - 1,
        "km": rule.distance_km,
        "degrees": 1010 * rule.distance_km / METRES_A_DEGREE,
    }
    return {one for ids in connection.execute(text(statement), values) for one in ids if one}


def save_counted(connection: Connection, is_counted: Mapping[str, bool]) -> None:
    statement = """
        UPDATE field_report SET is_counted = new.is_counted
        FROM unnest(CAST(:ids AS uuid[]), CAST(:flags AS boolean[])) AS new (id, is_counted)
        WHERE report_id = new.id AND field_report.is_counted IS DISTINCT FROM new.is_counted"""
    values = {"ids": array_text(is_counted), "flags": array_text(is_counted.values())}
    connection.execute(text(statement), values)
