"""The user's own column maps: the one given for this import, and those given before."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from physalia_etl.post import GivenMap
from physalia_etl.sources.sheets.column_map import (
    ColumnMap,
    choose_map,
    expected_names,
    load_map,
    missing_columns,
    parse_map,
    with_added_columns,
)
from physalia_etl.sources.sheets.darwin_core import DOWNLOAD_HEADINGS
from physalia_etl.tabular.cells import fold
from physalia_etl.tabular.table import Table


class OwnMaps:
    def __init__(self, path: Path | None = None, earlier: Sequence[GivenMap] = ()) -> None:
        """Raises UserError if the map at `path` is wrong."""
        self._toml = ""
        self._given: ColumnMap | None = None
        if path:
            self._toml, self._given = load_map(path)
        self._earlier = {one: parse_map(one.toml) for one in earlier}

    @property
    def expected_names(self) -> list[str]:
        """The headings by which a table's header is found."""
        return expected_names(filter(None, (self._given, *self._earlier.values())))

    def choose(self, table: Table) -> tuple[ColumnMap | None, GivenMap | None]:
        """The table's map, and what to remember if it is the user's. Raises TableError."""
        headings = frozenset(filter(None, map(fold, table.header)))
        if self._given and choose_map(table, self._given) is self._given:
            return self._given, GivenMap(headings, self._toml, datetime.now(UTC))
        # Under a map, others' records would pass for the user's own.
        earlier = () if any(map(table.has, DOWNLOAD_HEADINGS)) else self._earlier
        for one in sorted(earlier, key=lambda one: one.given_at, reverse=True):
            own = self._earlier[one]
            is_alike = 2 * len(headings & one.headings) > len(headings | one.headings)
            is_fit = is_alike and not missing_columns(table, own)
            if is_fit and (found := with_added_columns(table, own, one.headings)):
                return found, one
        return choose_map(table, None), None
