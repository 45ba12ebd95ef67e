"""Giving each row of a table its post, by comparing the table with what is stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlalchemy import Connection

from physalia_etl.copies.corrected_rows import (
    Comparison,
    Row,
    compare,
    places_now,
    without_running_numbers,
)
from physalia_etl.pipeline.collect.aliases import under_stored_ids
from physalia_etl.pipeline.collect.deriving import derive_again, rename_or_join
from physalia_etl.pipeline.collect.saving import Arrival, file_hashes
from physalia_etl.pipeline.collect.stored_rows import (
    Entry,
    Stored,
    entries_of,
    id_of,
    read_stored,
    renamed,
)
from physalia_etl.pipeline.collect.upgraded_rows import takeovers
from physalia_etl.post import Identity, Post, Unreadable
from physalia_etl.sources.registry import DARWIN_CORE, SHEET, is_known_by_cells
from physalia_etl.store.db.statements import as_json, lock
from physalia_etl.store.posts import copies, datasets, earlier_copies, posts
from physalia_etl.store.posts.copies import Key, StoredRow
from physalia_etl.store.posts.datasets import Origin
from physalia_etl.store.privacy import erased_rows, erasure
from physalia_etl.store.privacy.erased_rows import ErasedRow
from physalia_etl.store.privacy.hashing import Hasher

_DAY_COLUMNS = frozenset({"posted_at", "observed_on", "day"})


@dataclass
class Plan:
    """What importing a table will do.

    `numbers` is the new order of its stored rows. `renamed` are the posts whose row now names a
    post, and `handed_over` those of 0.2.0, among its `former_ids`, that a row takes for its own.
    `exported` counts the rows that this database had itself exported. They bring nothing new.
    `like_erased` are kept out since they may correct an erased row. `let_in` has the digests of
    those that the user says do not, and `kept_out` those of the erased rows as they are now read.
    """

    origin: Origin
    arrivals: list[Arrival] = field(default_factory=list)
    erased: int = 0
    exported: int = 0
    numbers: dict[Key, int | None] = field(default_factory=dict)
    gone: list[StoredRow] = field(default_factory=list)
    replaced: list[Key] = field(default_factory=list)
    renamed: dict[int, Identity] = field(default_factory=dict)
    handed_over: dict[Key, Arrival] = field(default_factory=dict)
    former_ids: set[Identity] = field(default_factory=set)
    erased_rows: dict[str, ErasedRow] = field(default_factory=dict)
    like_erased: list[Post] = field(default_factory=list)
    let_in: set[str] = field(default_factory=set)
    kept_out: set[str] = field(default_factory=set)


def plan_table(
    connection: Connection | None,
    origin: Origin,
    records: Sequence[Post | Unreadable],
    are_new: bool = False,
) -> Plan:
    """It only reads. Without a connection, nothing is taken to be stored.

    With `are_new`, no row is taken for the correction of an erased one.
    """
    hasher = Hasher.of(connection) if connection else Hasher(b"")
    exported = _exported(connection, records) if connection else set()
    others = [one for one in records if not (isinstance(one, Post) and one.identity in exported)]
    split = [one for one in others if one.row]
    rows = without_running_numbers([one.row for one in split if one.row])
    read = [one for one in split if isinstance(one, Post)]
    named = iter(under_stored_ids(connection, read) if connection else read)
    found = (next(named) if isinstance(one, Post) else None for one in split)
    entries = entries_of(connection, hasher, zip(found, rows, strict=True))
    stored = read_stored(connection, origin, entries) if connection else Stored()
    plan = _Planner(origin, hasher, stored, are_new).plan(
        entries, is_whole=len(entries) == len(others)
    )
    return replace(plan, exported=len(records) - len(others))


def _exported(connection: Connection, records: Sequence[Post | Unreadable]) -> set[Identity]:
    """As a copy, such a row would pass for a second opinion on the post that it was made from."""
    source = DARWIN_CORE.name
    ids = [one.source_id for one in records if isinstance(one, Post) and one.source == source]
    return {(source, found) for found in posts.occurrence_ids_among(connection, ids)}


def prepare(connection: Connection, plan: Plan) -> None:
    """Change the stored rows as planned, before the new ones are saved."""
    lock(connection, "collect")
    copies.number_rows(connection, plan.numbers)
    copies.set_gone(connection, [row.key for row in plan.gone])
    copies.delete(connection, plan.replaced)
    if plan.handed_over or plan.erased_rows:
        datasets.enter(connection, plan.origin)
    erasure.add_to_blocklist(connection, plan.kept_out)
    erased_rows.delete(connection, plan.let_in)
    erased_rows.write(connection, plan.origin.key, plan.erased_rows.values())
    for key, arrival in plan.handed_over.items():
        has_files = any(ref.path for ref in arrival.post.pictures)
        row = as_json(arrival.table_row)
        earlier_copies.hand_over(connection, key, row, keep_pictures=not has_files)
    changed = {key.post_id for key in (*plan.replaced, *(row.key for row in plan.gone))}
    changed |= {_rename(connection, *item) for item in plan.renamed.items()}
    derive_again(connection, changed)


def _rename(connection: Connection, post_id: int, identity: Identity) -> int:
    copies.move_slots(connection, post_id, _moved("", post_id))
    return rename_or_join(connection, post_id, identity)


def _moved(slot: str, post_id: int) -> str:
    """A renamed post's slots must differ from those of the post that it joins."""
    return f"{slot} of {post_id}"


class _Planner:
    """A row's `number` is its order among the table's rows, where equal rows count once."""

    def __init__(self, origin: Origin, hasher: Hasher, stored: Stored, are_new: bool) -> None:
        self._hasher, self._stored, self._are_new = hasher, stored, are_new
        self._plan = Plan(origin, former_ids=set(stored.unclaimed))
        self._slots = {(one.identity, one.key.slot) for one in stored.own}
        self._used = {one.identity for one in stored.own}
        self._erased_columns = {tuple(one.columns) for one in stored.erased_rows}
        noted = {one.digest for one in stored.erased_rows}
        self._plan.let_in = noted - stored.erased if are_new else set()
        self._blocked = stored.erased | (noted - self._plan.let_in)
        self._arrivals: dict[int, Arrival] = {}

    def plan(self, entries: Sequence[Entry], is_whole: bool) -> Plan:
        """A table is not whole if some row could not even be split into cells."""
        equal: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            equal[entry.hashed.digest, entry.hashed.labels].append(entry)
        unique, previous = [group[0] for group in equal.values()], self._stored.previous
        rows = [self._row(entry) for entry in unique]
        found = compare([_stored_row(one) for one in previous], rows)
        for new, old in found.pairs.items():
            self._keep(new, unique[new], previous[old], new in found.corrected)
        unpaired = {new: entry for new, entry in enumerate(unique) if new not in found.pairs}
        # Saving keeps an erased post out by its id, but knows nothing of a row's former ids.
        erased = {
            new: unpaired.pop(new)
            for new, entry in list(unpaired.items())
            if rows[new].is_erased and (entry.row.former_ids or not entry.named)
        }
        corrections = self._follow_erased(erased, unpaired, found)
        erased |= {new: unpaired.pop(new) for new in corrections}
        for _, entry in sorted(erased.items()):
            if not self._stored.erased.isdisjoint(self._hashes(entry)):
                self._plan.kept_out.add(entry.hashed.digest)
            elif entry.post:
                self._plan.like_erased.append(entry.post)
        self._add_unpaired(unpaired)
        for number, (first, *repeats) in enumerate(equal.values()):
            if arrival := self._arrivals.get(number):
                self._plan.arrivals.append(arrival)
                self._plan.arrivals += [replace(arrival, is_corrected=False) for _ in repeats]
            elif first.post:
                self._plan.erased += 1 + len(repeats)
        if is_whole and previous is self._stored.own:
            self._leave(set(range(len(previous))) - set(found.pairs.values()), found.gone)
        return self._plan

    def _row(self, entry: Entry) -> Row:
        hashed = entry.hashed
        columns = self._hasher.columns(entry.row.columns)
        is_erased = bool(self._blocked) and not self._blocked.isdisjoint(self._hashes(entry))
        return Row(
            hashed.sheet, hashed.cells, hashed.labels, entry.named, columns,
            is_refused=entry.post is None, is_erased=is_erased,
        )  # fmt: skip

    def _readings(self, entry: Entry) -> list[Mapping[str, str]]:
        """Its cells under today's keys, and under those of the map that read the table before."""
        cells, keys = entry.hashed.cells, self._stored.former_columns
        return [cells, renamed(cells, keys)] if keys else [cells]

    def _hashes(self, entry: Entry) -> set[str]:
        """Any of these keeps the row out, even with cells that were empty when it was erased."""
        hashes = {entry.hashed.digest, *entry.written}
        hashes |= {self._hasher.post(*one) for one in entry.row.former_ids}
        hashes |= {
            self._hasher.cells({name: cells[name] for name in names})
            for cells in self._readings(entry)
            for names in self._erased_columns
            if all(name in cells for name in names)
        }
        return hashes | erasure.hashes_of(self._hasher, entry.post) if entry.post else hashes

    def _follow_erased(
        self, erased: Mapping[int, Entry], others: Mapping[int, Entry], found: Comparison
    ) -> set[int]:
        """Note where the erased rows now stand, and return the others that may correct one."""
        stored = [one for one in self._stored.erased_rows if one.digest not in self._plan.let_in]
        noted = self._plan.erased_rows
        noted |= {one.digest: replace(one, row_number=None) for one in stored}
        present: set[str] = set()
        for number, entry in erased.items():
            noted[entry.hashed.digest] = ErasedRow.of(self._hasher, entry.hashed.cells, number)
            present |= self._hashes(entry)
        corrections: set[int] = set()
        if self._are_new or not (stored and found.pairs.keys() - found.corrected):
            return corrections
        old_numbers = {new: self._stored.previous[old].number for new, old in found.pairs.items()}
        moves = sorted((old, new) for new, old in old_numbers.items() if old is not None)
        for one in stored:
            if one.row_number is None or one.digest in present:
                continue
            for number in places_now(one.row_number, moves):
                if (other := others.get(number)) and self._may_correct(other, one):
                    cells = other.hashed.cells
                    noted[other.hashed.digest] = ErasedRow.of(self._hasher, cells, number)
                    corrections.add(number)
                    break
        return corrections

    def _may_correct(self, entry: Entry, erased: ErasedRow) -> bool:
        """A row with another day and another count is the next row of a log."""
        days = self._hasher.columns(_DAY_COLUMNS)
        numbers = frozenset(key for key, text in entry.row.cells.items() if text.isdigit())
        counts = self._hasher.columns(numbers - _DAY_COLUMNS - {"month", "year"})
        changes = (erased.changes_in(self._hasher, cells) for cells in self._readings(entry))
        return any(one is not None and not (one & days and one & counts) for one in changes)

    def _add_unpaired(self, entries: Mapping[int, Entry]) -> None:
        rows = {
            at: (one.post, self._stored.former_ids(one)) for at, one in entries.items() if one.post
        }
        formers = takeovers(rows, self._stored.unclaimed)
        for number, former in formers.items():
            self._take_over(number, entries[number], former)
        for number in sorted(rows.keys() - formers.keys()):
            entry = entries[number]
            old = self._same_elsewhere(entry)
            identity = self._identity(entry, old) if old else entry.named or self._new(entry)
            self._add(number, entry, identity)

    def _identity(self, entry: Entry, old: StoredRow) -> Identity:
        """That of the stored row's post, unless that post must be renamed.

        The row may now name a post. Or a column map may show a Darwin Core table to be the user's.
        """
        assert entry.post
        is_claimed = (old.identity[0], entry.post.source) == (DARWIN_CORE.name, SHEET.name)
        identity = entry.named or (self._new(entry) if is_claimed else old.identity)
        if identity != old.identity:
            self._plan.renamed[old.key.post_id] = identity
            self._used.add(old.identity)
        return identity

    def _keep(self, number: int, entry: Entry, old: StoredRow, is_corrected: bool) -> None:
        if is_own := old.key.origin == self._plan.origin.key:
            self._plan.numbers[old.key] = number
        if not entry.post:
            return
        identity, slot = self._identity(entry, old), old.key.slot
        if identity != old.identity:
            slot = _moved(slot, old.key.post_id)
        self._add(number, entry, identity, slot if is_own else None, is_corrected)

    def _take_over(self, number: int, entry: Entry, former: Identity) -> None:
        post_id = self._stored.unclaimed[former].post_id
        # 0.2.0 took any word for a shortcode.
        is_mistaken = former in entry.row.former_ids and not is_known_by_cells(former)
        identity = entry.named or (self._new(entry) if is_mistaken else former)
        slot = "row 1"
        key = Key(post_id, self._plan.origin.key, slot)
        if identity != former:
            self._plan.renamed[post_id] = identity
            slot = _moved(slot, post_id)
        self._plan.handed_over[key] = self._add(number, entry, identity, slot)

    def _same_elsewhere(self, entry: Entry) -> StoredRow | None:
        """Another table's row that has the same cells, and no other photo."""
        alike = self._stored.elsewhere.get(entry.hashed.digest, [])
        files = file_hashes(entry.post) if entry.post and any(one.files for one in alike) else set()
        for one in sorted(alike, key=lambda one: one.row.labels != entry.hashed.labels):
            has_other_photo = files and one.files and files.isdisjoint(one.files)
            is_other_post = entry.named and not is_known_by_cells(one.identity)
            if not (one.identity in self._used or has_other_photo or is_other_post):
                return one
        return None

    def _new(self, entry: Entry) -> Identity:
        assert entry.post
        start = id_of(entry.row)
        names = (f"{start}-{n}" if n > 1 else start for n in count(1))
        name = next(name for name in names if name not in self._stored.taken_ids)
        self._stored.taken_ids.add(name)
        return entry.post.source, name

    def _add(
        self,
        number: int,
        entry: Entry,
        identity: Identity,
        slot: str | None = None,
        is_corrected: bool = False,
    ) -> Arrival:
        assert entry.post
        names = (f"row {n}" for n in count(1))
        slot = slot or next(name for name in names if (identity, name) not in self._slots)
        self._slots.add((identity, slot))
        self._used.add(identity)
        post = replace(entry.post, source=identity[0], source_id=identity[1], row=None)
        arrival = Arrival(
            post,
            self._plan.origin,
            slot,
            entry.hashed,
            number,
            is_corrected,
            written_digest=entry.written[0],
        )
        self._arrivals[number] = arrival
        return arrival

    def _leave(self, unpaired: set[int], gone: set[int]) -> None:
        """A stored row that is not in the table stays, unless another row speaks for its post."""
        present = {arrival.post.identity for arrival in self._arrivals.values()}
        for old in sorted(unpaired):
            row = self._stored.own[old]
            if row.identity in present:
                self._plan.replaced.append(row.key)
                continue
            self._plan.numbers[row.key] = None
            if old in gone:
                self._plan.gone.append(row)


def _stored_row(stored: StoredRow) -> Row:
    named = None if is_known_by_cells(stored.identity) else stored.identity
    row = stored.row
    return Row(row.sheet, row.cells, row.labels, named, is_current=stored.number is not None)
