"""Which column of a table holds which part of a post. The maps themselves are TOML files."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal, TypeVar, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from physalia_etl.errors import UserError
from physalia_etl.sources.fields import MAX_NAME_CHARS, MAX_PICTURES
from physalia_etl.sources.registry import FORM
from physalia_etl.sources.sheets import count_headings, forms
from physalia_etl.sources.sheets.person_headings import names_a_person
from physalia_etl.tabular.cells import Cell, CellError, TableError, fold, parse_text, parse_whole
from physalia_etl.tabular.table import HEADER_SEARCH_ROWS, Row, Table
from physalia_etl.words.phrases import PHRASES, say
from physalia_etl.zone import BRASILIA

T = TypeVar("T")

Field = Literal[
    "shortcode", "inaturalist_id", "posted_at", "observed_on", "revised_at", "caption", "pictures",
    "author_id", "author_handle", "author_name", "is_private", "is_advertisement", "licence",
    "day", "month", "year", "is_partial",
    "latitude", "longitude", "point", "accuracy_m", "public_accuracy_m", "is_obscured",
    "geoprivacy", "location_name", "location_city", "location_state", "location_country",
    "location_id", "utm_zone", "utm_easting", "utm_northing",
    "place_name", "place_city", "place_state", "place_country",
    "label", "animal", "animal_unless_inland", "reason", "media_class",
    "scientific_name", "quality_grade", "is_captive",
    "observed_until", "is_present", "is_absent", "basis_of_record", "credit", "qualifier",
    "verification", "record_id", "gbif_id", "obis_id",
    "count", "count_max", "condition", "stings", "sting_cause",
]  # fmt: skip
# For each field, the columns that a table has: its choices, each one column or a numbered run.
Bound = dict[Field, list[list[str]]]
COUNT_FIELDS: tuple[Field, ...] = ("count", "count_max", "condition", "stings", "sting_cause")
_PLACES = frozenset({"latitude", "point", "utm_zone", "location_name", "location_city"})
_DAYS = frozenset({"posted_at", "observed_on", "year"})
_Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class ColumnMap(BaseModel):
    """A field may list several columns, best first. A `*` in a name stands for 0, 1, 2…

    A built-in map that is `recognised_by` nothing holds a language's everyday headings.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    title: str = "own"
    columns: dict[Field, _Names] = {}
    recognised_by: list[list[str]] = []
    # Headings that anyone's table may have count only if the first of them holds such ids.
    recognised_with_ids: list[list[str]] = []
    id_pattern: re.Pattern[str] | None = None
    timezone: ZoneInfo = BRASILIA
    day_first: bool | Literal["unknown"] = True
    place_is_geocoded: bool = False
    needs_id: bool = False
    # A table without a field that it needs is refused. One without an expected field is warned of.
    needs: list[Field] = []
    expects: list[Field] = []
    # Headings of this format that must not be taken for everyday ones.
    unused: list[str] = []

    @property
    def names(self) -> list[str]:
        return [name.replace("*", "0") for names in self.columns.values() for name in names]

    def is_day_first(self, table: Table) -> bool | None:
        """What 01/02/2024 means where no date of the table tells. None refuses it."""
        if self.day_first == "unknown":
            return True if table.separator == ";" else None
        return self.day_first

    @property
    def shown_title(self) -> str:
        """A built-in map's title is a key of the catalogue, and a user's is their own words."""
        return say(key) if (key := f"format.{self.title}") in PHRASES else self.title

    def lacking(self, fields: Iterable[Field], bound: Bound) -> list[str]:
        """The usual headings of those of these fields that a table has no column for."""
        return [self.columns.get(field, [field])[0] for field in fields if field not in bound]

    def recognises(self, table: Table) -> bool:
        if any(all(map(table.has, names)) for names in self.recognised_by):
            return True
        columns = [names[0] for names in self.recognised_with_ids if all(map(table.has, names))]
        places = [table.places(column)[0] for column in columns]
        rows = islice(table, HEADER_SEARCH_ROWS if places else 0)
        ids = (parse_text(row.cells[at]) for row in rows for at in places if at < len(row.cells))
        return self.id_pattern is not None and any(map(self.id_pattern.search, ids))


def load_map(path: Path) -> tuple[str, ColumnMap]:
    """A user's own map, as text and as read. Raises UserError."""
    try:
        column_map = parse_map(text := path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(say("column_map.path", path=path, error=error)) from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(step) for step in fault["loc"] if step != "[key]")
        if "[key]" in fault["loc"]:
            advice = say("column_map.fields", fields=", ".join(get_args(Field)))
        elif fault["type"] == "extra_forbidden":
            advice = say("column_map.unknown")
        else:
            advice = say("column_map.timezone" if where == "timezone" else "column_map.value")
        raise UserError(f"{path}: {where}: {advice}") from None
    except ValueError as error:
        raise UserError(say("column_map.not_toml", path=path, error=error)) from None
    if not column_map.columns:
        raise UserError(say("column_map.empty", path=path))
    return text, column_map


def parse_map(text: str, name: str = "sheet") -> ColumnMap:
    return ColumnMap.model_validate({"name": name, **tomllib.loads(text)})


@cache
def _known_maps() -> list[ColumnMap]:
    maps = sorted(files(__package__).joinpath("columns").iterdir(), key=lambda file: file.name)
    return [parse_map(file.read_text("utf-8"), file.name.removesuffix(".toml")) for file in maps]


def expected_names(own: Iterable[ColumnMap]) -> list[str]:
    names = [name for known in (*_known_maps(), *own) for name in known.names]
    return [*names, *forms.PORTUGUESE_STAMPS, *forms.ENGLISH_STAMPS]


def choose_map(table: Table, own: ColumnMap | None) -> ColumnMap | None:
    """The user's own map, or a format's with everyday headings, or those alone.

    Raises TableError if the table is of a known format, but lacks a column that it needs.
    """
    known = _fitting_map(table, own) or _form_map(table)
    if known is None:
        return everyday_map(table)
    if known is own:
        return own
    known = _completed(table, known, _everyday_maps(table))
    if lacking := known.lacking(known.needs, bind(table, known)):
        raise TableError(
            say("sheet.lacks_columns", title=known.shown_title, columns=", ".join(lacking))
        )
    return known


def _form_map(table: Table) -> ColumnMap | None:
    """A form on any other subject may ask for a town too."""
    if not forms.is_form(table.header):
        return None
    headings = [one for one in table.header if one and not names_a_person(one)]
    # "Onde estavam?" asks for the sand or the water, and not for the beach.
    on_counts = count_headings.columns_of(headings).get("condition", ())
    columns = forms.columns_of([one for one in headings if one not in on_counts])
    has_place = not _PLACES.isdisjoint(columns)
    is_of_a_sighting = forms.speaks_of_a_sighting(table.header) or columns.keys() & {
        *("observed_on", "pictures", "shortcode")
    }
    if not (has_place and is_of_a_sighting):
        return None
    is_portuguese = not any(map(table.has, (*forms.ENGLISH_STAMPS, forms.PLAIN_STAMP)))
    return ColumnMap.model_validate(
        {"name": FORM.name, "title": "form", "columns": columns}
        | {"day_first": is_portuguese or "unknown"}
    )


def _everyday_maps(table: Table) -> list[ColumnMap]:
    return [known for known in _by_fit(table) if not known.recognised_by]


def everyday_map(table: Table) -> ColumnMap | None:
    """The map of a table's everyday headings, if they show it to be of posts or sightings."""
    everyday = _everyday_maps(table)
    # 01/02/2024 is read as the language of its own heading has it.
    everyday.sort(key=lambda known: not bind(table, known).keys() & {"posted_at", "observed_on"})
    plain = _completed(table, everyday[0], everyday)
    fields = bind(table, plain).keys()
    # A day and a place alone may be of anything, such as the water's temperature.
    is_counted = fields & {"count", "stings", "sting_cause"} and fields & _DAYS
    is_sighting = (is_counted or fields & {"label", "scientific_name"}) and fields & _PLACES
    is_post = len(fields) > 1 and fields & {"shortcode", "caption", "pictures"}
    return plain if is_post or is_sighting else None


def _fitting_map(table: Table, own: ColumnMap | None) -> ColumnMap | None:
    """The user's own or a format's. Raises TableError if the user's fits the table only in part."""
    if own:
        if not (missing := missing_columns(table, own)):
            return own
        if len(missing) * 2 <= len(own.columns):
            raise TableError(say("column_map.lacks_columns", columns=", ".join(missing)))
    return next((known for known in _by_fit(table) if known.recognises(table)), None)


def missing_columns(table: Table, own: ColumnMap) -> list[str]:
    return [
        names[0] or '""'
        for names in own.columns.values()
        if names and not any(table.has(name.replace("*", "0")) for name in names)
    ]


def with_added_columns(table: Table, own: ColumnMap, headings: Collection[str]) -> ColumnMap | None:
    """The map of a table with these folded headings, for one that may have more.

    The others are read as everyday headings. None if they show it to be of a known format.
    """
    if not (added := {fold(name) for name in table.header if name} - set(headings)):
        return own
    signs = (names for known in _known_maps() for names in known.recognised_by)
    if any(all(map(table.has, names)) and added & set(map(fold, names)) for names in signs):
        return None
    own = own.model_copy(update={"unused": list(headings)})
    return _completed(table, own, _everyday_maps(table))


def _by_fit(table: Table) -> list[ColumnMap]:
    return sorted(_known_maps(), key=lambda known: -len(set(filter(table.has, known.names))))


def _completed(table: Table, base: ColumnMap, everyday: Sequence[ColumnMap]) -> ColumnMap:
    """Give each field that a map finds no column for its everyday headings."""
    found, taken = bind(table, base), set(map(fold, (*base.names, *base.unused)))
    columns = dict(base.columns)
    for known in everyday:
        for field in known.columns.keys() - found.keys():
            spare = [name for name in known.columns[field] if fold(name) not in taken]
            columns[field] = list(dict.fromkeys([*columns.get(field, ()), *spare]))
    return _with_counts(table, base.model_copy(update={"columns": columns}))


def _with_counts(table: Table, column_map: ColumnMap) -> ColumnMap:
    """Find counts and stings among the columns that nothing else reads."""
    unused = set(map(fold, column_map.unused))
    free = [name for name in unread_columns(table, column_map) if fold(name) not in unused]
    bound = bind(table, column_map)
    found = {
        key: names for key, names in count_headings.columns_of(free).items() if key not in bound
    }
    return column_map.model_copy(update={"columns": {**column_map.columns, **found}})


def bind(table: Table, column_map: ColumnMap) -> Bound:
    bound: Bound = {}
    for field, names in column_map.columns.items():
        for name in names:
            numbers = range(MAX_PICTURES if "*" in name else 1)
            run = [column for n in numbers if table.has(column := name.replace("*", str(n)))]
            if run:
                bound.setdefault(field, []).append(run)
    return bound


def unread_columns(table: Table, column_map: ColumnMap) -> list[str]:
    read = {fold(name) for runs in bind(table, column_map).values() for run in runs for name in run}
    return [name for name in table.header if name and fold(name) not in read]


class FutureDateError(CellError):
    """The date is after today, perhaps only because the computer's clock is behind."""


class MappedRow:
    """A row read by field. A bad cell reads as blank and is noted, so that all can be named."""

    def __init__(self, row: Row, bound: Bound) -> None:
        self.row = row
        self.faults: list[str] = []
        self.has_future_date = False
        # What each column that was read holds.
        self.values: dict[str, object] = {}
        self._bound = bound

    def has(self, field: Field) -> bool:
        return field in self._bound

    def choices(self, field: Field) -> Sequence[Sequence[str]]:
        return self._bound.get(field, ())

    def columns(self, field: Field) -> Iterable[str]:
        return (column for run in self.choices(field) for column in run)

    def first(self, field: Field, read: Callable[[str], T | None]) -> T | None:
        """The value in the first of a field's columns that gives one."""
        if field not in self._bound:
            return None
        faults = []
        for column in self.columns(field):
            try:
                if (value := read(column)) is not None:
                    return value
            except CellError as error:
                faults.append(str(error))
                self.has_future_date |= isinstance(error, FutureDateError)
        self.faults += faults
        return None

    def cell(self, column: str, parse: Callable[[Cell], T | None]) -> T | None:
        """Raises CellError."""
        self.values[column] = value = self.row.read(column, parse)
        return value

    def read(self, field: Field, parse: Callable[[Cell], T | None]) -> T | None:
        if field not in self._bound:
            return None
        return self.first(field, lambda column: self.cell(column, parse))

    def exact_id(self, field: Field) -> str | None:
        """An id that a spreadsheet has rounded would join strangers, so it is left out."""
        try:
            return str(parse_whole(text)) if (text := self.text(field)) else None
        except CellError:
            return None

    def text(self, field: Field) -> str | None:
        return self.read(field, short_text)


def short_text(cell: Cell) -> str:
    if len(text := parse_text(cell)) > MAX_NAME_CHARS:
        raise CellError(say("cell.too_long", limit=MAX_NAME_CHARS))
    return " ".join(text.split())
