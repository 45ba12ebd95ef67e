"""Records, posts and collection effort, counted for figures.

The views `counted_record` and `counted_post` say what each row counts under.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, text

from physalia_etl.outcome import Outcome
from physalia_etl.places.gazetteer.shapes import Box
from physalia_etl.store.reports.occurrences import Selection

T = TypeVar("T")

MIN_WEEKS = 3

# With the columns that a `Selection` tests. A live source's dataset has the source's name.
_SEARCHES = """(
    SELECT night AS event_date, night AS event_date_end, source COLLATE "C", source AS dataset,
        is_complete
    FROM collection_effort WHERE tag <> '(details)') AS search"""
# Its own test of the days spares most posts the join, when only a week is wanted.
_PLACED_POSTS = """(
    SELECT place ->> 'state' AS state, post.source, post.dataset, report_id,
        coalesce(enrichment.event_date, brasilia_day(posted_at)) AS event_date,
        coalesce(enrichment.event_date_end, brasilia_day(posted_at)) AS event_date_end
    FROM post JOIN enrichment ON post_id = id LEFT JOIN survey ON report_id = occurrence_id
    WHERE (enrichment.event_date < :since OR enrichment.event_date_end > :until) IS NOT TRUE
    ) AS placed"""
_REGIONS = """unnest(CAST(:region_states AS text[]), CAST(:region_numbers AS int[]))
    AS part (state, region)"""


class MunicipalityCount(NamedTuple):
    """The records of one municipality. Its point is the mean of theirs."""

    ibge_code: int
    municipality: str
    state: str
    latitude: float
    longitude: float
    records: int
    validated: int
    last_day: date
    events: int


class FirstRecords(NamedTuple):
    """The day by which each source had a record in a municipality, the earliest first."""

    ibge_code: int
    municipality: str
    state: str
    days: dict[str, date]


class MonthCount(NamedTuple):
    records: int
    events: int


class PointCount(NamedTuple):
    """Records at one point, or so close that a map would draw them on top of each other.

    The point is their mean, `uncertainty_m` the widest of theirs, and `box` holds just them.
    """

    latitude: float
    longitude: float
    uncertainty_m: int
    municipalities: list[str]
    records: int
    box: Box


class Uncounted(NamedTuple):
    """What may belong to a period, and is not among its records.

    `spanning` records have possible days both inside and outside it. `doubtful` and `undated`
    posts wait for a reviewer, with a date and without one. `unprocessed` ones wait for a stage.
    """

    spanning: int
    doubtful: int
    undated: int
    unprocessed: int


@dataclass(frozen=True, slots=True)
class MonthEffort:
    """`posts` are all those placed in a region but its `surveys`. `nights` had a complete pass.

    `weeks` says how many of the month's four had any of these. The last runs to the month's end.
    """

    posts: int = 0
    surveys: int = 0
    nights: int = 0
    weeks: int = 0

    @property
    def reports(self) -> int:
        return self.posts + self.surveys

    @property
    def is_gap(self) -> bool:
        """Stray posts, or a few days of collection, say nothing of a whole month."""
        return self.weeks < MIN_WEEKS


def by_municipality(connection: Connection, selection: Selection) -> list[MunicipalityCount]:
    """The municipalities with records, those with most first."""
    query = f"""
        SELECT ibge_code, min(municipality COLLATE "C"), min(state COLLATE "C"),
            round(avg(latitude)::numeric, 4)::float, round(avg(longitude)::numeric, 4)::float,
            count(*) AS records, count(*) FILTER (WHERE is_validated), max(event_date_end),
            count(DISTINCT event_id)
        FROM counted_record WHERE {selection.condition}
        GROUP BY ibge_code ORDER BY records DESC, 2, 1"""
    return [MunicipalityCount(*row) for row in connection.execute(text(query), selection.values)]


def by_point(
    connection: Connection, selection: Selection, box: Box, cell: float
) -> list[PointCount]:
    """The records within the box, joined in squares of `cell` degrees. The largest come first."""
    query = f"""
        SELECT avg(latitude), avg(longitude), max(uncertainty_m),
            array_agg(DISTINCT municipality COLLATE "C"), count(*),
            ARRAY[min(longitude), min(latitude), max(longitude), max(latitude)]
        FROM occurrence WHERE {selection.condition}
            AND latitude BETWEEN :south AND :north AND longitude BETWEEN :west AND :east
        GROUP BY floor(latitude / :cell), floor(longitude / :cell) ORDER BY 5 DESC, 1, 2"""
    rows = connection.execute(text(query), selection.values | box._asdict() | {"cell": cell})
    return [PointCount._make([*counts, Box(*corners)]) for *counts, corners in rows]


def localities(connection: Connection, selection: Selection) -> dict[int, list[str]]:
    """The named beaches with records in each municipality, those with most first."""
    query = f"""
        SELECT ibge_code, array_agg(locality ORDER BY records DESC, locality) AS names FROM (
            SELECT ibge_code, locality, count(*) AS records FROM occurrence
            WHERE {selection.condition} AND locality IS NOT NULL GROUP BY 1, 2) AS beach
        GROUP BY ibge_code"""
    rows = connection.execute(text(query), selection.values)
    return {row.ibge_code: row.names for row in rows}


def by_month(
    connection: Connection, selection: Selection, regions: Sequence[Collection[str]]
) -> list[dict[date, MonthCount]]:
    """For each region, given as its states. A record that spans two months counts in neither.

    An event counts once in a region, in the month of its first selected record there.
    """
    query = f"""
        SELECT region, month, sum(records)::int, count(*) FILTER (WHERE is_first)
        FROM (SELECT region, month, count(*) AS records,
                month = min(month) OVER (PARTITION BY region, event_id) AS is_first
            FROM counted_record JOIN {_REGIONS} USING (state)
            WHERE {selection.condition} AND month IS NOT NULL
            GROUP BY region, event_id, month) AS of_event
        GROUP BY 1, 2"""
    return _by_region(connection, query, selection, regions, MonthCount)


def effort_by_month(
    connection: Connection, selection: Selection, regions: Sequence[Collection[str]]
) -> list[dict[date, MonthEffort]]:
    """For each region: its own posts and surveys, and the live searches, which cover every one."""
    query = f"""
        SELECT region, whole_month(event_date, event_date_end) AS month, sum(posts)::int,
            sum(surveys)::int, count(DISTINCT event_date) FILTER (WHERE posts + surveys = 0),
            count(DISTINCT least((extract(day FROM event_date)::int - 1) / 7, 3))
        FROM (SELECT region, event_date, event_date_end,
                count(*) - count(report_id) AS posts, count(report_id) AS surveys
            FROM {_PLACED_POSTS} JOIN {_REGIONS} USING (state)
            WHERE {_of_effort(selection)} GROUP BY 1, 2, 3
            UNION ALL
            SELECT *, 0, 0 FROM (SELECT DISTINCT region FROM {_REGIONS}) AS searched,
                (SELECT DISTINCT event_date, event_date_end FROM {_SEARCHES}
                    WHERE is_complete AND {_of_effort(selection)}) AS night) AS effort
        GROUP BY 1, 2 HAVING count(whole_month(event_date, event_date_end)) > 0"""
    return _by_region(connection, query, selection, regions, MonthEffort)


def _by_region(
    connection: Connection,
    query: str,
    selection: Selection,
    regions: Sequence[Collection[str]],
    kind: Callable[..., T],
) -> list[dict[date, T]]:
    values = selection.values | {
        "region_states": [state for states in regions for state in states],
        "region_numbers": [number for number, states in enumerate(regions) for _ in states],
    }
    found: list[dict[date, T]] = [{} for _ in regions]
    for region, month, *counts in connection.execute(text(query), values):
        found[region][month] = kind(*counts)
    return found


def events(connection: Connection, selection: Selection) -> int:
    """How many events have a selected record."""
    query = f"SELECT count(DISTINCT event_id) FROM occurrence WHERE {selection.condition}"
    return int(connection.scalar(text(query), selection.values))


def first_records(connection: Connection, selection: Selection) -> list[FirstRecords]:
    query = f"""
        SELECT ibge_code, min(municipality COLLATE "C"), min(state COLLATE "C"),
            array_agg(source ORDER BY day, source), array_agg(day ORDER BY day, source)
        FROM (SELECT ibge_code, municipality, state, source, min(event_date_end) AS day
            FROM occurrence WHERE {selection.condition} GROUP BY 1, 2, 3, 4) AS of_source
        GROUP BY ibge_code ORDER BY 3, 2"""
    rows = connection.execute(text(query), selection.values)
    return [
        FirstRecords(code, name, state, dict(zip(sources, days, strict=True)))
        for code, name, state, sources, days in rows
    ]


def incomplete_nights(connection: Connection, selection: Selection) -> int:
    """The selected nights on which some search was tried and did not reach its end."""
    query = f"""
        SELECT count(DISTINCT event_date) FROM {_SEARCHES}
        WHERE NOT is_complete AND {_of_effort(selection)}"""
    return int(connection.scalar(text(query), selection.values))


def _of_effort(selection: Selection) -> str:
    return replace(selection, states=(), verification=None).condition


def by_outcome(connection: Connection, selection: Selection) -> dict[tuple[Outcome, str], int]:
    """How many of the selected posts have each outcome and reason, the commonest first."""
    # Without MATERIALIZED, Postgres expects a group for each post, and sorts them all on disk.
    query = f"""
        WITH chosen AS MATERIALIZED (
            SELECT outcome, reason FROM counted_post WHERE {selection.condition})
        SELECT outcome, reason, count(*) FROM chosen GROUP BY 1, 2 ORDER BY 3 DESC, 2"""
    rows = connection.execute(text(query), selection.values)
    return {(Outcome(outcome), reason): count for outcome, reason, count in rows}


def uncounted(connection: Connection, selection: Selection) -> Uncounted:
    """For the selected days. A post with no state may be in any, and one with no day at all counts
    on the day of its import. Whoever will verify a waiting post, it is counted.
    """
    of_any_place = replace(selection, since=None, until=None, states=(), verification=None)
    query = f"""
        SELECT count(*) FILTER (WHERE outcome = 'accepted'
                AND NOT (event_date >= :since AND event_date_end <= :until)
                AND verification = coalesce(:verification, verification)),
            count(*) FILTER (WHERE outcome = 'review' AND has_date),
            count(*) FILTER (WHERE outcome = 'review' AND NOT has_date),
            count(*) FILTER (WHERE outcome IN ('pending', 'set_aside'))
        FROM counted_post
        WHERE {of_any_place.condition} AND coalesce(event_date, imported_on) <= :until
            AND coalesce(event_date_end, imported_on) >= :since
            AND (cardinality(CAST(:states AS text[])) = 0
                OR coalesce(state = ANY(:states), true))"""
    return Uncounted(*connection.execute(text(query), selection.values).one())
