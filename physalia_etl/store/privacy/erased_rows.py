"""Where erased rows stand in their tables, so that they stay out when their cells change."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations

from sqlalchemy import Connection, text

from physalia_etl.copies.corrected_rows import MAX_CORRECTED_CELLS
from physalia_etl.store.db.statements import insert
from physalia_etl.store.privacy.hashing import Hasher

# A wide table's columns are left out in groups, so that a row never has more than 66 hashes.
_COLUMN_GROUPS = 12
_FEWEST_CELLS_HASHED = 2


@dataclass(frozen=True, slots=True)
class ErasedRow:
    """It has no hash of a single cell, since a town or a day could be guessed from one.

    `columns` are those that were filled. Each of `partial_digests` leaves out as many of them as a
    correction may change. `row_number` is its order in the table's last version, if it was there.
    """

    digest: str
    columns: list[str]
    partial_digests: list[str]
    row_number: int | None

    @classmethod
    def of(cls, hasher: Hasher, cells: Mapping[str, str], number: int | None) -> "ErasedRow":
        columns = sorted(cells)
        digests = [digest for digest, _ in _partial_digests(hasher, cells, columns)]
        return cls(hasher.cells(cells), columns, digests, number)

    def changes_in(self, hasher: Hasher, cells: Mapping[str, str]) -> set[str] | None:
        """The columns in which these cells surely differ. None if they are no correction."""
        found = _partial_digests(hasher, cells, self.columns)
        omitted = [names for digest, names in found if digest in self.partial_digests]
        # Of a group of columns, the hashes do not show which one changed.
        groups = (self.columns[at::_COLUMN_GROUPS] for at in range(_COLUMN_GROUPS))
        alone = {group[0] for group in groups if len(group) == 1}
        return alone.intersection(*omitted) if omitted else None


def _partial_digests(
    hasher: Hasher, cells: Mapping[str, str], columns: Sequence[str]
) -> Iterator[tuple[str, set[str]]]:
    """Each comes with the columns that it leaves out."""
    groups = {name: at % _COLUMN_GROUPS for at, name in enumerate(columns)}
    spare = max(0, min(MAX_CORRECTED_CELLS, len(columns) - _FEWEST_CELLS_HASHED))
    for omitted in combinations(sorted(set(groups.values())), spare):
        kept = {name: cells.get(name, "") for name in columns if groups[name] not in omitted}
        yield hasher.cells(kept), set(columns) - kept.keys()


def read(connection: Connection, origin: str) -> list[ErasedRow]:
    query = """
        SELECT digest, columns, partial_digests, row_number FROM erased_row
        WHERE origin = :origin ORDER BY digest"""
    return [ErasedRow(*row) for row in connection.execute(text(query), {"origin": origin})]


def write(connection: Connection, origin: str, rows: Collection[ErasedRow]) -> None:
    values = [asdict(row) | {"origin": origin} for row in rows]
    insert(connection, "erased_row", values, replace_on=["origin", "digest"])


def delete(connection: Connection, digests: Collection[str]) -> None:
    if digests:
        statement = text("DELETE FROM erased_row WHERE digest = ANY(:digests)")
        connection.execute(statement, {"digests": list(digests)})


def note(connection: Connection, post_ids: Collection[int], sources: Collection[str]) -> set[str]:
    """Note these posts' rows, for these sources only, and return their digests."""
    query = """
        SELECT origin, table_row -> 'cells', row_number FROM post_copy JOIN post ON id = post_id
        WHERE id = ANY(:ids) AND source = ANY(:sources) AND table_row IS NOT NULL"""
    values = {"ids": list(post_ids), "sources": list(sources)}
    hasher, digests = Hasher.of(connection), set()
    for origin, cells, number in connection.execute(text(query), values).all():
        write(connection, origin, [row := ErasedRow.of(hasher, cells, number)])
        digests.add(row.digest)
    return digests
