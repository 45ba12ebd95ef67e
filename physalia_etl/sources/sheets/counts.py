"""What a row's columns state of the animals and of stings, and whether the row is a survey."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, tzinfo
from functools import lru_cache, reduce
from operator import add

from physalia_etl.evidence import NO_ANIMALS, Condition, Count, Stings
from physalia_etl.post import Content, SourceFact, is_bare_day
from physalia_etl.sources.sheets import count_headings
from physalia_etl.sources.sheets.column_map import COUNT_FIELDS, Bound, Field, MappedRow
from physalia_etl.tabular.cells import Cell, CellError, parse_text, parse_whole
from physalia_etl.tabular.quantities import MAX_COUNT, QUANTITY, count_of, plain
from physalia_etl.words.phrases import say

# Some were there, and the cell does not say how many.
_SOME = Count(1, None)
_MAX_CELL_CHARS = 200
_NONE = re.compile(
    r"(?:nao|no|n|false|falso|nenhuma?|ninguem|nada|sem|ausentes?|absent|nobody)"
    r"(?: (?:houve|havia|vi|tinha|caravelas?|acidentes?|registros?|ocorrencias?))*"
)
_UNKNOWN = re.compile(
    r"\?+|nao (?:sei|lembro|contei|contad[ao]s?|informad[ao]|se aplica"
    r"|realizad[ao]|houve ronda)\b.*"
    r"|sem (?:dados?|informacao|contagem|ronda)|s/?[di]|n[dic]|talvez|unknown"
    r"|(?:i )?(?:don't know|not sure)"
)
_UNCOUNTED = re.compile(
    r"(?:sim|s|x|yes|y|true|verdadeiro|presentes?|present|(?:muit|vari|algum|pouc|inumer|divers)[ao]s?"
    r"|alguns|incontaveis|um monte|bastante|abundantes?|many|several|some|(?:a )?few|lots)\b.*"
)
_NOUN = re.compile(r"\.?| ?\(.*| (?!(?:[ck]?m|h|metros?|horas?|kg)\b)[a-z][^\d]*")
_OF_THE_NAME = {SourceFact.UNCERTAIN_TAXON, SourceFact.REPORTED}


class CountReader:
    """Reads one table. An observer's log with a count is a table of surveys.

    In any other table people answer in their own words, so an odd cell refuses no row.
    """

    def __init__(self, bound: Bound, zone: tzinfo, *, is_log: bool) -> None:
        self._zone, self._is_log = zone, is_log
        self._parse = _parse_count if is_log else _parse_leniently
        counts, self._stings = _columns(bound, "count"), _columns(bound, "stings")
        wholes = [column for column in counts if not count_headings.is_a_part(column)]
        self._counts = wholes[:1] or counts
        self._conditions = {column: count_headings.condition_in(column) for column in counts}
        self._blaming = set(filter(count_headings.names_physalia, self._stings))
        self._is_idle = bound.keys().isdisjoint(COUNT_FIELDS)
        self.is_row_a_person = is_log and "sting_cause" in bound and not (self._stings or counts)

    def with_counts(self, content: Content, row: MappedRow) -> Content:
        if self._is_idle:
            return content
        counts = {column: _read(row, column, self._parse) for column in self._conditions}
        animals = _sum([counts[column] for column in self._counts])
        content = replace(
            content,
            animals=None if animals is _SOME else self._with_upper_end(animals, row),
            condition=self._condition(counts, row) if animals != NO_ANIMALS else None,
            stings=self._stings_of(row),
        )
        if self._is_log and self._counts:
            return self._as_survey(content, animals)
        if self._is_log and content.stings and content.stings.number:
            # In a table of stings, a species is their cause and not a sighting.
            return replace(content, facts=content.facts - _OF_THE_NAME)
        return content

    def _as_survey(self, content: Content, animals: Count | None) -> Content:
        """An empty cell is no zero. A survey's date is its day, whatever its remarks mention."""
        facts = {SourceFact.SURVEY}
        if animals:
            facts.add(SourceFact.ABSENT if animals == NO_ANIMALS else SourceFact.PRESENT)
        day = content.observed_on
        if not day and (moment := content.posted_at):
            day = (moment if is_bare_day(moment) else moment.astimezone(self._zone)).date()
        return replace(content, facts=content.facts | facts, observed_on=day)

    def _with_upper_end(self, animals: Count | None, row: MappedRow) -> Count | None:
        if not (animals and animals.least and row.has("count_max")):
            return animals
        end = row.read("count_max", self._parse)
        if end and end.most is not None and end.most < animals.least:
            raise CellError(say("cell.count_order"))
        return Count(animals.least, end.most if end else None)

    def _condition(self, counts: dict[str, Count | None], row: MappedRow) -> Condition | None:
        if stated := row.read("condition", lambda cell: count_headings.condition_in(str(cell))):
            return stated
        found = {self._conditions[column] for column, one in counts.items() if one and one.least}
        found -= {None}
        return found.pop() if len(found) == 1 else None

    def _stings_of(self, row: MappedRow) -> Stings | None:
        if not (self._stings or row.has("sting_cause")):
            return None
        cause = (
            row.text("sting_cause") or ("" if self._counts else row.text("scientific_name")) or ""
        )
        is_blamed = count_headings.names_physalia(cause)
        if row.text("sting_cause") and not count_headings.may_be_a_sting(cause):
            return None
        if not self._stings:
            # One row for each person.
            return (
                Stings(1, is_blamed)
                if is_blamed or count_headings.names_a_jellyfish(cause)
                else None
            )
        counts = {column: _read(row, column, self._parse) for column in self._stings}
        numbers = {column: count.least for column, count in counts.items() if count}
        if not numbers:
            return None
        # A column for the man-of-war's stings is often a part of another for all of them.
        own = sum(number for column, number in numbers.items() if column in self._blaming)
        others = [number for column, number in numbers.items() if column not in self._blaming]
        jellyfish = sum(numbers[one] for one in numbers if count_headings.names_a_jellyfish(one))
        number = max(own + jellyfish, *others, 0)
        return Stings(number, number > 0 and (is_blamed or own == number))


def _columns(bound: Bound, field: Field) -> list[str]:
    return [column for run in bound.get(field, ()) for column in run]


def _read(row: MappedRow, column: str, parse: Callable[[Cell], Count | None]) -> Count | None:
    try:
        return row.row.read(column, parse)
    except CellError as error:
        row.faults.append(str(error))
        return None


def _sum(counts: Sequence[Count | None]) -> Count | None:
    """Zeros in some columns say nothing of one that is empty."""
    filled = [count for count in counts if count and count != NO_ANIMALS]
    if filled:
        return reduce(add, filled)
    return NO_ANIMALS if counts and all(counts) else None


def _parse_leniently(cell: Cell) -> Count | None:
    with suppress(CellError):
        return _parse_count(cell)
    return None


@lru_cache(maxsize=1024)
def _parse_count(cell: Cell) -> Count | None:
    if isinstance(cell, date):
        raise CellError(say("cell.count_as_date"))
    text = plain(parse_text(cell)[:_MAX_CELL_CHARS]).removeprefix("de ")
    with suppress(CellError):
        if 0 <= (number := parse_whole(cell)) <= MAX_COUNT:
            return Count(number, number)
    if _UNKNOWN.fullmatch(text):
        return None
    if _NONE.fullmatch(text.rstrip(".!")):
        return NO_ANIMALS
    match = QUANTITY.match(re.sub(r"^(?:sim|yes|so|apenas|only)\W+", "", text))
    if match and _NOUN.fullmatch(match.string, match.end()) and (count := count_of(match)):
        return count if text != "um monte" else _SOME
    if _UNCOUNTED.fullmatch(text):
        return _SOME
    raise CellError(say("cell.count", limit=MAX_COUNT))
