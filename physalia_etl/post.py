"""A post as every source yields it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from enum import StrEnum
from pathlib import Path

from physalia_etl.evidence import Answer, Condition, Count, Geotag, Stings
from physalia_etl.words.phrases import say_position

Identity = tuple[str, str]

# The source, and the format, of a photo or a video that comes with no record.
PHOTO = "photo"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shot_identity(sha256: str) -> Identity:
    """A photo or a video is known by its bytes, never by its name."""
    return PHOTO, sha256[:20]


# A day with no hour starts here, so that it stays that day all along the Brazilian coast.
DAY_START = time(3, tzinfo=UTC)


def is_bare_day(moment: datetime) -> bool:
    return moment.astimezone(UTC).timetz() == DAY_START


class SourceFact(StrEnum):
    """What a source says of a post. None of them is a person's answer."""

    PRIVATE = "private"
    ADVERTISEMENT = "advertisement"
    SPAM = "spam"
    CAPTIVE = "captive"
    OTHER_TAXON = "other_taxon"
    # Somebody looked for the animal, and it was not there.
    ABSENT = "absent"
    # It is a row of a table of searches, and its observer found the animal.
    PRESENT = "present"
    # It is a row of a table of searches, whatever it found.
    SURVEY = "survey"
    WITHDRAWN = "withdrawn"
    # The source's own identifiers agree that it is the animal.
    CONFIRMED = "confirmed"
    # Its community doubts the place, the date or the evidence.
    DOUBTED = "doubted"
    # It is given as a sighting, so a person should see it even without a picture.
    REPORTED = "reported"
    # The name may mean the animal, but its writer was unsure or misspelt it badly.
    UNCERTAIN_TAXON = "uncertain_taxon"
    # The user took the picture, or can ask who did, so a person can tell its place.
    OWN_PHOTO = "own_photo"


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row's cells, by which it is known when its table is imported again.

    `cells` holds the filled cells other than labels. Each is under its field's name, or else its
    folded heading, and is spelt alike however the table was saved. `columns` are the keys that a
    row of this table can have. `former_ids` are those that 0.2.0 may have given it. `written` has
    the heading and the text of each filled cell, which no column map changes.
    """

    sheet: str
    cells: Mapping[str, str]
    columns: frozenset[str]
    labels: str = ""
    former_ids: tuple[Identity, ...] = ()
    written: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class PictureRef:
    """One picture or video of a post: a file at hand, a link, or both."""

    position: int
    path: Path | None = None
    url: str | None = None
    licence: str | None = None
    attribution: str | None = None


@dataclass(frozen=True, slots=True)
class Content:
    """What a copy says of its post. Times are aware.

    `observed_on` is a sighting day that the source states, and `observed_until` ends an interval.
    `revised_at` is set by sources whose records can be corrected, such as iNaturalist.
    """

    posted_at: datetime | None = None
    caption: str | None = None
    author_id: str | None = None
    author_handle: str | None = None
    geotag: Geotag | None = None
    observed_on: date | None = None
    scientific_name: str | None = None
    licence: str | None = None
    attribution: str | None = None
    revised_at: datetime | None = None
    observed_until: date | None = None
    facts: frozenset[SourceFact] = frozenset()
    # Every name, handle, e-mail address and telephone number in a row's person columns.
    people: tuple[str, ...] = ()
    # Darwin Core's term for the kind of evidence, such as PreservedSpecimen.
    basis_of_record: str | None = None
    # What the author wrote in the comments under the post, which may name the place.
    author_comments: tuple[str, ...] = ()
    # What a table's columns state. A caption's own counts are read from it later.
    animals: Count | None = None
    condition: Condition | None = None
    stings: Stings | None = None


def completed(content: Content, camera: Content) -> Content:
    """The content with the point and the day that it lacks, as a photo's camera gives them."""
    tag, point = content.geotag, camera.geotag
    if point and point.lat is not None and not (tag and tag.lat is not None):
        tag = replace(tag or point, lat=point.lat, lon=point.lon, accuracy_m=point.accuracy_m)
    if not (content.posted_at or content.observed_on):
        content = replace(content, posted_at=camera.posted_at, observed_on=camera.observed_on)
    return replace(content, geotag=tag, facts=content.facts | {SourceFact.OWN_PHOTO})


@dataclass(frozen=True, slots=True)
class Post:
    """One copy of a post. `source` and `source_id` are its identity, however it arrived.

    `format` names the reader that yielded it, and `raw` is its record as that reader saw it.
    `lacks_details` marks a live listing that waits for its location and album. `is_partial` marks
    a file's record that lacks them too, and is judged as it is. A table's `row` that names no post
    has no `source_id` until it is compared with what is stored. A video has its cover's position.
    A photo that `is_named_by_row` is no record of its own, but ties its album to that row.
    Copies of one post that have different ids share an `alias`.
    """

    source: str
    source_id: str
    content: Content
    format: str
    raw: Mapping[str, object] = field(default_factory=dict)
    pictures: tuple[PictureRef, ...] = ()
    answers: tuple[Answer, ...] = ()
    lacks_details: bool = False
    is_partial: bool = False
    file: str = ""
    position: str = ""
    row: TableRow | None = None
    videos: tuple[PictureRef, ...] = ()
    is_named_by_row: bool = False
    alias: Identity | None = None

    @property
    def files(self) -> list[Path]:
        return [ref.path for ref in (*self.pictures, *self.videos) if ref.path]

    @property
    def identity(self) -> Identity:
        return self.source, self.source_id


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A record or a file that could not be read. `position` is a line, row or item, or empty.

    One that `is_temporary` may be read another day, though its file stays as it is. A picture
    is `named_in` the file of its record.
    """

    file: str
    position: str
    cause: str
    row: TableRow | None = None
    is_temporary: bool = False
    named_in: str = ""

    @property
    def where(self) -> str:
        return ", ".join(filter(None, (self.file, say_position(self.position))))


@dataclass(frozen=True, slots=True)
class GivenMap:
    """A user's column map, and the folded headings of the table that it was given for.

    `given_for` is the key of that table's file.
    """

    headings: frozenset[str]
    toml: str
    given_for: str
    given_at: datetime


@dataclass(frozen=True, slots=True)
class ColumnsRead:
    """How a table was understood: its format, each field's columns, and those not used."""

    file: str
    position: str
    format: str
    columns: Mapping[str, Sequence[str]]
    unused: Sequence[str]
    own_map: GivenMap | None = None


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A file, a worksheet or a record that holds no post. `kind` is plural, as "hidden sheets"."""

    file: str
    position: str
    kind: str
    count: int = 1
