"""What the public page shows: the last seven days by municipality and beach."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import Connection

from physalia_etl.places.states import STATES
from physalia_etl.reports.recent.message import counted, listed
from physalia_etl.sting_totals import StingReport, total_stings
from physalia_etl.store.events import recent
from physalia_etl.store.events.recent import BeachDays
from physalia_etl.store.events.stings import beginning_in
from physalia_etl.zone import BRASILIA

DAYS = 7
STALE_AFTER = timedelta(hours=36)
BEACHES_NAMED = 4


@dataclass(frozen=True, slots=True)
class Town:
    """`beaches` go by their latest report.

    `stings` go by the beach's name. Under None are those beyond what the named beaches report.
    """

    name: str
    state: str
    beaches: list[BeachDays]
    stings: dict[str | None, int]

    @property
    def last_day(self) -> date | None:
        """Of its latest record or sting. None if it had only searches that found nothing."""
        return self.beaches[0].last_day

    @property
    def shown_beaches(self) -> list[BeachDays]:
        """Stings with no beach have no line if those of the named beaches hold them all."""
        return [
            days
            for days in self.beaches
            if days.records or days.last_empty_search or self.stings.get(days.beach.locality)
        ]

    @property
    def summary(self) -> str:
        records, stings = sum(beach.records for beach in self.beaches), sum(self.stings.values())
        largest = max(beach.largest_count or 0 for beach in self.beaches)
        parts = {
            counted(records, "registro|registros"): records,
            f"{counted(largest, 'caravela|caravelas')} ou mais": largest,
            counted(stings, "queimadura|queimaduras"): stings,
        }
        return " · ".join(words for words, count in parts.items() if count)

    @property
    def beach_names(self) -> str:
        names = [one.beach.locality for one in self.beaches if one.beach.locality and one.last_day]
        return listed(names, BEACHES_NAMED) if names else ""


@dataclass(frozen=True, slots=True)
class Week:
    """Times are in Brasília's zone. `towns` go by their latest report."""

    now: datetime
    time_of_data: datetime | None
    towns: list[Town]

    @property
    def first_day(self) -> date:
        return self.now.date() - timedelta(DAYS - 1)

    @property
    def stale_at(self) -> datetime:
        return self.time_of_data + STALE_AFTER if self.time_of_data else self.now

    @property
    def is_stale(self) -> bool:
        return self.now >= self.stale_at

    @property
    def data_note(self) -> str:
        if not self.time_of_data:
            return "Ainda não há dados."
        return f"Dados até {self.time_of_data:%d/%m/%Y, %H:%M} (hora de Brasília)"

    @property
    def reported(self) -> list[Town]:
        return [town for town in self.towns if town.last_day]

    @property
    def by_state(self) -> dict[str, list[Town]]:
        """From north to south."""
        towns = {state: [t for t in self.towns if t.state == state] for state in STATES}
        return {STATES[state]: found for state, found in towns.items() if found}


def read_week(connection: Connection, now: datetime) -> Week:
    now = now.astimezone(BRASILIA)
    first_day = now.date() - timedelta(DAYS - 1)
    stung: dict[int, list[StingReport]] = defaultdict(list)
    for report in beginning_in(connection, first_day, now.date()):
        stung[report.beach.ibge_code].append(report)
    towns: dict[int, Town] = {}
    for days in recent.by_beach(connection, first_day, now.date()):
        code, name, state, _ = days.beach
        if code not in towns:
            towns[code] = Town(name, state, [], _stings_by_beach(stung[code]))
        towns[code].beaches.append(days)
    moment = recent.time_of_data(connection)
    return Week(now, moment and moment.astimezone(BRASILIA), list(towns.values()))


def _stings_by_beach(reports: Sequence[StingReport]) -> dict[str | None, int]:
    """They add up to the municipality's total."""
    named: dict[str | None, int] = {
        name: total_stings(one for one in reports if one.beach.locality == name)
        for name in {report.beach.locality for report in reports} - {None}
    }
    return named | {None: total_stings(reports) - sum(named.values())}
