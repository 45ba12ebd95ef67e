"""Dates and times as people type them and spreadsheets save them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from physalia_etl.tabular.cells import Cell, CellError, fold, parse_number, parse_text

_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            *("janeiro january", "fevereiro february", "marco march", "abril april", "maio may"),
            *("junho june", "julho july", "agosto august", "setembro september sept"),
            *("outubro october", "novembro november", "dezembro december"),
        ),
        start=1,
    )
    for word in names.split()
    for name in (word, word[:3])
}
_FILE_STAMP = re.compile(r"(\d{4}-\d\d-\d\d)[_ T](\d\d)-(\d\d)-(\d\d)([_ ]?UTC.*)?", re.I | re.S)
_CLOCK = re.compile(
    r"(?:T|[\s,_]+(?:(?:às|as|at|-)\s+)?)(\d{1,2})(?:[:h](\d\d)(?:min)?|h)"
    r"(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|GMT|BRT)?\s*"
    r"(?:([+-])(\d\d?):?(\d\d)?)?(?:\s*\([^()]*\))?$",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)[/. -](\d\d?)[/. -](?:\d{4}|\d\d)(?!\d)")
_WEEKDAY = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|s[aá]b|dom)\S*\s+", re.I
)
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
_MAX_CHARS = 200
_UNREADABLE = "not a date; write it as 31/12/2024 or 2024-12-31"


def parse_moment(cell: Cell, is_day_first: Callable[[], bool | None]) -> date | datetime:
    """A day, or a time that is aware only if the cell names its zone.

    `is_day_first` is asked only about a date such as 01/02/2024. It may answer None, for unknown.
    """
    if isinstance(cell, date):
        is_bare_day = isinstance(cell, datetime) and cell.time() == time()
        return cell.date() if isinstance(cell, datetime) and is_bare_day else cell
    text = parse_text(cell).lstrip("'")
    if len(text) > _MAX_CHARS:
        raise CellError(_UNREADABLE)
    try:
        return _moment(text, is_day_first)
    except CellError:
        raise
    except (ValueError, OverflowError, OSError):
        raise CellError(_UNREADABLE) from None


def shows_day_first(cell: Cell) -> bool | None:
    """True for 31/12/2024, False for 12/31/2024, and None for a cell that does not tell."""
    numbers = _YEAR_LAST.match(cell.lstrip("' ")) if isinstance(cell, str) else None
    if numbers is None or (int(numbers[1]) > 12) == (int(numbers[2]) > 12):
        return None
    return int(numbers[1]) > 12


def unix_time(number: float) -> datetime | None:
    """The time of a count of seconds or of milliseconds, if it is between 1998 and 2096."""
    seconds = number / 1000 if number > 1e11 else number
    return datetime.fromtimestamp(int(seconds), UTC) if 9e8 <= seconds < 4e9 else None


def _moment(text: str, is_day_first: Callable[[], bool | None]) -> date | datetime:
    if stamp := _FILE_STAMP.fullmatch(text):
        zone = "Z" if stamp[5] else ""
        return datetime.fromisoformat(f"{stamp[1]}T{stamp[2]}:{stamp[3]}:{stamp[4]}{zone}")
    if re.fullmatch(r"(?:19|20)\d{6}(?:T\d+Z?)?", text):
        return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
    if re.fullmatch(r"[\d.,]+", text) and not re.fullmatch(r"\d+\.\d\d?\.\d+", text):
        with suppress(CellError):
            return _counted(parse_number(text))
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()] if clock else text, is_day_first)
    moment = datetime.combine(day, _time(clock)) if clock else None
    # Spreadsheets and pandas write a bare day as its midnight.
    return moment if moment and (moment.tzinfo or moment.time() != time()) else day


def _counted(number: float) -> date | datetime:
    """Excel's count of days, or Unix time. Their ranges are apart."""
    if 20_000 <= number < 80_000:
        moment = _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
        return moment.date() if number.is_integer() else moment
    if instant := unix_time(number):
        return instant
    raise CellError(_UNREADABLE)


def _time(clock: re.Match[str]) -> time:
    hour, minute, second = (int(piece or 0) for piece in clock.group(1, 2, 3))
    if clock[4] and hour <= 12:
        hour = hour % 12 + (12 if clock[4].lower() == "p" else 0)
    zone = None
    if clock[6]:
        offset = timedelta(hours=int(clock[7]), minutes=int(clock[8] or 0))
        zone = timezone(-offset if clock[6] == "-" else offset)
    elif clock[5]:
        zone = timezone(timedelta(hours=-3)) if clock[5].upper() == "BRT" else UTC
    return time(hour, minute, second, tzinfo=zone)


def _day(text: str, is_day_first: Callable[[], bool | None]) -> date:
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th|[º°])|\b(?:de|of)\b", " ", _WEEKDAY.sub("", text).lower())
    first, second, third = re.findall(r"\d+|[^\d\s/.,_-]+", bare)
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif not second.isdigit():
        day, month, year = first, second, third
    elif not first.isdigit():
        month, day, year = first, second, third
    else:
        day, month = _day_and_month(first, second, is_day_first())
        year = third
    if len(year) not in (2, 4):
        raise CellError(_UNREADABLE)
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    return date(century + int(year), _MONTHS.get(fold(month)) or int(month), int(day))


def _day_and_month(first: str, second: str, is_day_first: bool | None) -> tuple[str, str]:
    if is_day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise CellError("nothing shows if the day or the month is first; write it as 2024-12-31")
    if is_day_first is None:
        is_day_first = int(first) > 12
    return (first, second) if is_day_first else (second, first)
