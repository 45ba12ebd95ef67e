"""Storing copies of posts from any source, and deriving their posts anew."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from physalia_etl.copies.merging import Copy, DatasetKind, Derived, derive, without_words
from physalia_etl.outcome import Stage
from physalia_etl.pictures import UnreadablePictureError, read_picture
from physalia_etl.pipeline.collect.deriving import follow_copies
from physalia_etl.pipeline.worker import past_deadlocks
from physalia_etl.post import (
    PHOTO,
    ColumnsRead,
    Identity,
    LeftOut,
    Post,
    SourceFact,
    Unreadable,
    completed,
)
from physalia_etl.sources.personal import mask_people
from physalia_etl.store import queue
from physalia_etl.store.db.database import Store
from physalia_etl.store.db.statements import lock
from physalia_etl.store.duplicates import picture_matches
from physalia_etl.store.pictures import albums, video_links
from physalia_etl.store.pictures.photos import Photo
from physalia_etl.store.posts import copies, datasets, posts, unreadable
from physalia_etl.store.posts.copies import StoredCopy
from physalia_etl.store.posts.datasets import Dataset, Origin
from physalia_etl.store.privacy import erasure, pruned_copies, unused_files
from physalia_etl.store.privacy.hashing import HashedRow, Hasher
from physalia_etl.videos import read_frames

PHOTO_THREADS = 4

_Album = frozenset[tuple[int, str | None]]


@dataclass
class ImportResult:
    """What an import met. Every record is new, known, erased, refused or left out.

    `corrected` says where each corrected row stands. `gone` has the source ids of removed rows.
    `like_erased` are the rows that were kept out only because they may correct an erased one.
    """

    new: int = 0
    known: int = 0
    erased: int = 0
    partial: int = 0
    refused: list[Unreadable] = field(default_factory=list)
    bad_pictures: list[Unreadable] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    tables: list[ColumnsRead] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    like_erased: list[str] = field(default_factory=list)
    post_ids: set[int] = field(default_factory=set)
    datasets: set[str] = field(default_factory=set)

    @property
    def read(self) -> int:
        return self.new + self.known + self.erased

    def add(self, other: "ImportResult") -> None:
        for name in (one.name for one in fields(self)):
            if isinstance(own := getattr(self, name), set):
                own |= getattr(other, name)
            else:
                own += getattr(other, name)
            setattr(self, name, own)


@dataclass(frozen=True, slots=True)
class Arrival:
    """A copy on its way in. It replaces the post's stored copy in that slot of its origin.

    An album of photos is one record, so only its first shot `is_counted`.
    """

    post: Post
    origin: Origin
    slot: str
    table_row: HashedRow | None = None
    row_number: int | None = None
    is_corrected: bool = False
    is_counted: bool = True
    written_digest: str | None = None


def save_posts(store: Store, batch: Sequence[Post], *, keep_links: bool) -> ImportResult:
    """Store what a live source has just given."""
    arrivals = [
        Arrival(post, Origin(post.source, name=post.source, kind=DatasetKind.LIVE), post.format)
        for post in batch
    ]
    return save(store, arrivals, datetime.now(UTC), keep_links=keep_links)


def save(
    store: Store, batch: Sequence[Arrival], began: datetime, *, keep_links: bool
) -> ImportResult:
    """With `keep_links`, linked pictures are queued for download."""

    def attempt() -> ImportResult:
        with store.engine.begin() as connection:
            lock(connection, "collect")
            return _Batch(store, connection, began).save(batch, keep_links)

    result = ImportResult()
    try:
        result = past_deadlocks(attempt)
    except (DBAPIError, ValueError, RecursionError) as error:
        if len(batch) == 1:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            return ImportResult(
                refused=[Unreadable(batch[0].post.file, batch[0].post.position, cause)]
            )
        for arrival in batch:
            result.add(save(store, [arrival], began, keep_links=keep_links))
    unused_files.sweep_photos(store)
    return result


def file_hashes(post: Post) -> set[str]:
    """The SHA-256 of each of its picture files that can be read."""
    hashes = set()
    for path in filter(None, (ref.path for ref in post.pictures)):
        with suppress(UnreadablePictureError):
            hashes.add(hashlib.sha256(read_picture(path)).hexdigest())
    return hashes


class _Batch:
    def __init__(self, store: Store, connection: Connection, began: datetime) -> None:
        self._store, self._connection, self._began = store, connection, began
        self._hasher = Hasher.of(connection)
        self._held: dict[Identity, dict[tuple[str, str], StoredCopy]] = defaultdict(dict)
        # Each picture, and the frames of each video.
        self._photos: dict[Path, list[Photo]] = {}

    def save(self, batch: Sequence[Arrival], keep_links: bool) -> ImportResult:
        connection = self._connection
        erasure.follow_authors(connection, [arrival.post for arrival in batch])
        is_erased = erasure.erased_among(connection, [arrival.post for arrival in batch])
        kept = [arrival for arrival, out in zip(batch, is_erased, strict=True) if not out]
        ids = posts.ids_of(connection, [arrival.post.identity for arrival in kept])
        stored = copies.read(connection, ids.values())
        for identity, post_id in ids.items():
            self._held[identity] = {(one.origin, one.slot): one for one in stored[post_id]}
        kept = self._without_private(self._without_pruned(kept, ids))
        bad_pictures = self._save_photos(kept, ids.values())
        counted = [arrival.post.identity for arrival in kept if arrival.is_counted]
        erased = sum(arrival.is_counted for arrival in batch) - len(counted)
        kept = [arrival for arrival in kept if not self._is_damaged_shot(arrival.post)]
        identities = {arrival.post.identity for arrival in kept}
        counted = [identity for identity in counted if identity in identities]
        entered = {key: datasets.enter(connection, key) for key in _origins(kept)}
        new = len(set(counted) - ids.keys())
        current = [arrival for arrival in kept if not self._is_outdated(arrival)]
        ids |= self._write(current, entered, ids, keep_links)
        read = [(one.post.file, one.post.position) for one in kept]
        unreadable.clear(connection, read + [(str(path), "") for path in self._photos])
        return ImportResult(
            new=new,
            known=len(counted) - new,
            erased=erased,
            partial=sum(arrival.post.is_partial for arrival in kept),
            bad_pictures=bad_pictures,
            post_ids=set(ids.values()),
            datasets={dataset.name for dataset in entered.values()},
        )

    def _is_damaged_shot(self, post: Post) -> bool:
        return post.format == PHOTO and any(path not in self._photos for path in post.files)

    def _is_outdated(self, arrival: Arrival) -> bool:
        """Whether it would replace a later revision. A table's rows always follow their table."""
        held = self._held[arrival.post.identity].get((arrival.origin.key, arrival.slot))
        stored, given = held and held.copy.content.revised_at, arrival.post.content.revised_at
        return bool(stored and given and given < stored and not arrival.table_row)

    def _without_pruned(self, batch: list[Arrival], ids: dict[Identity, int]) -> list[Arrival]:
        pruned = pruned_copies.among(self._connection, ids.values())
        return [
            replace(one, post=pruned_copies.emptied(one.post, found))
            if (found := pruned.get(ids.get(one.post.identity, 0))) and not one.is_corrected
            else one
            for one in batch
        ]

    def _without_private(self, batch: list[Arrival]) -> list[Arrival]:
        """A private post's words and pictures are not written even for a moment."""
        facts: dict[Identity, dict[tuple[str, str], frozenset[SourceFact]]] = defaultdict(dict)
        for identity, held in self._held.items():
            facts[identity] = {place: one.copy.content.facts for place, one in held.items()}
        stored_as_public = facts.keys() - _private_among(facts)
        for one in batch:
            facts[one.post.identity][one.origin.key, one.slot] = one.post.content.facts
        private = _private_among(facts)
        if private & stored_as_public:
            unused_files.outdate_statistics(self._connection)

        def emptied(post: Post) -> Post:
            return replace(
                post, content=without_words(post.content), raw={}, pictures=(), videos=()
            )

        return [
            replace(one, post=emptied(one.post)) if one.post.identity in private else one
            for one in batch
        ]

    def _save_photos(self, batch: list[Arrival], post_ids: Collection[int]) -> list[Unreadable]:
        def save_file(path: Path) -> list[Photo] | Unreadable:
            try:
                if path in videos:
                    return [keep(frame.content).of(frame) for frame in read_frames(path)]
                return [keep(read_picture(path))]
            except UnreadablePictureError as error:
                return Unreadable(str(path), "", str(error), named_in=named_in[path])

        videos = {ref.path for one in batch for ref in one.post.videos}
        named_in = {path: one.post.file for one in batch for path in one.post.files}
        if not (paths := sorted(named_in)):
            return []
        known = picture_matches.not_needed(self._connection, post_ids)
        with self._store.photos.saving(known) as keep, ThreadPoolExecutor(PHOTO_THREADS) as pool:
            found = dict(zip(paths, pool.map(save_file, paths), strict=True))
        self._photos = {path: one for path, one in found.items() if isinstance(one, list)}
        return [one for one in found.values() if isinstance(one, Unreadable)]

    def _write(
        self,
        batch: list[Arrival],
        entered: Mapping[Origin, Dataset],
        known: dict[Identity, int],
        keep_links: bool,
    ) -> dict[Identity, int]:
        """Returns the ids of the posts that are new or different."""
        connection = self._connection
        changed: dict[tuple[Identity, str, str], tuple[StoredCopy, Post]] = {}
        for one in batch:
            held, place = self._held[one.post.identity], (one.origin.key, one.slot)
            if (copy := self._copy(one, entered[one.origin], held.get(place))) != held.get(place):
                held[place] = copy
                changed[one.post.identity, *place] = copy, one.post
        held_by = {identity: list(self._held[identity].values()) for identity, *_ in changed}
        derived = {key: derive(copies.for_deriving(own)) for key, own in held_by.items()}
        written = posts.write(connection, derived)
        ids = known | written
        copies.write(
            connection,
            [
                (ids[post.identity], copy, mask_people(post.raw, self._hasher.name) or None)
                for copy, post in changed.values()
            ],
        )
        revised = [ids[post.identity] for _, post in changed.values() if post.content.revised_at]
        pruned_copies.unprune(connection, written.values(), revised)
        self._queue(batch, derived, written, ids)
        self._attach(batch, ids, keep_links)
        follow_copies(connection, {ids[key]: (derived[key], held_by[key]) for key in derived})
        return written

    def _copy(self, arrival: Arrival, dataset: Dataset, old: StoredCopy | None) -> StoredCopy:
        post = arrival.post
        content = self._hasher.hash_people(post.source, post.content)
        row = arrival.table_row
        if old and row and _has_lost_its_photo(post, old, row):
            content = completed(content, old.copy.content)
        is_same = old and (old.copy.content, old.copy.labels) == (content, post.answers)
        copy = Copy(
            dataset.name,
            dataset.kind,
            post.format,
            old.copy.imported_at if old and is_same else self._began,
            content,
            post.answers,
            has_details=bool(post.pictures and not (post.lacks_details or post.is_partial)),
        )
        pictures = frozenset(
            (ref.position, photo.sha256 if photo else None)
            for ref in (*post.pictures, *post.videos)
            for photo in (ref.path and self._photos.get(ref.path)) or (None,)
        )
        files, old_files = _files(pictures), _files(old.pictures if old else frozenset())
        if old and files.total() <= old_files.total() and _names_same_pictures(old, row):
            # A file that is no longer beside its record has not been taken out of the post.
            pictures |= {one for one in old.pictures if files[one[0]] < max(1, old_files[one[0]])}
            copy = replace(copy, has_details=copy.has_details or old.copy.has_details)
        return StoredCopy(
            arrival.origin.key, arrival.slot, copy, pictures, row, arrival.row_number,
            arrival.written_digest, self._hasher.post(*post.alias) if post.alias else None,
        )  # fmt: skip

    def _queue(
        self,
        batch: list[Arrival],
        derived: Mapping[Identity, Derived],
        written: Mapping[Identity, int],
        ids: Mapping[Identity, int],
    ) -> None:
        complete = {identity for identity, post in derived.items() if post.has_details}
        listed = {one.post.identity for one in batch if one.post.lacks_details} & derived.keys()
        queue.remove(self._connection, Stage.COLLECT, [ids[key] for key in complete])
        queue.enqueue(self._connection, Stage.COLLECT, [ids[key] for key in listed - complete])
        queue.enqueue(self._connection, Stage.ENRICH, written.values())

    def _attach(self, batch: list[Arrival], ids: Mapping[Identity, int], keep_links: bool) -> None:
        refs = [(ids[one.post.identity], ref) for one in batch for ref in one.post.pictures]
        videos = [(ids[one.post.identity], ref) for one in batch for ref in one.post.videos]
        held = [
            (key, ref, photo)
            for key, ref in refs + videos
            if ref.path
            for photo in self._photos.get(ref.path, ())
        ]
        albums.attach(self._connection, self._store.photos, held)
        if keep_links:
            links = [(key, ref) for key, ref in refs if ref.url and ref.path not in self._photos]
            albums.add_links(self._connection, self._store.photos, links)
            video_links.add(self._connection, [(key, ref) for key, ref in videos if ref.url])


def _private_among(
    facts: Mapping[Identity, Mapping[tuple[str, str], frozenset[SourceFact]]],
) -> set[Identity]:
    return {key for key, own in facts.items() if any(SourceFact.PRIVATE in f for f in own.values())}


def _origins(batch: Sequence[Arrival]) -> list[Origin]:
    return list(dict.fromkeys(arrival.origin for arrival in batch))


def _files(pictures: _Album) -> Counter[int]:
    """How many files each position has. A video's frames share one."""
    return Counter(position for position, sha256 in pictures if sha256)


def _has_lost_its_photo(post: Post, old: StoredCopy, row: HashedRow) -> bool:
    """Whether a row still names the photo that completed it, though the file is not at hand."""
    was_completed = SourceFact.OWN_PHOTO in old.copy.content.facts
    return was_completed and not post.files and _names_same_pictures(old, row)


def _names_same_pictures(old: StoredCopy, row: HashedRow | None) -> bool:
    return (old.table_row and old.table_row.pictures) == (row and row.pictures)
