"""A row's cells in one spelling, so that the row is known however its table was saved."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache

from physalia_etl.post import Identity, TableRow
from physalia_etl.sources.sheets.column_map import COUNT_FIELDS, Bound, Field, MappedRow
from physalia_etl.sources.sheets.pictures import normalised_names
from physalia_etl.tabular.cells import CellError, fold, is_blank, parse_text
from physalia_etl.tabular.dates import Period, parse_period
from physalia_etl.tabular.table import Table
from physalia_etl.taxon import Taxon

_LABELS: tuple[Field, ...] = ("label", "animal", "animal_unless_inland", "reason", "media_class")
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,\s])\d{3}(?:\1\d{3}){0,3}")
_MAY_BE_A_DATE = re.compile(r"\d{1,4}[/.-]\w+[/.-]\d.{0,30}|\w{2,4}[/-]\d{2,4}")
_CLOCK = re.compile(r"0?(\d?\d)[:h](\d\d)(?::\d\d)?")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
# Emojis go with the punctuation, since Excel's CSV turns them into question marks.
_NOT_WRITING = re.compile(r"[^\w<>+\0]+|_")
# A longer number may be a person's id or telephone.
_LONG_NUMBER_DIGITS = 6
_FLAGS = {"verdadeiro": "true", "falso": "false"}


def plain_value(text: str) -> str | None:
    """A number or a date in one spelling, whatever its table's map says. None for other texts."""
    if len(text) < _LONG_NUMBER_DIGITS or not text.isdigit():
        if _NUMBER.fullmatch(text):
            return f"{float(text.replace(',', '.')):.6f}"
        if _MAY_BE_A_DATE.fullmatch(text):
            with suppress(CellError, OverflowError):
                period = parse_period(text, lambda: True)
                return f"{str(period.start)[:16]} {period.until}"
    return None


class RowCells:
    """Makes the `TableRow` of each row of one table."""

    def __init__(
        self, table: Table, bound: Bound, zone: tzinfo, is_day_first: Callable[[], bool | None]
    ) -> None:
        self._sheet, self._header = table.name, table.header
        self._zone = zone
        self._is_day_first = is_day_first
        self._spelt_text = lru_cache(maxsize=4096)(self._spell_text)
        # For each column: its key, and the field and the name under which it is read.
        columns: dict[int, tuple[str, Field | None, str]] = {}
        # Counts go by their headings, so that a row stays itself when a map begins to read them.
        for field, runs in ((key, runs) for key, runs in bound.items() if key not in COUNT_FIELDS):
            for at, name in enumerate(name for run in runs for name in run):
                columns.setdefault(
                    table.places(name)[0], (fold(name) if at else field, field, name)
                )
        for place, heading in enumerate(table.header):
            columns.setdefault(place, (fold(heading), None, heading))
        self._columns: dict[str, tuple[int, Field | None, str]] = {}
        for place, (key, field_read, name) in columns.items():
            unique = f"{key} {place}" if key in self._columns or not key else key
            self._columns[unique] = (place, field_read, name)
        self._keys = frozenset(key for key, one in self._columns.items() if one[1] not in _LABELS)

    def of(self, row: MappedRow, former_ids: tuple[Identity, ...]) -> TableRow:
        """Call it once the row has been read, so that its cells' values are known."""
        cells, labels, given = {}, [], row.row.cells
        for key, (place, field, name) in self._columns.items():
            if place >= len(given) or is_blank(cell := given[place]):
                continue
            if field == "pictures":
                text = normalised_names(parse_text(cell))
            else:
                value = row.values.get(name) if field else None
                text = self._spelt(
                    cell if value is None or isinstance(value, str | Taxon) else value
                )
            if text and key in self._keys:
                cells[key] = text
            elif text:
                labels.append(f"{key}={text}")
        texts = zip(self._header, map(parse_text, given), strict=False)
        written = tuple(cell for cell in texts if cell[1])
        label = " ".join(sorted(labels))
        return TableRow(self._sheet, cells, self._keys, label, former_ids, written)

    def _spelt(self, value: object) -> str:
        match value:
            case str():
                return self._spelt_text(value.strip())
            case float():
                text = f"{value:.6f}".rstrip("0").rstrip(".")
                return text.replace(".", "") if _THOUSANDS.fullmatch(text) else text
            case Period(datetime() as start, _):
                # Spreadsheets drop the seconds.
                aware = start.replace(tzinfo=start.tzinfo or self._zone)
                return f"{aware.astimezone(UTC):%F %R}" if start.year > 1 else str(start)
            case Period(start, until):
                return f"{start}/{until}" if until else str(start)
            case date():
                return self._spelt(parse_period(value, self._is_day_first))
            case (str() as source, str() as source_id):
                return f"{source} {source_id}"
            case tuple():
                return " ".join(map(self._spelt, value))
        return str(value).lower()

    def _spell_text(self, text: str) -> str:
        # Only the user knows what 1.234 means, so it is spelt alike under either meaning.
        if _THOUSANDS.fullmatch(text):
            return re.sub(r"[.,\s+]", "", text)
        if _NUMBER.fullmatch(text):
            return self._spelt(float(text.replace(",", ".")))
        if _MAY_BE_A_DATE.fullmatch(text):
            with suppress(CellError, OverflowError):
                return self._spelt(parse_period(text, self._is_day_first))
        if clock := _CLOCK.fullmatch(text):
            return f"{int(clock[1])}:{clock[2]}"
        if text.startswith(("http://", "https://")) and " " not in text:
            return text
        plain = _BETWEEN_DIGITS.sub("\0", unicodedata.normalize("NFKD", text).casefold())
        plain = _NOT_WRITING.sub("", plain).replace("\0", " ")
        return _FLAGS.get(plain, plain)
