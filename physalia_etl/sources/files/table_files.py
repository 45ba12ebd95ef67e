"""Reading a CSV file, or each sheet of a workbook."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from physalia_etl.post import LeftOut, Unreadable
from physalia_etl.sources.fields import RecordError
from physalia_etl.sources.personal import without_people
from physalia_etl.sources.registry import Item
from physalia_etl.sources.sheets.own_maps import OwnMaps
from physalia_etl.sources.sheets.pictures import PictureIndex
from physalia_etl.sources.sheets.rows import SheetReader
from physalia_etl.tabular import darwin_core
from physalia_etl.tabular.cells import TableError, fold
from physalia_etl.tabular.grids import MAX_TABLE_BYTES, Grid, read_grids
from physalia_etl.tabular.table import Table, tables_in
from physalia_etl.words.phrases import say

# What `export` writes beside a table to describe its columns.
_EXPORT_NOTES = (".dictionary.csv", ".csvt")


def read_tables(file: BinaryIO, path: Path, maps: OwnMaps, index: PictureIndex) -> Iterator[Item]:
    """Raises RecordError or TableError if the file has no table of posts."""
    if path.name.endswith(_EXPORT_NOTES) or path.name in darwin_core.side_files(path.parent):
        yield LeftOut(str(path), "", say("left_out.side_files"))
        return
    archive = darwin_core.unpacked(path)
    grids = (
        [[Grid("", None, archive.rows)]] if archive else read_grids(file.read(MAX_TABLE_BYTES + 1))
    )
    # Sheets without posts are left out, unless the file has no other: then it is refused.
    left_out, faults, has_rows = [], [], False
    for table in tables_in(grids, maps.expected_names):
        if table.is_hidden:
            yield LeftOut(str(path), _position(table), say("left_out.hidden_sheets"))
            continue
        try:
            yield from _read_table(table, path, maps, index)
            has_rows = True
        except RecordError as error:
            faults.append(error)
            left_out.append(LeftOut(str(path), _position(table), say("left_out.other_sheets")))
        except TableError as error:
            has_rows = True
            yield Unreadable(str(path), _position(table), str(error))
    if not has_rows:
        raise faults[0] if faults else _unknown_format((), maps)
    yield from left_out


def _read_table(table: Table, path: Path, maps: OwnMaps, index: PictureIndex) -> Iterator[Item]:
    column_map, given = maps.choose(table, path)
    if column_map is None:
        raise _unknown_format(table.header, maps)
    reader = SheetReader(table, column_map, index, path)
    rows = reader.read()
    if (first := next(rows, None)) is None:
        raise RecordError(say("table.no_rows"))
    yield first
    yield from rows
    yield replace(reader.columns_read(_position(table)), own_map=given)
    if table.title_rows:
        yield LeftOut(str(path), _position(table), say("left_out.title_rows"), table.title_rows)


def _position(table: Table) -> str:
    return f"sheet {table.name}" if table.name else ""


def _unknown_format(header: tuple[str, ...], maps: OwnMaps) -> RecordError:
    # A first row with no known heading may be someone's name, or the user's cookies.
    is_header = not set(map(fold, maps.expected_names)).isdisjoint(map(fold, header))
    seen = without_people(", ".join(header[:8]))
    start = say("table.first_columns", columns=seen) if is_header and seen.isprintable() else ""
    return RecordError(say("table.unknown_format", start=start, advice=say("file.known_formats")))
