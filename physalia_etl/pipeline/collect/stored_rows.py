"""The stored rows that bear on a table, as its present column map would read them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from physalia_etl.post import Identity, Post, TableRow
from physalia_etl.sources.personal import mask_people
from physalia_etl.sources.sheets.person_headings import names_a_person
from physalia_etl.store.posts import copies, datasets, earlier_copies, earlier_digests, posts
from physalia_etl.store.posts.copies import StoredRow
from physalia_etl.store.posts.datasets import Origin
from physalia_etl.store.posts.earlier_copies import Unclaimed
from physalia_etl.store.privacy import erased_rows, erasure
from physalia_etl.store.privacy.erased_rows import ErasedRow
from physalia_etl.store.privacy.hashing import HashedRow, Hasher

# A column that has this much of a former column's values is that column under another name.
_SHARE_OF_A_COLUMN = 0.8
_MAX_AUTHORS_TRIED = 4


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of the new version. It has no `post` if it was refused.

    `written` has the digest of its cells as written, and then those of the records that 0.2.0 or
    0.3.0 may have stored for it.
    """

    post: Post | None
    row: TableRow
    hashed: HashedRow
    written: tuple[str, ...]

    @property
    def named(self) -> Identity | None:
        return self.post.identity if self.post and self.post.source_id else None


@dataclass
class Stored:
    """`previous` is the version to compare with, and `earlier` has 0.2.0's posts by `written`.

    If another map read the stored rows, `former_columns` has the key that it gave each column.
    """

    own: list[StoredRow] = field(default_factory=list)
    previous: list[StoredRow] = field(default_factory=list)
    elsewhere: dict[str, list[StoredRow]] = field(default_factory=lambda: defaultdict(list))
    former_columns: dict[str, str] = field(default_factory=dict)
    earlier: dict[str, Identity] = field(default_factory=dict)
    unclaimed: dict[Identity, Unclaimed] = field(default_factory=dict)
    taken_ids: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    erased_rows: list[ErasedRow] = field(default_factory=list)

    def former_ids(self, entry: Entry) -> tuple[Identity, ...]:
        """The ids that 0.2.0 may have given the row, the likeliest first."""
        return *filter(None, map(self.earlier.get, entry.written)), *entry.row.former_ids


def entries_of(
    connection: Connection | None, hasher: Hasher, rows: Iterable[tuple[Post | None, TableRow]]
) -> list[Entry]:
    has_earlier = connection and earlier_digests.exist(connection)
    entries = []
    for post, row in rows:
        records = _possible_records(post, row) if post and has_earlier else ()
        masked = (mask_people(record, hasher.name).items() for record in records)
        written = dict.fromkeys(map(hasher.written, (row.written, *masked)))
        entries.append(Entry(post, row, hasher.row(row), tuple(written)))
    return entries


def _possible_records(post: Post, row: TableRow) -> Iterator[Mapping[str, object]]:
    """A record hides its author's name in every cell, and only its map said who that was."""
    yield post.raw
    texts = " ".join(text for _, text in row.written).casefold()
    cells = {f"person: {key}" if names_a_person(key) else key: text for key, text in row.written}
    repeated = [
        key for key, text in cells.items() if text[0].isalpha() and texts.count(text.casefold()) > 1
    ]
    if repeated:
        yield cells
    for author in repeated[:_MAX_AUTHORS_TRIED]:
        yield {"author_name" if key == author else key: text for key, text in cells.items()}


def read_stored(connection: Connection, origin: Origin, entries: Sequence[Entry]) -> Stored:
    rereader = _Rereader(entries)
    stored = Stored(own := rereader.table(copies.rows_of(connection, origin.key)), own)
    known = {one.row.digest for one in own}
    unknown = [entry for entry in entries if entry.hashed.digest not in known]
    digests = {entry.hashed.digest for entry in unknown}
    written = {digest for entry in unknown for digest in entry.written}
    alike = rereader.rows(copies.rows_like(connection, origin.key, digests, written))
    for one in alike:
        stored.elsewhere[one.row.digest].append(one)
    if not own:
        stored.previous = rereader.table(_saved_under_another_name(connection, origin, alike))
    stored.former_columns = rereader.former_columns()
    if earlier_copies.exist(connection):
        stored.earlier = earlier_copies.written_as(connection, written)
        former = {identity for entry in entries for identity in stored.former_ids(entry)}
        stored.unclaimed = earlier_copies.unclaimed(connection, former)
    starts = {id_of(entry.row) for entry in entries if not entry.named}
    stored.taken_ids = posts.source_ids_from(connection, starts)
    stored.erased = erasure.blocklist(connection)
    for key in {origin.key, *(one.key.origin for one in stored.previous), *rereader.origins}:
        stored.erased_rows += erased_rows.read(connection, key)
    return stored


class _Rereader:
    """Gives a stored row the cells of the entry that is written alike, though read otherwise."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        # Of the tables that another map has read.
        self.origins: set[str] = set()
        self._digests = {entry.hashed.digest for entry in entries}
        self._rows = [entry.hashed for entry in entries]
        # Rows that have the same words in other columns are written alike.
        self._exact: dict[str, dict[str, HashedRow]] = defaultdict(dict)
        for entry in entries:
            self._exact[entry.written[0]].setdefault(entry.hashed.digest, entry.hashed)
        self._by_record = {one: entry.hashed for entry in entries for one in entry.written[1:]}
        self._moves: Counter[tuple[str, str]] = Counter()

    def rows(self, stored: Iterable[StoredRow]) -> list[StoredRow]:
        return [self._reread(one) or one for one in stored]

    def table(self, stored: Sequence[StoredRow]) -> list[StoredRow]:
        """A row that has changed since then only gets its columns' present keys."""
        found = [self._reread(one) for one in stored]
        if not self._moves:
            self._moves = _same_values([one.row for one in stored], self._rows)
        keys = {old: new for new, old in self.former_columns().items()}
        return [
            reread or replace(one, row=replace(one.row, cells=renamed(one.row.cells, keys)))
            for one, reread in zip(stored, found, strict=True)
        ]

    def former_columns(self) -> dict[str, str]:
        """Each column goes with the former one that most often holds the same value."""
        found: dict[str, str] = {}
        for new, old in sorted(self._moves, key=lambda pair: (-self._moves[pair], len(set(pair)))):
            if new not in found and old not in found.values():
                found[new] = old
        return {new: old for new, old in found.items() if new != old}

    def _reread(self, stored: StoredRow) -> StoredRow | None:
        written, old = stored.written_digest or "", stored.row
        alike = self._exact.get(written, {})
        if old.digest in (alike or self._digests):
            return stored
        nearest = max(
            alike.values(), key=lambda one: len(one.cells.items() & old.cells.items()), default=None
        )
        if not (new := nearest or self._by_record.get(written)):
            return None
        self.origins.add(stored.key.origin)
        names = defaultdict(list)
        for name, value in old.cells.items():
            names[value].append(name)
        self._moves.update((key, name) for key in new.cells for name in names[new.cells[key]])
        return replace(stored, row=replace(new, sheet=old.sheet))


def _same_values(
    stored: Sequence[HashedRow], rows: Collection[HashedRow]
) -> Counter[tuple[str, str]]:
    """For each new column and each that went, the values that they share, if those are most."""
    before, now = ({key for row in one for key in row.cells} for one in (stored, rows))
    values = {key: Counter(row.cells.get(key, "") for row in rows) for key in now - before}
    shared: Counter[tuple[str, str]] = Counter()
    for old in sorted(before - now) if values else ():
        held = Counter(row.cells[old] for row in stored if old in row.cells)
        for new in sorted(values):
            if (size := (held & values[new]).total()) >= _SHARE_OF_A_COLUMN * held.total():
                shared[new, old] = size
    return shared


def renamed(cells: Mapping[str, str], keys: Mapping[str, str]) -> dict[str, str]:
    return {keys.get(key, key): value for key, value in cells.items()}


def _saved_under_another_name(
    connection: Connection, origin: Origin, alike: Sequence[StoredRow]
) -> list[StoredRow]:
    """The rows of the dataset's other table of which the new one holds at least half, if any."""
    dataset = datasets.of_origin(connection, origin)
    others = copies.origins_in(connection, dataset.name) if dataset else set()
    shared = Counter(one.key.origin for one in alike if one.key.origin in others)
    if not shared:
        return []
    ((key, size),) = shared.most_common(1)
    rows = copies.rows_of(connection, key)
    return rows if 2 * size >= sum(row.number is not None for row in rows) else []


def id_of(row: TableRow) -> str:
    return hashlib.sha256(ascii(sorted(row.cells.items())).encode()).hexdigest()[:20]
