"""The strandings of the last 48 hours, and which of them call for a warning."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from physalia_etl.events import MOST_POSSIBLE_DAYS, Beach, group
from physalia_etl.settings import EventSettings, WatchList
from physalia_etl.sting_totals import StingReport, total_stings
from physalia_etl.store.events import recent, stings
from physalia_etl.store.events.recent import EventTotal
from physalia_etl.store.events.sent_warnings import Subject
from physalia_etl.zone import BRASILIA

RECENT = timedelta(hours=48)


@dataclass(frozen=True, slots=True)
class Stranding:
    """An event with the stings near it, or else stings with no record near them."""

    event: EventTotal | None
    sting_reports: Sequence[StingReport]

    @property
    def beaches(self) -> list[Beach]:
        stung = [report.beach for report in self.sting_reports]
        return list(dict.fromkeys([*(self.event.beaches if self.event else ()), *stung]))

    @property
    def subject(self) -> Subject:
        periods = [report.site[:2] for report in self.sting_reports]
        periods += [(self.event.first_day, self.event.last_day)] if self.event else []
        return Subject(
            self.event.event_id if self.event else None,
            min(first for first, _ in periods),
            max(last for _, last in periods),
            sorted({beach.ibge_code for beach in self.beaches}),
        )

    @property
    def size(self) -> dict[str, int]:
        """By the names of a watch list's limits."""
        stung = {"stings": total_stings(self.sting_reports)}
        if not self.event:
            return stung
        return stung | {
            "observers": self.event.observers,
            "animals": self.event.largest_count,
            "anonymous_records": self.event.anonymous_records,
        }


def is_due(stranding: Stranding, watch: WatchList, told: Sequence[Mapping[str, int]]) -> bool:
    """Whether it has reached a limit. Once told of, it must double both that and what was told."""
    if watch.states and not any(beach.state in watch.states for beach in stranding.beaches):
        return False
    for measure, value in stranding.size.items():
        limit = getattr(watch, measure)
        if value >= (2 * max(limit, *(size.get(measure, 0) for size in told)) if told else limit):
            return True
    return False


def recent_strandings(
    connection: Connection, rule: EventSettings, now: datetime
) -> list[Stranding]:
    """Those with a record or a sting that cannot be older than the day of 48 hours ago.

    A weekly or monthly total of stings does not say when they happened, so it has no part in any.
    """
    since, today = (moment.astimezone(BRASILIA).date() for moment in (now - RECENT, now))
    reach = timedelta(rule.max_days + 2 * (rule.gap_days + MOST_POSSIBLE_DAYS))
    near: dict[str | None, list[StingReport]] = defaultdict(list)
    event_ids = recent.events_with_records(connection, since, today)
    for report in stings.beginning_in(connection, since - reach, today):
        if report.site.has_wide_date:
            continue
        near[report.event_id].append(report)
        if report.event_id and report.site.first_day >= since:
            event_ids.add(report.event_id)
    alone = [one for one in near[None] if (today - one.site.first_day).days < rule.max_days]
    return [
        *(Stranding(one, near[one.event_id]) for one in recent.totals(connection, event_ids)),
        *(
            Stranding(None, reports)
            for reports in group(alone, rule)
            if any(report.site.first_day >= since for report in reports)
        ),
    ]
