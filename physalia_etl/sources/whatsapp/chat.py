"""The posts of a chat: each sender's photos and videos with their words and their location.

No other message is kept, unless it speaks of the animal.
"""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from physalia_etl.evidence import Geotag
from physalia_etl.post import (
    Content,
    LeftOut,
    PictureRef,
    Post,
    SourceFact,
    Unreadable,
    file_sha256,
)
from physalia_etl.sources.contacts import replace_contacts
from physalia_etl.sources.fields import MAX_CAPTION_CHARS, MAX_PICTURES, geotag
from physalia_etl.sources.files.suffixes import PICTURE_SUFFIXES, VIDEO_SUFFIXES, suffix
from physalia_etl.sources.personal import person_key, without_people
from physalia_etl.sources.whatsapp.messages import Message, is_chat, read_messages
from physalia_etl.words.phrases import say

SOURCE = "whatsapp"
SAME_REPORT = timedelta(minutes=5)
SAME_ALBUM = timedelta(minutes=1)
# People share their location from near the animal, not from beside it.
LOCATION_ACCURACY_M = 200
STICKER_NAME = re.compile(r"STK-\d{8}-WA|\d+-(?:STICKER|GIF)-")

_ATTACHMENT = re.compile(
    r"<(?:anexado|anexo|attached|adjunto): ([^<>\n]{1,255})>"
    r"|\A([^\n]{1,255}?\.\w{2,5}) "
    r"\((?:arquivo anexado|ficheiro anexado|file attached|archivo adjunto)\)"
)
_OMITTED = re.compile(
    r"<(?:m[ií]dia oculta(?:da)?|arquivo de m[ií]dia oculto|multim[ée]dia omitid[oa]"
    r"|media omitted)>"
    r"|<?\b(?:imagem|v[ií]deo|image) (?:ocultad[ao]|omitid[ao]|omitted)(?:>|$)",
    re.IGNORECASE | re.MULTILINE,
)
_OMITTED_DOCUMENT = re.compile(r"\bdocumento? (?:omitido|ocultado|omitted)>?$", re.I)
_EDITED = re.compile(
    r"<(?:mensagem editada|esta mensagem foi editada|this message was edited)>", re.I
)
_LOCATION = re.compile(
    r"(?:(?:localização|location|ubicación): )?https?://(?:maps\.(?:google|apple)\.com"
    r"|(?:www\.)?google\.com(?:\.br)?/maps)\S{0,200}?[?&](?:q|ll|query)=(?:loc:)?"
    r"(-?\d{1,2}\.\d+)(?:,|%2C)(-?\d{1,3}\.\d+)\S*",
    re.IGNORECASE,
)
# A mention by name stands between two invisible signs. Links to a chat hold a number or a key.
_MENTION = re.compile(r"(?<!\w)@(?:\u2068[^\u2069\n]{0,100}\u2069|~? ?\+?\d[\d -]*\d|~?[\w.]*\w)")
_CHAT_LINK = re.compile(r"(?:https?://)?(?:wa\.me|(?:api|chat)\.whatsapp\.com)/\S*")
_LONG_NUMBER = re.compile(r"(?<![\d.,/])\d{8,15}(?![.,]?\d)")
_ANIMAL = re.compile(
    r"\b(?:cara[vb]el+(?:a|inha)|ph?[yi]s[aá]lia|fis[aá]lia|[aá]guas?[ -]?vivas?"
    r"|m[ae]n[ -]?o['’f]?[ -]?war|blue ?bottle|jellyfish)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Report:
    """The messages that make one post. `files` has None for one that the export lacks."""

    first: Message
    sent_at: datetime
    last_at: datetime
    files: list[Path | None] = field(default_factory=list)
    words: list[tuple[datetime, str]] = field(default_factory=list)
    location: Geotag | None = None

    @property
    def names_animal(self) -> bool:
        return any(_ANIMAL.search(text) for _, text in self.words)

    def takes(self, sent_at: datetime, has_file: bool, words: str) -> bool:
        """Whether its sender's next message belongs to it."""
        gap = abs(sent_at - self.last_at)
        if not has_file:
            return gap <= SAME_REPORT and not self.names_animal
        if not self.files:
            return gap <= SAME_REPORT and not _ANIMAL.search(words)
        has_room = len(self.files) < MAX_PICTURES
        return gap <= SAME_ALBUM and has_room and not (words and self.words)


_Items = Iterator[Post | Unreadable | LeftOut]


def reader_for(name: str, head: bytes) -> Callable[[BinaryIO, Path, Iterable[str]], _Items] | None:
    """A program's log may begin as a chat does, so the file must also be named as a text."""
    is_text = ".txt" in name.lower() or "." not in name
    return read_chat if is_text and is_chat(head) else None


def read_chat(file: BinaryIO, place: Path, names: Iterable[str]) -> _Items:
    """Its photos and videos are among the `names` of the files beside it. Raises RecordError."""
    path, chat = str(place), _Chat({_plain(name): place.parent / name for name in names})
    for message in read_messages(file):
        if cause := chat.add(message):
            yield Unreadable(path, f"line {message.line}", cause)
    ids: Counter[str] = Counter()
    reports = [report for report in chat.reports if any(report.files) or report.names_animal]
    photo_ids = [_id_of_photo(report) for report in reports]
    repeats = Counter(photo_ids)
    for report, photo_id in zip(reports, photo_ids, strict=True):
        ids[start := _id_of(*report.words[0]) if report.words else str(photo_id)] += 1
        post = _post(report, f"{start}-{ids[start]}" if ids[start] > 1 else start, path)
        # An earlier export may have ended before the photo's caption.
        is_only_one = photo_id and repeats[photo_id] == 1
        yield replace(post, alias=(SOURCE, str(photo_id)) if is_only_one else None)
    used = {report.location for report in chat.reports} - {None}
    if unused := sum(tag not in used for tag in chat.shared_locations):
        chat.left_out[say("left_out.other_messages")] += unused
    yield from (LeftOut(path, "", kind, count) for kind, count in chat.left_out.items())


class _Chat:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self.reports: list[_Report] = []
        self.left_out: Counter[str] = Counter()
        self.shared_locations: list[Geotag | None] = []
        self._files = files
        self._latest: dict[str, _Report] = {}
        # For each sender, a location that came before its report.
        self._locations: dict[str, tuple[datetime, Geotag]] = {}

    def add(self, message: Message) -> str | None:
        """Returns the cause, if the message matters and cannot be read."""
        text = message.text[: MAX_CAPTION_CHARS + 1]
        files, point = self._files_of(text), _LOCATION.search(text)
        words = _masked(text) if files or _ANIMAL.search(text) else ""
        is_report = bool(files or (_ANIMAL.search(words) and _is_typed(message, text)))
        if not (message.sender and (is_report or point)):
            self.left_out[say("left_out.other_messages")] += 1
            return None
        if not message.sent_at:
            return say("chat.date")
        if len(text) > MAX_CAPTION_CHARS:
            return say("chat.long_message", limit=MAX_CAPTION_CHARS)
        if is_report:
            self._add_to_report(message, message.sent_at, files, words)
        tag = geotag(None, point[1], point[2], accuracy_m=LOCATION_ACCURACY_M) if point else None
        if tag:
            self._add_location(message.sender, message.sent_at, tag)
        if not is_report:
            self.shared_locations.append(tag)
        return None

    def _files_of(self, text: str) -> list[Path | None]:
        names = [one or other for one, other in _ATTACHMENT.findall(text)[:MAX_PICTURES]]
        files = [
            self._files.get(_plain(name))
            for name in names
            if suffix(name) in PICTURE_SUFFIXES | VIDEO_SUFFIXES and not STICKER_NAME.match(name)
        ] or [None] * bool(_OMITTED.search(text))
        if missing := files.count(None):
            self.left_out[say("left_out.attachments")] += missing
        return files

    def _add_to_report(
        self, message: Message, sent_at: datetime, files: Iterable[Path | None], words: str
    ) -> None:
        report = self._latest.get(message.sender)
        # A location that waits shows that the sender has moved on since the last report.
        shared_at, location = self._locations.pop(message.sender, (sent_at, None))
        location = location if abs(sent_at - shared_at) <= SAME_REPORT else None
        if location or not (report and report.takes(sent_at, bool(files), words)):
            report = _Report(message, sent_at, sent_at, location=location)
            self._latest[message.sender] = report
            self.reports.append(report)
        report.last_at = sent_at
        report.files += files
        report.words += [(sent_at, words)] if words else []

    def _add_location(self, sender: str, sent_at: datetime, tag: Geotag) -> None:
        report = self._latest.get(sender)
        if report and not report.location and abs(sent_at - report.last_at) <= SAME_REPORT:
            report.location = tag
        else:
            self._locations[sender] = sent_at, tag


def _is_typed(message: Message, text: str) -> bool:
    """Whether a person wrote it. A notice or a document's name may name the animal too."""
    return not (message.is_automatic or _ATTACHMENT.search(text) or _OMITTED_DOCUMENT.search(text))


def _masked(text: str) -> str:
    """A message's own words, without mentions, telephone numbers and e-mail addresses."""
    text = text.strip()
    if (attached := _ATTACHMENT.match(text)) and attached[2]:
        # Under a file that was sent as a document, Android repeats its name.
        text = text.replace(f"\n{attached[2]}", "\n", 1)
    for pattern in (_ATTACHMENT, _OMITTED, _EDITED, _LOCATION):
        text = pattern.sub("", text)
    text = replace_contacts(_MENTION.sub("@…", _CHAT_LINK.sub("…", text)))
    return _LONG_NUMBER.sub("…", text).strip()


def _id_of(sent_at: datetime, key: str) -> str:
    """Made of what every export of the chat shares, with or without media, from any phone.

    That is neither the sender, whom each phone names in its own way, nor a file's name.
    """
    key = " ".join(key.split())
    return hashlib.sha256(f"{sent_at:%Y-%m-%d %H:%M} {key}".encode()).hexdigest()[:20]


def _id_of_photo(report: _Report) -> str | None:
    """The id that it has without its words."""
    file = next(filter(None, report.files), None)
    if not file or (report.words and not os.access(file, os.R_OK)):
        return None
    return _id_of(report.sent_at, file_sha256(file))


def _post(report: _Report, source_id: str, file: str) -> Post:
    sender = report.first.sender
    caption = without_people("\n".join(text for _, text in report.words), [sender]) or None
    refs = [PictureRef(at, path) for at, path in enumerate(report.files) if path]
    videos = tuple(ref for ref in refs if ref.path and suffix(ref.path.name) in VIDEO_SUFFIXES)
    content = Content(
        posted_at=report.sent_at.astimezone(UTC),
        caption=caption,
        author_handle=person_key(sender),
        geotag=report.location,
        people=(sender,),
        facts=frozenset({SourceFact.OWN_PHOTO} if refs else ()),
    )
    raw = {"sent_at": report.sent_at.isoformat(), "text": caption, "files": len(report.files)}
    return Post(
        SOURCE, source_id, content, SOURCE, raw,
        pictures=tuple(ref for ref in refs if ref not in videos), videos=videos,
        file=file, position=f"line {report.first.line}",
    )  # fmt: skip


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()
