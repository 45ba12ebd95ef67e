"""How many people were stung, at least, when several reports may tell of the same people.

Two reports are of different people if they are rows of one table, if they share no day, or if they
name different municipalities or beaches. Only such reports are added. Every total of stings is
made here.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from physalia_etl.events import Beach, Site


class StingReport(NamedTuple):
    """`tables` are those that hold it as a row. `event_id` is that of the event near it."""

    report_id: str
    site: Site
    beach: Beach
    stings: int
    is_physalia: bool
    tables: Sequence[str]
    event_id: str | None


class _Choice(NamedTuple):
    """The most stings up to a day: a last period's `reports`, after the choice at `before`."""

    last_day: date
    total: int
    reports: list[StingReport]
    before: int


def total_stings(reports: Iterable[StingReport]) -> int:
    return _sum(counted_reports(reports))


def physalia_stings(reports: Sequence[StingReport]) -> int:
    """The part of the total for which the man-of-war is named as the cause."""
    return min(total_stings(reports), total_stings(one for one in reports if one.is_physalia))


def counted_reports(reports: Iterable[StingReport]) -> list[StingReport]:
    """The reports that make up the total. No two of them can be of the same people."""
    ordered = sorted(reports, key=lambda one: (_first_day(one), not one.is_physalia, one.report_id))
    towns = _grouped(ordered, lambda one: [one.beach.ibge_code])
    return [report for of_town in towns for report in _counted_in_place(of_town)]


def _counted_in_place(reports: Sequence[StingReport]) -> Iterator[StingReport]:
    """For a municipality or a beach, whose reports are in order of their first day."""
    run: list[StingReport] = []
    last_day = date.min
    for report in reports:
        if run and report.site.first_day > last_day:
            yield from _counted_in_run(run)
            run = []
        run.append(report)
        last_day = max(last_day, report.site.last_day)
    yield from _counted_in_run(run)


def _counted_in_run(run: Sequence[StingReport]) -> Sequence[StingReport]:
    """Of reports that shared days link, take the periods that do not overlap and give the most."""
    if len(run) == 1:
        return run
    whole = (max(report.site.last_day for report in run), run[0].site.first_day)
    periods = {whole, *((one.site.last_day, one.site.first_day) for one in run)}
    best = [_Choice(date.min, 0, [], 0)]
    for last, first in sorted(periods, key=lambda period: (period[0], -period[1].toordinal())):
        start = bisect_left(run, first, key=_first_day)
        begun = run[start : bisect_right(run, last, key=_first_day)]
        within = _counted_in_period([one for one in begun if one.site.last_day <= last])
        before = bisect_left(best, first, key=lambda choice: choice.last_day) - 1
        if (total := best[before].total + _sum(within)) > best[-1].total:
            best.append(_Choice(last, total, within, before))
    counted, choice = [], best[-1]
    while choice.reports:
        counted += choice.reports
        choice = best[choice.before]
    return counted


def _counted_in_period(reports: Sequence[StingReport]) -> list[StingReport]:
    """The most that one table, one other report or the named beaches together give."""
    choices = _grouped(reports, lambda one: one.tables or [one.report_id])
    if len({report.beach.locality for report in reports}) > 1:
        beaches = _grouped(reports, lambda one: filter(None, [one.beach.locality]))
        choices.insert(0, list(chain.from_iterable(map(_counted_in_place, beaches))))
    return max(choices, key=_sum)


def _grouped(
    reports: Iterable[StingReport], keys: Callable[[StingReport], Iterable[Hashable]]
) -> list[list[StingReport]]:
    groups = defaultdict(list)
    for report in reports:
        for key in keys(report):
            groups[key].append(report)
    return list(groups.values())


def _first_day(report: StingReport) -> date:
    return report.site.first_day


def _sum(reports: Iterable[StingReport]) -> int:
    return sum(report.stings for report in reports)
