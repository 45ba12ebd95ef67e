"""A table's header and rows, found wherever and however they were saved."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from physalia_etl.errors import UserError
from physalia_etl.tabular.cells import Cell, CellError, fold, is_blank, is_formula_error, parse_text
from physalia_etl.tabular.dates import parse_moment, shows_day_first
from physalia_etl.tabular.grids import MAX_ROWS, MAX_TABLE_BYTES, Grid, TableError, read_grids

HEADER_SEARCH_ROWS = 50
MAX_COLUMNS = 16_384
_MAX_NAME_CHARS = 200

T = TypeVar("T")
_key = lru_cache(maxsize=1024)(fold)


class Table:
    """The rows under a header. Columns are named without regard to case, accents or spaces."""

    def __init__(self, grid: Grid, header_row: int, header: Sequence[str]) -> None:
        self.name = grid.name
        self.header = tuple(header)
        # What 01/02/2024 means where no other date of its column tells. None refuses it.
        self.is_day_first: bool | None = True
        self.separator = grid.separator
        self.encoding = grid.encoding
        self._grid = grid
        self._header_row = header_row
        self._date_orders: dict[str, bool | None] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(header):
            self._places[fold(name)].append(place)

    def has(self, column: str) -> bool:
        return _key(column) in self._places

    def places(self, column: str) -> Sequence[int]:
        return self._places.get(_key(column), ())

    def __iter__(self) -> Iterator["Row"]:
        """Yield each row that holds something. Raises TableError if the rest cannot be read."""
        too_long = TableError(f"the table has over {MAX_ROWS:,} rows; split it")
        # Text is skimmed far faster than its rows are imported.
        if self.separator and list(islice(self._grid.rows(), MAX_ROWS, MAX_ROWS + 1)):
            raise too_long
        rows = islice(enumerate(self._grid.rows(), start=1), self._header_row, None)
        for number, cells in rows:
            if number > MAX_ROWS:
                raise too_long
            if isinstance(cells, CellError):
                yield Row(self, number, (), str(cells))
            elif any(map(parse_text, cells)) and not self._is_header(cells):
                is_too_wide = self.separator and any(map(parse_text, cells[len(self.header) :]))
                fault = "it has more cells than the header; quote the text that holds a separator"
                yield Row(self, number, cells, fault if is_too_wide else None)

    def _is_header(self, cells: Sequence[Cell]) -> bool:
        return len(cells) >= len(self.header) and all(
            parse_text(cell).lstrip("\ufeff") == name
            for cell, name in zip(cells, self.header, strict=False)
        )

    def date_order(self, column: str) -> bool | None:
        """Whether the day comes first in a column, going by its dates that can be read one way."""
        if column not in self._date_orders:
            place = self.places(column)[0]
            cells = (row.cells[place] for row in self if place < len(row.cells))
            votes = Counter(shows_day_first(cell) for cell in cells if not is_blank(cell))
            order = self.is_day_first
            if votes[True] or votes[False]:
                # A slip or two must not turn a whole column month first.
                is_month_first = votes[False] > votes[True] and votes[False] * 4 >= votes.total()
                order = True if votes[True] > votes[False] else False if is_month_first else None
            self._date_orders[column] = order
        return self._date_orders[column]


@dataclass(frozen=True, slots=True)
class Row:
    """One row, numbered as a spreadsheet shows it.

    A column that the table lacks reads as blank. Reading raises CellError, which names the column
    and the value. Every cell of a row with a `fault` raises it.
    """

    table: Table
    number: int
    cells: Sequence[Cell]
    fault: str | None = None

    def cell(self, column: str) -> Cell:
        if self.fault:
            raise CellError(self.fault)
        found: Cell = None
        for place in self.table.places(column):
            if place < len(self.cells) and (cell := self.cells[place]) not in (None, "", found):
                if found is not None:
                    raise CellError(f"two columns are named {column} and differ; rename one")
                found = cell
        return found

    def text(self, column: str) -> str:
        """The cell's text as it stands, even if it is a mark for no value, such as NA."""
        return parse_text(self.cell(column))

    def read(self, column: str, parse: Callable[[Cell], T]) -> T | None:
        """The cell as one of the parsers in `cells` reads it, or None if it is blank."""
        cell = self.cell(column)
        if is_blank(cell):
            return None
        try:
            if is_formula_error(cell):
                raise CellError("a spreadsheet took it for a formula; type it again after a '")
            return parse(cell)
        except ValueError as error:
            name, value = self.table.header[self.table.places(column)[0]], parse_text(cell)
            shown = value if len(value) <= 60 else f"{value[:60]}…"
            raise CellError(f"column {name} holds {shown!r}: {error}") from None

    def moment(self, column: str) -> date | datetime | None:
        """A day, or a time that is aware only if the cell names its zone."""
        return self.read(
            column, lambda cell: parse_moment(cell, lambda: self.table.date_order(column))
        )


def find_tables(data: bytes, columns: Collection[str]) -> list[Table]:
    """The table of each sheet that is not empty. Raises TableError.

    The header is the row, and the separator the one, that gives most of the expected columns.
    """
    expected = {fold(column) for column in columns}
    tables = []
    for grids in read_grids(data):
        candidates = [candidate for grid in grids for candidate in _headers(grid, expected)]
        if candidates:
            tables.append(Table(*max(candidates, key=lambda candidate: candidate[0])[1]))
    return tables


def read_table(path: Path, columns: Collection[str]) -> Table:
    """Open the table of a CSV, TSV or xlsx file that has most of the expected columns.

    Raises UserError if it has none of them.
    """
    try:
        with path.open("rb") as file:
            tables = find_tables(file.read(MAX_TABLE_BYTES + 1), columns)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; check the path") from error
    except TableError as error:
        raise UserError(f"{path}: {error}") from error
    table = max(tables, key=lambda table: sum(map(table.has, columns)), default=None)
    if table is None or not any(map(table.has, columns)):
        raise UserError(f"{path}: no header was found; name the columns {', '.join(columns)}")
    return table


def _headers(
    grid: Grid, expected: set[str]
) -> Iterator[tuple[tuple[int, int], tuple[Grid, int, list[str]]]]:
    for number, cells in enumerate(islice(grid.rows(), HEADER_SEARCH_ROWS), start=1):
        if isinstance(cells, CellError) or len(cells) > MAX_COLUMNS:
            continue
        names = [parse_text(cell)[:_MAX_NAME_CHARS] for cell in cells]
        while names and not names[-1]:
            names.pop()
        if names:
            matches = len(expected.intersection(map(fold, names)))
            yield (matches, len(names) if matches else 0), (grid, number, names)
