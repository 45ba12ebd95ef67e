"""A sighting's date as a reviewer types it: a day, a month, a year or an interval."""

import contextlib
import re
from datetime import UTC, date, datetime

from physalia_etl.enrich.date_calendar import whole_month, whole_year
from physalia_etl.evidence import DateRange
from physalia_etl.review.words import RefusalError

FIRST_YEAR = 1900

_BETWEEN = re.compile(r"\s+(?:a|até|to|-)\s+|\s*(?:–|\.\.)\s*", re.IGNORECASE)
_DAYS = ("%d/%m/%Y", "%d/%m/%y", "%Y/%m/%d")
_MONTHS = ("%m/%Y", "%Y/%m")


def read_dates(typed: str, last_day: date) -> DateRange:
    """The day comes before the month. What runs past `last_day`, the day of posting, is cut."""
    parts = [_period(part) for part in _BETWEEN.split(typed.strip(), maxsplit=1)]
    start, end = parts[0].start, parts[-1].end
    if start > end:
        raise RefusalError("date_order")
    if start > last_day:
        raise RefusalError("date_late")
    return DateRange(start, min(end, last_day))


def read_day(typed: str) -> date | None:
    return _parsed(typed, _DAYS)


def _period(typed: str) -> DateRange:
    if day := read_day(typed):
        return DateRange(day, day)
    if day := _parsed(typed, _MONTHS):
        return whole_month(day.year, day.month)
    if day := _parsed(typed, ("%Y",)):
        return whole_year(day.year)
    raise RefusalError("date_form")


def _parsed(typed: str, forms: tuple[str, ...]) -> date | None:
    slashed = re.sub(r"[-.]", "/", typed)
    for form in forms:
        with contextlib.suppress(ValueError):
            day = datetime.strptime(slashed, form).replace(tzinfo=UTC).date()
            return day if day.year >= FIRST_YEAR else None
    return None
