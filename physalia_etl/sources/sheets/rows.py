"""Reading a table of posts: one post or one refusal for each row."""

import logging
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import fields, replace
from pathlib import Path

from physalia_etl.evidence import Answer, Question
from physalia_etl.post import (
    ColumnsRead,
    Content,
    Identity,
    LeftOut,
    Post,
    SourceFact,
    TableRow,
    Unreadable,
)
from physalia_etl.sources.fields import RecordError, caption_of
from physalia_etl.sources.inaturalist.export_rows import as_observation
from physalia_etl.sources.instagram.comments import comments_in_row, with_author_comments
from physalia_etl.sources.instagram.instaloader_folder import DEFAULT_STEM
from physalia_etl.sources.instagram.records import known_author
from physalia_etl.sources.personal import without_handles, without_people
from physalia_etl.sources.registry import DARWIN_CORE, FORM, INATURALIST, INSTAGRAM, SHEET
from physalia_etl.sources.sheets import count_headings, darwin_core, links
from physalia_etl.sources.sheets.column_map import (
    ColumnMap,
    Field,
    MappedRow,
    bind,
    everyday_map,
    short_text,
    unread_columns,
)
from physalia_etl.sources.sheets.counts import CountReader
from physalia_etl.sources.sheets.former_ids import FormerIds
from physalia_etl.sources.sheets.labels import (
    is_in_doubt,
    label_answers,
    parse_presence,
    place_answer,
)
from physalia_etl.sources.sheets.locations import row_geotag
from physalia_etl.sources.sheets.people import PersonColumns
from physalia_etl.sources.sheets.person_headings import names_a_person
from physalia_etl.sources.sheets.pictures import (
    PictureIndex,
    RowPictures,
    SheetPictures,
    pictures_by_time,
    row_pictures,
)
from physalia_etl.sources.sheets.row_cells import RowCells
from physalia_etl.sources.sheets.times import TimeReader, Times, date_columns
from physalia_etl.tabular.cells import Cell, CellError, parse_flag, parse_text
from physalia_etl.tabular.table import Row, Table
from physalia_etl.taxon import Taxon, read_taxon
from physalia_etl.words.phrases import say

_TOTALS = frozenset({"total", "totals", "totais", "total geral", "grand total", "soma"})
_FLAGS: dict[Field, SourceFact] = {
    "is_private": SourceFact.PRIVATE,
    "is_advertisement": SourceFact.ADVERTISEMENT,
    "is_captive": SourceFact.CAPTIVE,
    "is_absent": SourceFact.ABSENT,
}


log = logging.getLogger(__name__)


class SheetReader:
    """Reads one table. Its pictures are looked up in `index`."""

    def __init__(
        self, table: Table, column_map: ColumnMap, index: PictureIndex, path: Path
    ) -> None:
        self._table = table
        self._map = column_map
        self._has_comments = table.has("latestComments/0/text")
        self._file = str(path)
        self._pictures = SheetPictures(index, path.parent, self._picture_cells)
        self._bound = bound = bind(table, column_map)
        self._missing_pictures: list[str] = []
        self._repeats: Counter[Hashable] = Counter()
        self._source = next(
            (one for one in (FORM, DARWIN_CORE) if one.name == column_map.name), SHEET
        )
        dates = date_columns(table, column_map)
        self._times = TimeReader(column_map, lambda column: dates.is_day_first)
        self._people = PersonColumns(table, column_map, bound)
        self._cells = RowCells(table, bound, column_map.timezone, lambda: dates.is_day_first)
        self._counts = CountReader(bound, column_map.timezone, is_log=self._is_a_log())
        self._former_ids = FormerIds(table, column_map, dates)
        # 0.2.0 read a table by its everyday headings, unless it was given a map.
        plain = everyday_map(table) if column_map.name == self._source.name else None
        self._ids_as_a_sheet = plain and FormerIds(table, plain, date_columns(table, plain))

    def _is_a_log(self) -> bool:
        """Whether it is an observer's own table, and not a list of posts, records or responses."""
        has_posts = self._map.recognised_by or self._bound.keys() & {"shortcode", "inaturalist_id"}
        return self._source is SHEET and not (
            has_posts or count_headings.lists_posts(self._table.header)
        )

    def columns_read(self, position: str) -> ColumnsRead:
        header, places = self._table.header, self._table.places
        columns: dict[str, list[str]] = {
            field: [header[places(column)[0]] for run in runs for column in run]
            for field, runs in self._bound.items()
        }
        unread = unread_columns(self._table, self._map)
        if people := list(filter(names_a_person, unread)):
            columns[say("sheet.people")] = people
        unused = [heading for heading in unread if heading not in people]
        return ColumnsRead(self._file, position, self._map.shown_title, columns, unused)

    def read(self) -> Iterator[Post | Unreadable | LeftOut]:
        """A row that names no post has no id yet: the import finds it from the row's cells.

        Raises TableError if the rest of the table cannot be read.
        """
        self._warn_of_columns()
        sheet = f"sheet {self._table.name}, " if self._table.name else ""
        others = 0
        for row in self._table:
            position = f"{sheet}row {row.number}"
            if row.fault:
                yield Unreadable(self._file, position, row.fault)
            elif self._source is DARWIN_CORE and darwin_core.is_of_another_taxon(row, self._bound):
                others += 1
            else:
                yield self._read(row, position)
        if others:
            yield LeftOut(self._file, sheet.rstrip(", "), say("left_out.other_taxa"), others)
        if self._missing_pictures:
            names = self._missing_pictures
            log.warning(say("sheet.missing_pictures", file=self._file, n=len(names), name=names[0]))

    def _picture_cells(self) -> Iterator[Cell]:
        columns = (column for run in self._bound["pictures"] for column in run)
        places = [place for column in columns for place in self._table.places(column)]
        return (row.cells[at] for row in self._table for at in places if at < len(row.cells))

    def _warn_of_columns(self) -> None:
        unread = [one for one in unread_columns(self._table, self._map) if not names_a_person(one)]
        if unread and not self._map.recognised_by:
            log.warning(say("sheet.unused_columns", file=self._file, columns=", ".join(unread)))
        if lacking := self._map.lacking(self._map.expects, self._bound):
            title, columns = self._map.shown_title, ", ".join(lacking)
            log.warning(say("sheet.lacks_expected", file=self._file, title=title, columns=columns))

    def _read(self, source: Row, position: str) -> Post | Unreadable:
        row = MappedRow(source, self._bound)
        people = self._people.people(source.cells)
        former_ids: tuple[Identity, ...] = ()
        try:
            times, pictures = self._times.read(row), row_pictures(row, self._pictures)
            observation = links.observation(row)
            named = observation or darwin_core.named_record(row) or links.linked_post(row)
            post = self._post(row, named, times, people, position)
            if named is None or self._source is DARWIN_CORE:
                former_ids = self._former_ids.of(row, pictures, times, post.content.geotag)
                if self._ids_as_a_sheet:
                    former_ids += self._ids_as_a_sheet.of_unread(source, self._pictures)
            if observation and post.source == INATURALIST.name:
                post = as_observation(replace(post, pictures=pictures.refs()), row)
            else:
                post = self._with_pictures(post, pictures)
            if self._source is DARWIN_CORE:
                post = darwin_core.as_record(post, row)
            post = replace(post, content=self._counts.with_counts(post.content, row))
            self._check(row, post, pictures)
        except (CellError, RecordError) as error:
            cause = without_handles(without_people(str(error), people))
            cells = self._cells.of(row, former_ids)
            return Unreadable(self._file, position, cause, cells, row.has_future_date)
        self._missing_pictures += pictures.missing
        # A picture's saved JSON has shown which post the row is.
        former_ids = () if post.source_id and not named else former_ids
        cells = self._cells.of(row, former_ids)
        return replace(post, row=self._numbered(cells) if self._counts.is_row_a_person else cells)

    def _numbered(self, row: TableRow) -> TableRow:
        """Two people who were stung on one beach and day have equal rows."""
        self._repeats[key := (frozenset(row.cells.items()), row.labels)] += 1
        number = self._repeats[key]
        return replace(row, labels=f"{row.labels} {number}") if number > 1 else row

    def _post(
        self,
        row: MappedRow,
        named: Identity | None,
        times: Times,
        people: tuple[str, ...],
        position: str,
    ) -> Post:
        taxon = row.read("scientific_name", _parse_taxon) or Taxon(None)
        caption = row.read("caption", _parse_caption)
        facts = {fact for field, fact in _FLAGS.items() if row.read(field, parse_flag)}
        if taxon.is_other or taxon.is_uncertain:
            facts.add(SourceFact.OTHER_TAXON if taxon.is_other else SourceFact.UNCERTAIN_TAXON)
        if is_in_doubt(row):
            facts.add(SourceFact.UNCERTAIN_TAXON)
        if row.read("is_present", parse_presence) is False:
            facts.add(SourceFact.ABSENT)
        content = Content(
            **times._asdict(),
            caption=without_people(caption, people) if caption and people else caption,
            author_id=row.exact_id("author_id"),
            author_handle=known_author((row.text("author_handle") or "").lstrip("@") or None),
            people=people,
            geotag=row_geotag(
                row, may_be_typed=not self._map.recognised_by or self._source is DARWIN_CORE
            ),
            scientific_name=taxon.name,
            licence=row.text("licence"),
            facts=frozenset(facts),
        )
        if self._has_comments:
            cells = dict(zip(row.row.table.header, map(parse_text, row.row.cells), strict=False))
            content = with_author_comments(content, comments_in_row(cells))
        texts = zip(self._people.raw_names, map(parse_text, row.row.cells), strict=False)
        raw = {name: text for name, text in texts if name and text}
        return Post(
            *(named or (self._source.name, "")), content, self._map.name, raw,
            is_partial=bool(row.read("is_partial", parse_flag)),
            answers=self._answers(row, content), file=self._file, position=position,
        )  # fmt: skip

    def _check(self, row: MappedRow, post: Post, pictures: RowPictures) -> None:
        texts = list(dict.fromkeys(map(str, post.raw.values())))
        is_total = bool(texts) and texts[0].lower().rstrip(":") in _TOTALS
        if is_total or (len(texts) < 2 and len(self._bound) > 1):
            raise CellError(say("sheet.total"))
        if row.faults:
            raise CellError(". ".join(row.faults))
        if post.source_id:
            return
        if self._map.needs_id and not row.read("shortcode", parse_text):
            raise CellError(say("sheet.no_id"))
        content = post.content
        has_date = content.posted_at or content.observed_on
        if not (content.caption or has_date or content.geotag or pictures.names or pictures.links):
            raise CellError(say("sheet.empty_row"))

    def _with_pictures(self, post: Post, pictures: RowPictures) -> Post:
        content = post.content
        if content.posted_at and not (pictures.names or pictures.links):
            pictures = pictures_by_time(content.posted_at, self._pictures.index)
        try:
            saved = pictures.saved_post()
        except RecordError:
            if not post.source_id:
                raise
            saved = None
        if saved and (not post.source_id or post.identity == saved.identity):
            # The saved record is the original of what a spreadsheet may have rounded or garbled.
            return replace(
                saved, content=_filled(saved.content, content), format=post.format, raw=post.raw,
                answers=post.answers, file=post.file, position=post.position,
            )  # fmt: skip
        if saved and not pictures.names:
            return post
        # Without its file the row may be a post that is already known, so it must stay undated.
        is_unknown = not post.source_id and not pictures.found
        if is_unknown and any(map(DEFAULT_STEM.search, pictures.names)):
            content = replace(content, posted_at=None)
        if content.posted_at is None and pictures.found:
            content = replace(content, posted_at=pictures.saved_at())
        refs = pictures.refs()
        # A row that names the animal, or links to an observation, is given as a sighting.
        is_sighting = content.scientific_name or post.source == INATURALIST.name
        is_reported = is_sighting and not refs and post.source != INSTAGRAM.name
        # So is a response to a form, whose uploads are links that only the form's owner can open.
        if (is_reported or post.source == FORM.name) and not (content.facts or post.answers):
            content = replace(content, facts=frozenset({SourceFact.REPORTED}))
        return replace(post, content=content, pictures=refs)

    def _answers(self, row: MappedRow, content: Content) -> tuple[Answer, ...]:
        answers = {answer.question: answer for answer in label_answers(row)}
        has_point = content.geotag is not None and content.geotag.lat is not None
        if not (has_point and self._map.place_is_geocoded) and (
            named := place_answer(row, content.geotag)
        ):
            answers.setdefault(Question.PLACE, named)
        return tuple(answers.values())


def _filled(original: Content, copy: Content) -> Content:
    """The original, with the copy's value for whatever it lacks."""
    gaps = (field.name for field in fields(Content) if not getattr(original, field.name))
    filled = replace(original, **{name: getattr(copy, name) for name in gaps})
    tag, other = filled.geotag, copy.geotag
    if tag and other and tag.lat is None:
        tag = replace(other, name=tag.name or other.name, tag_id=tag.tag_id or other.tag_id)
    return replace(filled, geotag=tag, facts=original.facts | copy.facts)


def _parse_taxon(cell: Cell) -> Taxon:
    return read_taxon(short_text(cell))


def _parse_caption(cell: Cell) -> str | None:
    return caption_of({"caption": parse_text(cell)}, "caption")
