"""The events, records and searches of the last days, for the warning and the public page."""

from collections.abc import Collection
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, text

from physalia_etl.events import Beach


class EventTotal(NamedTuple):
    """A row of the view `event_total`. `beaches` go by their records, most first."""

    event_id: str
    first_day: date
    last_day: date
    records: int
    validated: int
    observers: int
    anonymous_records: int
    largest_count: int
    largest_validated_count: int
    beaches: list[Beach]


class BeachDays(NamedTuple):
    """What was reported of one beach. `last_day` is that of its latest record or sting."""

    beach: Beach
    records: int
    validated: int
    largest_count: int | None
    last_day: date | None
    last_empty_search: date | None


def events_with_records(connection: Connection, since: date, until: date) -> set[str]:
    """The events with a record whose first possible day is one of these."""
    query = """
        SELECT event_id::text FROM occurrence
        WHERE event_date BETWEEN :since AND :until AND event_id IS NOT NULL"""
    return set(connection.scalars(text(query), {"since": since, "until": until}))


def totals(connection: Connection, event_ids: Collection[str]) -> list[EventTotal]:
    query = """
        SELECT event_id::text, first_date, last_date, records, validated, observers,
            anonymous_records, coalesce(largest_count, 0), coalesce(largest_validated_count, 0),
            (SELECT json_agg(json_build_array(ibge_code, municipality, state, locality)
                    ORDER BY records DESC, municipality, locality)
                FROM (SELECT ibge_code, municipality, state, locality, count(*) AS records
                    FROM occurrence WHERE event_id = total.event_id GROUP BY 1, 2, 3, 4) AS beach)
        FROM event_total AS total WHERE event_id = ANY(CAST(:ids AS uuid[]))
        ORDER BY first_date, latitude DESC"""
    rows = connection.execute(text(query), {"ids": list(event_ids)})
    return [EventTotal._make((*row, list(map(Beach._make, beaches)))) for *row, beaches in rows]


def by_beach(connection: Connection, since: date, until: date) -> list[BeachDays]:
    """Each report counts on its first possible day."""
    place = "ibge_code, municipality, state, locality, event_date"
    query = f"""
        SELECT ibge_code, municipality, state, locality, count(verification),
            count(*) FILTER (WHERE verification = 'ValidatedByHuman'), max(count_min),
            max(event_date) FILTER (WHERE NOT is_empty), max(event_date) FILTER (WHERE is_empty)
        FROM (SELECT {place}, verification, count_min, false AS is_empty
            FROM occurrence
            UNION ALL SELECT {place}, NULL, NULL, false FROM sting_report
            UNION ALL SELECT {place}, NULL, NULL, true FROM survey WHERE is_empty) AS report
        WHERE event_date BETWEEN :since AND :until
        GROUP BY 1, 2, 3, 4 ORDER BY 8 DESC NULLS LAST, 5 DESC, 2, 4"""
    rows = connection.execute(text(query), {"since": since, "until": until})
    return [BeachDays(Beach(*row[:4]), *row[4:]) for row in rows]


def time_of_data(connection: Connection) -> datetime | None:
    """The last complete search of a live source, or the last import if that is later.

    An import counts only up to the end of the day of its newest post or row, so that an old
    spreadsheet does not pass for news. Nothing counts since the first post yet to be judged.
    """
    query = """
        SELECT greatest((SELECT max(passed_at) FROM checkpoint WHERE passed_at < since),
            (SELECT max(night) + timetz '00:00-03' FROM collection_effort
                WHERE is_complete AND night < brasilia_day(since)),
            (SELECT max(least(imported_at, told_until)) FROM post, LATERAL (SELECT
                greatest(brasilia_day(posted_at), observed_on) + timetz '23:59-03'
            ) AS told (told_until) WHERE told_until IS NOT NULL AND imported_at < since))
        FROM (SELECT coalesce(min(imported_at), 'infinity') AS since
            FROM work JOIN post ON id = post_id
            WHERE stage <> 'collect' AND NOT is_set_aside
                AND NOT EXISTS (SELECT FROM decision WHERE post_id = id)) AS unjudged"""
    moment: datetime | None = connection.scalar(text(query))
    return moment
