"""Every source of posts, and what the rest of the product needs to know of it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from physalia_etl.post import PHOTO, ColumnsRead, Identity, LeftOut, Post, Unreadable
from physalia_etl.sources.fields import Record
from physalia_etl.sources.inaturalist import records as inaturalist
from physalia_etl.sources.instagram import records as instagram
from physalia_etl.sources.whatsapp import chat as whatsapp

Item = Post | Unreadable | LeftOut | ColumnsRead
RecordReader = Callable[[Record], Post]
# It is given the open file, its path and the names beside it. It may raise RecordError.
FileReader = Callable[[BinaryIO, Path, Iterable[str]], Iterator[Item]]


@dataclass(frozen=True, slots=True)
class Source:
    """`name` is the value of `post.source`. The patterns are regular expressions."""

    name: str
    title: str
    # The reader of a JSON object, if that object is one of this source's posts.
    json_reader: Callable[[Record], RecordReader | None] = lambda record: None
    # The reader of a file, if its name and first bytes show a format of this source's own. It is
    # asked before JSON and tables are tried.
    file_reader: Callable[[str, bytes], FileReader | None] = lambda name, head: None
    # Its posts take the time and the point that they lack from their files' EXIF.
    uses_camera_data: bool = False
    # Its files may be named after a telephone number, which must not be stored.
    has_contacts_in_paths: bool = False
    post_link: str | None = None
    id_in_link: Callable[[str], str | None] = lambda text: None
    profile_link: str | None = None
    # Pictures are downloaded from these hosts, and from no other.
    media_hosts: str | None = None
    # What stands before a tag where it is shown.
    tag_prefix: str = ""
    # Its authors keep their rights, so a record needs their credit unless it is CC0.
    needs_credit: bool = False
    # GBIF already has its records, so an archive holds them only when asked for by name.
    is_in_gbif: bool = False
    # Others may have published its records, so an archive holds them only if they are the user's.
    is_published_elsewhere: bool = False
    # Those of its ids that were made from the cells of a table's row, which named no post.
    row_id: str | None = None
    sampling_protocol: str = "Opportunistic report"
    identified_by: str | None = None


INSTAGRAM = Source(
    "instagram",
    "Instagram",
    json_reader=instagram.reader_for,
    post_link="https://www.instagram.com/p/{}/",
    id_in_link=instagram.shortcode_in_link,
    profile_link=(
        r"instagram\.com/(?:stories/|_u/)?(?!(?:p|reels?|tv|share|explore|stories|highlights)/)"
    ),
    media_hosts=r"(?:[a-z0-9-]+\.)+(?:cdninstagram\.com|fbcdn\.net)",
    tag_prefix="#",
    sampling_protocol="Opportunistic public post on Instagram",
)
INATURALIST = Source(
    "inaturalist",
    "iNaturalist",
    json_reader=inaturalist.reader_for,
    post_link="https://www.inaturalist.org/observations/{}",
    id_in_link=inaturalist.number_in_link,
    profile_link=r"(?:inaturalist|biodiversity4all)[\w.]*/(?:people|users)/",
    media_hosts=r"static\.inaturalist\.org|inaturalist-open-data\.s3\.amazonaws\.com",
    needs_credit=True,
    is_in_gbif=True,
    sampling_protocol="Opportunistic observation on iNaturalist",
    identified_by="iNaturalist's community or the dataset's reviewers",
)
# A table's row that names no other source's post.
SHEET = Source("sheet", "Spreadsheet", row_id=".*")
FORM = Source("form", "Form", row_id=".*", sampling_protocol="Opportunistic report on a form")
# GBIF and OBIS share many records, so their downloads are one source with any other archive.
DARWIN_CORE = Source(
    "darwin_core",
    "GBIF, OBIS or a Darwin Core Archive",
    needs_credit=True,
    is_published_elsewhere=True,
    row_id=r"(?:[0-9a-f]{20}(?:-\d+)?)?",
)
# The user's own photos and videos, which come with no record.
OWN_PHOTOS = Source(PHOTO, "Own photos", sampling_protocol="Opportunistic photograph or video")
WHATSAPP = Source(
    whatsapp.SOURCE,
    "WhatsApp",
    file_reader=whatsapp.reader_for,
    uses_camera_data=True,
    has_contacts_in_paths=True,
    sampling_protocol="Opportunistic report by message",
)

SOURCES = {
    source.name: source
    for source in (INSTAGRAM, INATURALIST, SHEET, FORM, DARWIN_CORE, OWN_PHOTOS, WHATSAPP)
}


def is_known_by_cells(identity: Identity) -> bool:
    """Whether it is the post of a table's row that has no id of its own."""
    pattern = SOURCES[identity[0]].row_id
    return pattern is not None and re.fullmatch(pattern, identity[1]) is not None


def post_in_link(text: str) -> Identity | None:
    """The post that a text links to, at whichever source."""
    found = ((name, source.id_in_link(text)) for name, source in SOURCES.items())
    return next(((name, source_id) for name, source_id in found if source_id), None)
