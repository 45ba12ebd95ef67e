"""The phrases of the TOML files here, and the language that this process speaks.

A message is a key and its values: `say("cell.too_long", limit=300)`. A page has a language for each
reader, so it uses `catalogue.Words` instead.
"""

import errno
import os
import re
import tomllib
from enum import StrEnum
from pathlib import Path

PHRASES: dict[str, list[str]] = {
    f"{section}.{key}": pair
    for file in sorted(Path(__file__).parent.glob("*.toml"))
    for section, pairs in tomllib.loads(file.read_text("utf-8")).items()
    for key, pair in pairs.items()
}

_POSITION = re.compile(
    r"(?:sheet (?P<sheet>.+?)(?:, |$))?(?:(?:row (?P<row>\d+))|line (?P<line>.+))?"
)


class Language(StrEnum):
    PT = "pt"
    EN = "en"


_language = Language.EN


def set_language(setting: str | None) -> None:
    """Without a setting, the locale decides. A process that never calls this speaks English."""
    global _language
    names = (setting, *map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(filter(None, names), "")
    _language = Language.PT if name.lower().startswith("pt") else Language.EN


def current_language() -> Language:
    return _language


def say(key: str, /, **values: object) -> str:
    return phrase_in(_language, key, **values)


def phrase_in(language: Language, key: str, /, **values: object) -> str:
    """The phrase with its values. In "one|many", the value `n` chooses.

    A whole number gets marks between its thousands, so give a year or a row's number as text.
    An `OSError` is put into words.
    """
    portuguese, english = PHRASES[key]
    forms = (portuguese if language == Language.PT else english).split("|")
    shown = {name: _shown(value, language) for name, value in values.items()}
    return forms[0 if values.get("n") == 1 else -1].format(**shown)


def _shown(value: object, language: Language) -> object:
    if isinstance(value, OSError):
        key = f"system.{errno.errorcode.get(value.errno or 0)}"
        return phrase_in(language, key) if key in PHRASES else value.strerror or value
    return grouped(value, language) if isinstance(value, int) else value


def grouped(number: int, language: Language) -> str:
    return f"{number:,}".replace(",", "." if language == Language.PT else ",")


def say_position(position: str) -> str:
    """A position, as "sheet 2024, row 7", is a key in the database, so it has one stored form."""
    if not (found := _POSITION.fullmatch(position)):
        return position
    parts = found.groupdict().items()
    return ", ".join(say(f"position.{part}", name=name) for part, name in parts if name)
