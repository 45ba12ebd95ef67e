"""The ids under which version 0.2.0 may have stored or erased a table's row.

It named a row without a shortcode by a hash of a few cells, and read some of those otherwise.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace

from physalia_etl.evidence import Geotag
from physalia_etl.post import Identity
from physalia_etl.sources.instagram.instaloader_folder import DEFAULT_STEM
from physalia_etl.sources.registry import DARWIN_CORE, FORM, SHEET
from physalia_etl.sources.sheets.column_map import Bound, ColumnMap, MappedRow, bind
from physalia_etl.sources.sheets.links import SHORTCODE, linked_post
from physalia_etl.sources.sheets.locations import row_geotag
from physalia_etl.sources.sheets.pictures import RowPictures, SheetPictures, bare_name, row_pictures
from physalia_etl.sources.sheets.times import TimeReader, Times
from physalia_etl.tabular.cells import CellError, fold, parse_text, parse_whole
from physalia_etl.tabular.table import DateColumns, Row, Table
from physalia_etl.tabular.workbooks import ShownCells

# The headings, folded, from which it took a row's caption. Those known since then don't count.
_CAPTIONS = frozenset(
    {"legenda", "texto", "textodopost", "descricao", "relato"}
    | {"caption", "text", "posttext", "description"}
)
_TAKEN_FOR_INATURALIST = ("observed_on", "quality_grade", "place_guess")


class FormerIds:
    """For a format that it did not know, it is taken that a user's own map read it as today."""

    def __init__(self, table: Table, column_map: ColumnMap, dates: DateColumns) -> None:
        is_own = column_map.name in (SHEET.name, FORM.name, DARWIN_CORE.name)
        self._whole = bound = bind(table, column_map)
        captions = [run for run in bound.get("caption", ()) if is_own or fold(run[0]) in _CAPTIONS]
        self._bound: Bound = {field: runs for field, runs in bound.items() if field != "year"}
        self._bound["caption"] = captions
        self._dates = dates
        self._times = TimeReader(column_map, self._is_day_first)
        self._was_inaturalist = (
            not is_own and table.has("id") and any(map(table.has, _TAKEN_FOR_INATURALIST))
        )

    def of(
        self, row: MappedRow, pictures: RowPictures, times: Times, tag: Geotag | None
    ) -> tuple[Identity, ...]:
        """For a row that names no post, given what is read from it today. Likeliest first."""
        source = row.row
        is_as_stored = (
            not isinstance(source.cells, ShownCells) or source.cells == source.cells.stored
        )
        if isinstance(source.cells, ShownCells):
            source = replace(source, cells=source.cells.stored)
        then = MappedRow(source, self._bound)
        ids = [self._named_post(then)]
        caption = then.read("caption", parse_text)
        if not is_as_stored:
            has_pictures = then.read("pictures", parse_text)
            pictures, tag = pictures if has_pictures else RowPictures(), row_geotag(then)
        if not is_as_stored or times.observed_until or self._had_other_orders() or row.has("year"):
            times = self._times.read(then)
        ids.append(_content_id(caption, pictures, times, tag))
        return tuple(filter(None, ids))

    def of_unread(self, source: Row, sheet: SheetPictures) -> tuple[Identity, ...]:
        """For a row that is read by another map today."""
        row = MappedRow(source, self._whole)
        if linked_post(row):
            return ()
        return self.of(row, row_pictures(row, sheet), self._times.read(row), row_geotag(row))

    def _named_post(self, row: MappedRow) -> Identity | None:
        """Any word passed for a shortcode, and a row's number for an observation's."""
        with suppress(CellError):
            if self._was_inaturalist:
                return "inaturalist", str(parse_whole(row.row.cell("id")))
        word = (row.read("shortcode", parse_text) or "").lstrip("'=")
        return ("instagram", word) if SHORTCODE.fullmatch(word) else None

    def _had_other_orders(self) -> bool:
        orders = map(self._is_day_first, self._dates.orders if self._dates.is_known else ())
        return any(order != self._dates.is_day_first for order in orders)

    def _is_day_first(self, column: str) -> bool | None:
        """Each column had its own order."""
        order = self._dates.orders[column]
        return order.is_day_first if order.is_shown else self._dates.default


def _content_id(
    caption: str | None, pictures: RowPictures, times: Times, tag: Geotag | None
) -> Identity | None:
    facts = [fold(caption or "")]
    if pictures.names:
        name = bare_name(pictures.names[0])
        facts.append(stamp[0] if (stamp := DEFAULT_STEM.match(name)) else name)
    elif pictures.links:
        facts.append(pictures.links[0].partition("?")[0])
    else:
        tag = tag or Geotag()
        point = "" if tag.lat is None else f"{tag.lat:.4f} {tag.lon:.4f}"
        minute = f"{times.posted_at:%F %R}" if times.posted_at else ""
        facts += [minute, str(times.observed_on or ""), fold(tag.name or ""), point]
    digest = hashlib.sha256("\n".join(facts).encode()).hexdigest()[:20]
    return ("sheet", digest) if any(facts) else None
