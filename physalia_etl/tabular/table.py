"""A table's header and rows, found wherever and however they were saved."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from physalia_etl.errors import UserError
from physalia_etl.tabular.cells import (
    UNCALCULATED,
    Cell,
    CellError,
    TableError,
    fold,
    is_blank,
    is_formula_error,
    parse_text,
)
from physalia_etl.tabular.dates import DateOrder
from physalia_etl.tabular.grids import MAX_ROWS, MAX_TABLE_BYTES, Grid, read_grids
from physalia_etl.words.phrases import say

HEADER_SEARCH_ROWS = 50
MAX_COLUMNS = 16_384
_MAX_NAME_CHARS = 200

T = TypeVar("T")
_key = lru_cache(maxsize=1024)(fold)


class Table:
    """The rows under a header. Columns are named without regard to case, accents or spaces."""

    def __init__(self, grid: Grid, header: "_Header") -> None:
        self.name = grid.name
        self.header = tuple(header.names)
        self.title_rows = header.title_rows
        self.separator = grid.separator
        self.is_hidden = grid.is_hidden
        self._grid = grid
        self._header_row = header.last_row
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(self.header):
            self._places[fold(name)].append(place)

    def has(self, column: str) -> bool:
        return _key(column) in self._places

    def places(self, column: str) -> Sequence[int]:
        return self._places.get(_key(column), ())

    def __iter__(self) -> Iterator["Row"]:
        """Yield each row that holds something. Raises TableError if the rest cannot be read."""
        too_long = TableError(say("table.many_rows", limit=MAX_ROWS))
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
                fault = say("table.extra_cells")
                yield Row(self, number, cells, fault if is_too_wide else None)

    def _is_header(self, cells: Sequence[Cell]) -> bool:
        return len(cells) >= len(self.header) and all(
            parse_text(cell).lstrip("\ufeff") == name
            for cell, name in zip(cells, self.header, strict=False)
        )


class DateColumns:
    """The columns of a table that hold dates. They have one order of day and month."""

    def __init__(self, table: Table, columns: Collection[str], default: bool | None) -> None:
        self._table = table
        self._columns = columns
        self.default = default

    @cached_property
    def orders(self) -> dict[str, DateOrder]:
        places = {column: self._table.places(column)[0] for column in self._columns}
        orders = {column: DateOrder() for column in places}
        for row in self._table:
            for column, place in places.items():
                if place < len(row.cells) and not is_blank(cell := row.cells[place]):
                    orders[column].add(cell)
        return orders

    @property
    def is_known(self) -> bool:
        """Whether any date has needed the order so far."""
        return "orders" in vars(self)

    @cached_property
    def is_day_first(self) -> bool | None:
        """What 01/02/2024 means. None if nothing tells, or if the columns disagree."""
        shown = [order for order in self.orders.values() if order.is_shown]
        verdicts = {order.is_day_first for order in shown} or {self.default}
        return verdicts.pop() if len(verdicts) == 1 else None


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
                    raise CellError(say("table.same_heading", column=column))
                found = cell
        return found

    def text(self, column: str) -> str:
        """The cell's text as it stands, even if it stands for no value, as NA does."""
        return parse_text(self.cell(column))

    def read(self, column: str, parse: Callable[[Cell], T]) -> T | None:
        """The cell as one of the parsers in `cells` reads it, or None if it is blank."""
        cell = self.cell(column)
        if is_blank(cell):
            return None
        try:
            if cell == UNCALCULATED:
                raise CellError(say("cell.uncalculated"))
            if is_formula_error(cell):
                raise CellError(say("cell.formula"))
            return parse(cell)
        except ValueError as error:
            name, value = self.table.header[self.table.places(column)[0]], parse_text(cell)
            shown = value if len(value) <= 60 else f"{value[:60]}…"
            kind = type(error) if isinstance(error, CellError) else CellError
            raise kind(say("cell.in_column", column=name, value=shown, error=error)) from None


def find_tables(data: bytes, columns: Collection[str]) -> list[Table]:
    """The table of each sheet that is not empty. Raises TableError.

    The header is the row, and the separator the one, that gives most of the expected columns.
    """
    return tables_in(read_grids(data), columns)


def tables_in(sheets: Sequence[Sequence[Grid]], columns: Collection[str]) -> list[Table]:
    """As `find_tables`, given the ways to read each sheet."""
    expected = {fold(column) for column in columns}
    tables = []
    for grids in sheets:
        found = [(grid, header) for grid in grids for header in _headers(grid, expected)]
        if found:
            grid, header = max(found, key=lambda pair: pair[1].score)
            if len(header.names) > MAX_COLUMNS:
                raise TableError(say("table.many_columns", limit=MAX_COLUMNS))
            tables.append(Table(grid, header))
    return tables


def read_table(path: Path, columns: Collection[str]) -> Table:
    """Open the table of a CSV file or a workbook that has most of the expected columns.

    Raises UserError if it has none of them.
    """
    try:
        with path.open("rb") as file:
            tables = find_tables(file.read(MAX_TABLE_BYTES + 1), columns)
    except OSError as error:
        raise UserError(say("table.path", path=path, error=error)) from error
    except TableError as error:
        raise UserError(f"{path}: {error}") from error
    tables = [table for table in tables if not table.is_hidden]
    table = max(tables, key=lambda table: sum(map(table.has, columns)), default=None)
    if table is None or not any(map(table.has, columns)):
        raise UserError(say("table.no_header", path=path, columns=", ".join(columns)))
    return table


class _Header(NamedTuple):
    score: tuple[int, int, bool]
    names: list[str]
    last_row: int
    title_rows: int


def _headers(grid: Grid, expected: set[str]) -> Iterator[_Header]:
    """Each of the first rows as a header: alone, and as the second row of one."""
    upper: list[str] = []
    filled = 0
    for number, cells in enumerate(islice(grid.rows(), HEADER_SEARCH_ROWS), start=1):
        cells = () if isinstance(cells, CellError) else cells[: MAX_COLUMNS + 1]
        names = [parse_text(cell)[:_MAX_NAME_CHARS] for cell in cells]
        while names and not names[-1]:
            names.pop()
        if names:
            known = expected.intersection(map(_key, names))
            is_table = known or len(names) > MAX_COLUMNS
            yield _Header((len(known), len(names) if is_table else 0, True), names, number, filled)
        if names and upper and known:
            pairs = list(zip_longest(upper, names, fillvalue=""))
            joined = [_joined(above, below, expected) for above, below in pairs]
            # A heading that is merged down shows that the header goes on.
            goes_on = any(above == below and _key(above) in known for above, below in pairs)
            matches = len(expected.intersection(map(_key, joined))) + goes_on
            yield _Header((matches, len(joined), False), joined, number, filled - 1)
        upper, filled = names, filled + bool(names)


def _joined(above: str, below: str, expected: set[str]) -> str:
    both = f"{above} {below}".strip()
    is_enough = above == below or (_key(below) in expected and _key(both) not in expected)
    return below if is_enough else both
