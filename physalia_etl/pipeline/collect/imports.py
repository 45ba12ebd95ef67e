"""Importing files, folders and the inbox."""

import hashlib
import unicodedata
import weakref
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from itertools import groupby, islice
from pathlib import Path
from stat import S_ISREG

from sqlalchemy import Connection

from physalia_etl.errors import UserError
from physalia_etl.pipeline.collect import tables
from physalia_etl.pipeline.collect.aliases import stored_under_aliases, under_stored_ids
from physalia_etl.pipeline.collect.deriving import derive_again
from physalia_etl.pipeline.collect.saving import Arrival, ImportResult, save
from physalia_etl.pipeline.collect.shots import damaged_photos, move_shots, plan_shots
from physalia_etl.pipeline.collect.tables import Plan
from physalia_etl.pipeline.worker import Progress, no_progress, past_deadlocks
from physalia_etl.post import PHOTO, ColumnsRead, Identity, LeftOut, Post, Unreadable
from physalia_etl.settings import Settings
from physalia_etl.sources.contacts import replace_contacts
from physalia_etl.sources.files.changed_files import affected_files
from physalia_etl.sources.files.reader import read_paths
from physalia_etl.sources.files.suffixes import TABLE_SUFFIXES, suffix
from physalia_etl.sources.files.zips import UnpackedZips, remove_abandoned
from physalia_etl.sources.registry import SOURCES, Item
from physalia_etl.store.db import state
from physalia_etl.store.db.database import Store, has_database, open_store
from physalia_etl.store.db.statements import lock
from physalia_etl.store.posts import (
    column_maps,
    copies,
    datasets,
    earlier_copies,
    posts,
    unreadable,
)
from physalia_etl.store.posts.copies import Key
from physalia_etl.store.posts.datasets import Origin
from physalia_etl.store.privacy import erasure
from physalia_etl.store.privacy.hashing import Hasher
from physalia_etl.words.phrases import say, say_position

MAX_NAME_CHARS = 80
# The folder of the data home in which zips lie unpacked while they are read.
UNPACKED = "unpacked"
_JSON_LINES = (".jsonl", ".ndjson")


def import_paths(
    store: Store,
    paths: Sequence[Path],
    columns: Path | None = None,
    progress: Progress = no_progress,
    only: Collection[Path] | None = None,
    dataset: str | None = None,
    are_new: bool = False,
) -> ImportResult:
    """Import files and folders. What cannot be read is refused, and the rest goes on.

    One import waits for another, since a table's plan holds only while its stored rows stay.
    With `are_new`, no row is taken for the correction of an erased one.
    """
    reader = _Reader(store.settings, store, paths, dataset, are_new)
    with store.engine.begin() as connection:
        lock(connection, "import")
        return _import(store, reader, columns, progress, only)


def _import(
    store: Store,
    reader: "_Reader",
    columns: Path | None,
    progress: Progress,
    only: Collection[Path] | None,
) -> ImportResult:
    began = datetime.now(UTC)
    for plan, arrivals in reader.read(columns, only, moves_shots=True):
        if plan:
            past_deadlocks(partial(_prepare, store, plan))
        for batch in _batches(arrivals, store.settings.batch_size):
            reader.result.add(save(store, batch, began, keep_links=store.settings.fetch))
            progress("collect", len(batch))
        if plan:
            _drop_earlier_labels(store, plan)
    with store.engine.begin() as connection:
        lock(connection, "collect")
        faults = reader.result.refused + reader.result.bad_pictures
        unreadable.keep_only(connection, reader.files_of_records, faults)
        unreadable.note(connection, faults)
        removed = reader.removed_repeats(connection)
        copies.delete(connection, removed)
        derive_again(connection, {key.post_id for key in removed})
        reader.result.post_ids |= move_shots(connection, plan_shots(connection).moves)
        datasets.drop_empty(connection)
        for table in reader.result.tables:
            if table.own_map:
                column_maps.write(connection, reader.origin(table.file, "sheet").key, table.own_map)
    return reader.result


def preview(
    settings: Settings,
    paths: Sequence[Path],
    columns: Path | None = None,
    dataset: str | None = None,
    are_new: bool = False,
) -> ImportResult:
    """Count what an import would do, and store nothing."""
    store = open_store(settings) if has_database(settings) else None
    reader = _Reader(settings, store, paths, dataset, are_new)
    result = reader.result
    seen: set[Identity] = set()
    for plan, arrivals in reader.read(columns):
        seen |= set(plan.renamed.values() if plan else ())
        for batch in _batches(arrivals, settings.batch_size):
            batch = [arrival for arrival in batch if arrival.is_counted]
            kept = _unerased(store, batch)
            if store:
                with store.engine.connect() as connection:
                    seen |= posts.ids_of(connection, [post.identity for post in kept]).keys()
            new = {post.identity for post in kept} - seen
            seen |= new
            result.partial += sum(post.is_partial for post in kept)
            result.add(ImportResult(len(new), len(kept) - len(new), len(batch) - len(kept)))
    return result


def read_without_storing(
    store: Store, paths: Sequence[Path]
) -> tuple[list[Post], list[Unreadable]]:
    """The posts under the ids that an import would give them, less the erased; and the refusals.

    The pictures in zips stay unpacked for as long as the store is in use.
    """
    zips = UnpackedZips(store.settings.home / UNPACKED)
    weakref.finalize(store.engine, zips.close)
    reader = _Reader(store.settings, store, paths, None)
    found = [
        post for _, arrivals in reader.read(kept_in=zips) for post in _unerased(store, arrivals)
    ]
    return found, reader.result.refused


def import_inbox(store: Store, progress: Progress = no_progress) -> ImportResult:
    """Import what is new or changed in the inbox. Its files stay where they are."""
    inbox = store.settings.inbox.absolute()
    remove_abandoned(store.settings.home / UNPACKED)
    with store.engine.connect() as connection:
        known = set((state.read(connection, "inbox") or "").split())
        maps = column_maps.changed_at(connection)
    signatures = _signatures(inbox, f"{version('physalia-etl')} {store.settings.fetch}", maps)
    changed = [file for file, signature in signatures.items() if signature not in known]
    if not changed:
        return ImportResult()
    only = affected_files(signatures, changed)
    result = import_paths(store, [inbox], progress=progress, only=only)
    again = {fault.file for fault in result.refused if fault.is_temporary}
    done = (signature for file, signature in signatures.items() if str(file) not in again)
    with store.engine.begin() as connection:
        state.write(connection, "inbox", " ".join(sorted(done)))
    return result


def _signatures(folder: Path, salt: str, maps: str) -> dict[Path, str]:
    """For each file, a word that changes whenever the file does. A table's changes with `maps`."""
    signatures = {}
    for file in folder.rglob("*"):
        # A file that is being moved may be gone by now.
        with suppress(OSError):
            if S_ISREG((status := file.stat()).st_mode):
                own = maps if suffix(file.name) in TABLE_SUFFIXES else ""
                facts = ascii((salt + own, str(file), status.st_size, status.st_ctime_ns))
                signatures[file] = hashlib.blake2b(facts.encode(), digest_size=8).hexdigest()
    return signatures


def _batches(arrivals: Sequence[Arrival], size: int) -> Iterator[Sequence[Arrival]]:
    return (arrivals[start : start + size] for start in range(0, len(arrivals), size))


def _unerased(store: Store | None, batch: Sequence[Arrival]) -> list[Post]:
    found = [arrival.post for arrival in batch]
    if not store:
        return found
    with store.engine.connect() as connection:
        is_erased = erasure.erased_among(connection, found)
    return [post for post, out in zip(found, is_erased, strict=True) if not out]


def _prepare(store: Store, plan: Plan) -> None:
    with store.engine.begin() as connection:
        tables.prepare(connection, plan)


def _drop_earlier_labels(store: Store, plan: Plan) -> None:
    """The table's labels replace those that 0.2.0 stored from the same path."""
    with store.engine.begin() as connection:
        if not (plan.arrivals and earlier_copies.exist(connection)):
            return
        lock(connection, "collect")
        file, hasher = Path(plan.arrivals[0].post.file), Hasher.of(connection)
        hashes = [hasher.file(str(path)) for path in (file, file.resolve())]
        identities = {one.post.identity for one in plan.arrivals} | plan.former_ids
        post_ids = posts.ids_of(connection, identities).values()
        derive_again(connection, earlier_copies.drop_labels(connection, post_ids, hashes))


def _where(post: Post) -> str:
    return f"{Path(post.file).name}, {say_position(post.position)}"


def _dataset_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    return "".join(filter(str.isprintable, name))


class _Reader:
    """Turns the records of one import into copies that know their origin."""

    def __init__(
        self,
        settings: Settings,
        store: Store | None,
        paths: Sequence[Path],
        dataset: str | None,
        are_new: bool = False,
    ) -> None:
        self.result = ImportResult()
        self.files_of_records: set[str] = set()
        self._exports: set[str] = set()
        self._settings, self._store, self._are_new = settings, store, are_new
        self._paths = [path.absolute() for path in paths]
        self._inbox = settings.inbox.resolve()
        self._roots = [path.resolve() for path in paths if path.is_dir()]
        self._name = None if dataset is None else _dataset_name(dataset)
        if self._name is not None and not 0 < len(self._name) <= MAX_NAME_CHARS:
            raise UserError(say("import.dataset_name", limit=MAX_NAME_CHARS))
        self._hasher = Hasher(b"")
        if store:
            with store.engine.connect() as connection:
                self._hasher = Hasher.of(connection)
        self.origin = cache(self._origin_of)
        self._shots: list[Arrival] = []
        self._seen: Counter[tuple[str, Identity, str]] = Counter()

    def read(
        self,
        columns: Path | None = None,
        only: Collection[Path] | None = None,
        *,
        moves_shots: bool = False,
        kept_in: UnpackedZips | None = None,
    ) -> Iterator[tuple[Plan | None, Sequence[Arrival]]]:
        """The records, and last the photos, since a record may turn out to have them."""
        remove_abandoned(self._settings.home / UNPACKED)
        with self._store.engine.connect() if self._store else nullcontext() as connection:
            maps = column_maps.read(connection) if connection else []
        with UnpackedZips(self._settings.home / UNPACKED) as own:
            zips = kept_in or own

            def key_of(table: Path) -> str:
                return self.origin(zips.as_packed(str(table)), "sheet").key

            items = read_paths(self._paths, columns, only, zips, maps, key_of)
            yield from self._records(self._noted(items))
            yield None, self._plan_shots(moves_shots)
            self.result.bad_pictures = [
                replace(one, file=zips.as_packed(one.file)) for one in self.result.bad_pictures
            ]

    def _plan_shots(self, moves_shots: bool) -> list[Arrival]:
        if not self._shots:
            return []
        if not moves_shots:
            self.result.bad_pictures += damaged_photos(self._shots)
        # A row's damaged photo has no post to which it could tie its album.
        damaged = {Path(one.file) for one in self.result.bad_pictures}
        shots = [one for one in self._shots if damaged.isdisjoint(one.post.files)]
        with self._store.engine.begin() if self._store else nullcontext() as connection:
            if connection and moves_shots:
                lock(connection, "collect")
            plan = plan_shots(connection, shots)
            if connection and moves_shots:
                self.result.post_ids |= move_shots(connection, plan.moves)
        self.result.erased += plan.erased
        return plan.arrivals

    def _records(
        self, records: Iterable[Post | Unreadable]
    ) -> Iterator[tuple[Plan | None, Sequence[Arrival]]]:
        """Each table whole, since it is compared with its last version, and the rest in batches."""
        table: list[str] = [""]

        def table_of(record: Post | Unreadable) -> str:
            is_row = record.row or "row " in record.position or record.file == table[0]
            table[0] = record.file if is_row else ""
            return table[0]

        for file, group in groupby(records, table_of):
            if file:
                plan = self._plan(file, list(group))
                yield plan, plan.arrivals
                continue
            found = (one for one in group if isinstance(one, Post))
            while batch := list(islice(found, self._settings.batch_size)):
                yield self._plan_batch(batch)

    def _plan_batch(self, batch: list[Post]) -> tuple[Plan | None, list[Arrival]]:
        """It has a plan only if stored posts must be renamed first."""
        renamed = {}
        if self._store and any(post.alias for post in batch):
            with self._store.engine.connect() as connection:
                batch = under_stored_ids(connection, batch)
                renamed = stored_under_aliases(connection, batch)
        arrivals = [self._arrival(post) for post in batch]
        return Plan(arrivals[0].origin, renamed=renamed) if renamed else None, arrivals

    def removed_repeats(self, connection: Connection) -> list[Key]:
        """The stored copies of posts that an export still holds, but fewer times than before."""
        removed = []
        for key, identity in copies.repeats_in(connection, self._exports).items():
            kind, _, number = key.slot.rpartition(" ")
            if 0 < self._seen[key.origin, identity, kind] < int(number):
                removed.append(key)
        return removed

    def _noted(self, records: Iterable[Item]) -> Iterator[Post | Unreadable]:
        for record in records:
            if isinstance(record, ColumnsRead):
                self.result.tables.append(record)
                continue
            if isinstance(record, LeftOut):
                self.result.left_out.append(record)
                continue
            if isinstance(record, Post) and record.format == PHOTO:
                origin = self.origin(Path(record.file).parent, "folder")
                self._shots.append(Arrival(record, origin, str(record.raw["sha256"])))
                continue
            if isinstance(record, Unreadable):
                self.result.refused.append(record)
            if record.position:
                self.files_of_records.add(record.file)
            yield record

    def _plan(self, file: str, records: list[Post | Unreadable]) -> Plan:
        with self._store.engine.connect() if self._store else nullcontext() as connection:
            plan = tables.plan_table(connection, self.origin(file, "sheet"), records, self._are_new)
        self.result.erased += plan.erased
        self.result.known += plan.exported
        self.result.gone += [row.identity[1] for row in plan.gone]
        corrected = (one.post for one in plan.arrivals if one.is_corrected)
        self.result.corrected += map(_where, corrected)
        self.result.like_erased += map(_where, plan.like_erased)
        return plan

    def _arrival(self, post: Post) -> Arrival:
        """A file that holds one post, as Instaloader's do, stands for its folder."""
        if post.position or post.file.lower().endswith(_JSON_LINES):
            origin = self.origin(post.file, "export")
            self._exports.add(origin.key)
        else:
            origin = self.origin(str(Path(post.file).parent), "folder")
        if SOURCES[post.source].has_contacts_in_paths:
            origin = replace(origin, path=replace_contacts(origin.path or ""))
        kind = f"{post.format} partial" if post.is_partial else post.format
        self._seen[key := (origin.key, post.identity, kind)] += 1
        return Arrival(post, origin, f"{kind} {self._seen[key]}")

    def _origin_of(self, path: str, word: str) -> Origin:
        real = Path(path).resolve()
        # A table that is saved again in another format stays in its dataset.
        group = real.with_suffix(".csv") if word == "sheet" else real
        if word == "folder":
            group = next((root for root in self._roots if real.is_relative_to(root)), real)
        name = self._name
        if real.is_relative_to(self._inbox):
            steps = real.relative_to(self._inbox).parts
            folders = steps if word == "folder" else steps[:-1]
            if len(folders) > 1 and folders[0].casefold() == "datasets":
                name = name or _dataset_name(folders[1])[:MAX_NAME_CHARS]
            group = self._inbox.joinpath(*steps[:1]) if word == "folder" else group
        # All that a zip holds is one dataset.
        folder = real if word == "folder" else real.parent
        group = next((above for above in (folder, *folder.parents) if above.is_file()), group)
        return Origin(self._key(real), str(real), name, word=word, group=self._key(group))

    def _key(self, real: Path) -> str:
        """A path in the inbox is counted from there, since the data home may move."""
        is_in_inbox = real.is_relative_to(self._inbox)
        return self._hasher.file(str(real.relative_to(self._inbox) if is_in_inbox else real))
