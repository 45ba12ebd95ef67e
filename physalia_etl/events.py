"""Which records belong to one stranding, and which id each event bears.

Days are taken in order. On each day, a record joins the events of the records near it, unless such
an event has already lasted its longest. So membership depends on places and dates alone.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from physalia_etl.places.distance import EARTH_RADIUS_M
from physalia_etl.settings import EventSettings

# A record with more possible days than this is an event of its own.
MOST_POSSIBLE_DAYS = 2


class Site(NamedTuple):
    """When and where something was reported."""

    first_day: date
    last_day: date
    ibge_code: int
    lat: float
    lon: float

    @property
    def has_wide_date(self) -> bool:
        return (self.last_day - self.first_day).days >= MOST_POSSIBLE_DAYS


class Beach(NamedTuple):
    """A municipality, and the beach or village in it if that is known."""

    ibge_code: int
    municipality: str
    state: str
    locality: str | None


class Record(NamedTuple):
    """`event_id` is that of its stored event, if it has one yet."""

    occurrence_id: str
    site: Site
    event_id: str | None


class Report(Protocol):
    @property
    def site(self) -> Site: ...


R = TypeVar("R", bound=Report)


def group(reports: Iterable[R], rule: EventSettings) -> list[list[R]]:
    """Each report is in exactly one group."""
    at_site: dict[Site, list[R]] = defaultdict(list)
    groups: dict[int, list[R]] = defaultdict(list)
    alone = []
    for report in reports:
        if report.site.has_wide_date:
            alone.append([report])
        else:
            at_site[report.site].append(report)
    sites = sorted(at_site, key=lambda site: site.last_day)
    for site, label in zip(sites, _labels(sites, rule), strict=True):
        groups[label] += at_site[site]
    return [*groups.values(), *alone]


def _labels(sites: Sequence[Site], rule: EventSettings) -> list[int]:
    """For sites in order of their last day, a number that those of one event share."""
    firsts = np.array([site.first_day.toordinal() for site in sites])
    lasts = np.array([site.last_day.toordinal() for site in sites])
    towns = np.array([site.ibge_code for site in sites])
    lat, lon = np.radians([[site.lat for site in sites], [site.lon for site in sites]])
    directions = np.column_stack(
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    )
    least_cosine = np.cos(1000 * rule.distance_km / EARTH_RADIUS_M)
    recent = np.searchsorted(lasts, firsts - rule.gap_days).tolist()
    of_open_events = np.searchsorted(lasts, lasts - rule.max_days, side="right").tolist()
    # An event's label is the index of a site on its first day.
    labels = np.arange(len(sites))
    for at, (start, oldest) in enumerate(zip(recent, of_open_events, strict=True)):
        is_near = directions[start:at] @ directions[at] >= least_cosine
        is_near |= towns[start:at] == towns[at]
        met = set(labels[start:at][is_near].tolist())
        joined = [at, *(label for label in met if lasts[at] - firsts[label] < rule.max_days)]
        earliest = min(joined, key=lambda label: (firsts[label], label))
        members = labels[oldest : at + 1]
        for label in set(joined) - {earliest}:
            members[members == label] = earliest
    return list(labels.tolist())


def identify(groups: Sequence[Sequence[Record]], oldest_first: Sequence[str]) -> list[str | None]:
    """The stored id that each group keeps, or None for a new event.

    The oldest event chooses first, and takes the group that holds most of its records. Of
    equals, it takes the one that it began with.
    """
    shares: dict[str | None, Counter[int]] = defaultdict(Counter)
    for at, records in enumerate(groups):
        for record in records:
            shares[record.event_id][at] += 1
    ids: list[str | None] = [None] * len(groups)
    for event_id in oldest_first:
        choices = [
            (-count, new_id(groups[at]) != event_id, len(groups[at]), at)
            for at, count in shares[event_id].items()
            if ids[at] is None
        ]
        if choices:
            ids[min(choices)[-1]] = event_id
    return ids


def founder(records: Collection[Record]) -> Record:
    return min(records, key=lambda record: (record.site, record.occurrence_id))


def new_id(records: Collection[Record]) -> str:
    """It follows from the first record, so one that is rejected and restored gets its id back."""
    return str(uuid.uuid5(uuid.UUID(founder(records).occurrence_id), "event"))
