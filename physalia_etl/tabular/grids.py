"""The rows of a CSV file or a workbook, before anything is known of their meaning."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from io import BytesIO, TextIOWrapper
from typing import Any

from bs4.dammit import EncodingDetector, UnicodeDammit

from physalia_etl.errors import UserError
from physalia_etl.tabular.cells import Cell, CellError

MAX_TABLE_BYTES = 200_000_000
MAX_WORKBOOK_XML_BYTES = 500_000_000
MAX_ROWS = 1_048_576
SEPARATORS = ";,\t|"

# What tells the encoding: a megabyte from the first accent on, ending on a whole character.
_SAMPLE = re.compile(rb"[\x80-\xff].{0,1000000}[\x80-\xff]*", re.DOTALL)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

csv.field_size_limit(MAX_TABLE_BYTES)
warnings.filterwarnings("ignore", module=r"openpyxl\.")


class TableError(UserError):
    """A file cannot be read as a table. The message does not name the file."""


@dataclass(frozen=True, slots=True)
class Grid:
    """One reading of a sheet. `rows` starts again at each call; a CellError is a broken row."""

    name: str
    separator: str | None
    rows: Callable[[], Iterator[Sequence[Cell] | CellError]]


def read_grids(data: bytes) -> list[list[Grid]]:
    """For each sheet, the ways to read it: one for a worksheet, one a separator for text."""
    if len(data) > MAX_TABLE_BYTES:
        raise TableError(f"the table has over {MAX_TABLE_BYTES // 10**6} MB; split it")
    if data.startswith(_OLD_OFFICE):
        raise TableError("this is an .xls or a locked workbook; save it as .xlsx with no password")
    if data.startswith(_ZIP):
        return [[Grid(sheet.title, None, partial(_sheet_rows, sheet))] for sheet in _sheets(data)]
    _, encoding = EncodingDetector.strip_byte_order_mark(data[:4])
    if not encoding and (sample := _SAMPLE.search(data)):
        encoding = UnicodeDammit(sample[0], ["utf-8", "windows-1252"]).original_encoding
    return [[Grid("", mark, partial(_text_rows, data, encoding, mark)) for mark in SEPARATORS]]


def _text_rows(
    data: bytes, encoding: str | None, separator: str
) -> Iterator[Sequence[Cell] | CellError]:
    text = TextIOWrapper(BytesIO(data), encoding or "utf-8", "replace", newline="")
    if text.read(1) != "\ufeff":
        text.seek(0)
    lines = (line.replace("\0", "") for line in text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num + 1
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:
            span = f"lines {start} to {reader.line_num}" if reader.line_num > start else "the line"
            yield CellError(f'a quotation mark is left open or stray in {span}; write one as ""')


def _sheets(data: bytes) -> list[Any]:
    from openpyxl import load_workbook

    try:
        size = sum(member.file_size for member in zipfile.ZipFile(BytesIO(data)).infolist())
        if size <= MAX_WORKBOOK_XML_BYTES:
            return list(load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets)
    except Exception as error:  # openpyxl raises whatever its zip and XML parsers do.
        raise TableError(
            "not a whole .xlsx workbook; unpack it if it is an archive, or save it as .xlsx or CSV"
        ) from error
    raise TableError(f"the workbook unpacks to over {MAX_WORKBOOK_XML_BYTES // 10**6} MB; split it")


def _sheet_rows(sheet: Any) -> Iterator[Sequence[Cell]]:
    from openpyxl.utils.escape import unescape

    # The size that a workbook states for a sheet is often wrong.
    sheet.reset_dimensions()
    try:
        for row in sheet.iter_rows(values_only=True):
            yield [
                cell
                if cell is None or isinstance(cell, int | float | date)
                else unescape(str(cell)).replace("\0", "")
                for cell in row
            ]
    except Exception as error:
        raise TableError(
            f"the sheet {sheet.title!r} is damaged; save the workbook again"
        ) from error
