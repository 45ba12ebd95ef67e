"""Keeping text as text in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[=+@]|\s*-(?![\d.]*(e[-+]?\d+)?$)|[\t\r]")


def as_text(cell: str | None) -> str | None:
    """Put an apostrophe before what a spreadsheet would run. A negative number stays a number."""
    return f"'{cell}" if cell and _FORMULA.match(cell) else cell
