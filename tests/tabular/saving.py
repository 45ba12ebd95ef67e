"""Saving rows as spreadsheets do."""

import csv

from openpyxl import Workbook


def save_csv(path, rows, separator=";", encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, **dialect).writerows(rows)
    return path


def save_xlsx(path, **sheets):
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
