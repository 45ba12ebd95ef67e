"""The user's own column maps: the one given for this import, and those given before."""

from collections.abc import Callable, Sequence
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
    def __init__(
        self, path: Path | None, earlier: Sequence[GivenMap], key_of: Callable[[Path], str]
    ) -> None:
        """Raises UserError if the map at `path` is wrong. `key_of` names a table's file."""
        self._key_of = key_of
        self._toml = ""
        self._given: ColumnMap | None = None
        if path:
            self._toml, self._given = load_map(path)
        self._earlier = {one: parse_map(one.toml) for one in earlier}

    @property
    def expected_names(self) -> list[str]:
        """The headings by which a table's header is found."""
        return expected_names(filter(None, (self._given, *self._earlier.values())))

    def choose(self, table: Table, file: Path) -> tuple[ColumnMap | None, GivenMap | None]:
        """The table's map, and what to remember if it is the user's. Raises TableError."""
        headings, key = frozenset(filter(None, map(fold, table.header))), self._key_of(file)
        if self._given and choose_map(table, self._given) is self._given:
            return self._given, GivenMap(headings, self._toml, key, datetime.now(UTC))
        # Under a map, others' records would pass for the user's own.
        earlier = () if any(map(table.has, DOWNLOAD_HEADINGS)) else self._earlier
        for one in sorted(
            earlier, key=lambda one: (one.given_for == key, one.given_at), reverse=True
        ):
            own = self._earlier[one]
            is_alike = 2 * len(headings & one.headings) > len(headings | one.headings)
            is_fit = is_alike and 2 * len(missing_columns(table, own)) < len(own.columns)
            if is_fit and (found := with_added_columns(table, own, one.headings)):
                return found.model_copy(update={"expects": list(own.columns)}), one
        return choose_map(table, None), None
