"""Keyed hashes, which let posts be matched by author without keeping who the author is."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sqlalchemy import Connection

from physalia_etl.post import Content, TableRow
from physalia_etl.sources.personal import person_key
from physalia_etl.sources.sheets.row_cells import plain_value
from physalia_etl.store.db import state
from physalia_etl.tabular.cells import fold, is_blank

# 4CAT can replace each author by a digest, which is longer than any real id or handle.
_PSEUDONYM = re.compile(r"[0-9a-f]{41,}")
_HASH = re.compile(r"[0-9a-f]{32}")
_LONGEST_TICK = len("sim")


@dataclass(frozen=True, slots=True)
class HashedRow:
    """A `TableRow` as keyed hashes. `digest` is of all its cells, and `pictures` of that one."""

    sheet: str
    cells: dict[str, str]
    labels: str
    pictures: str
    digest: str


@dataclass(frozen=True)
class Hasher:
    key: bytes = field(repr=False)

    @classmethod
    def of(cls, connection: Connection) -> "Hasher":
        return cls(hashlib.sha256(str(state.read(connection, "hash_key")).encode()).digest())

    def name(self, name: str) -> str:
        return self._hash(name.strip().removeprefix("@").casefold())

    def author(self, source: str, id_or_handle: str | None) -> str | None:
        """One handle or number can be two people on two services, so the source is part of it."""
        if not id_or_handle:
            return None
        digest = self._hash(f"author {source} {self.name(id_or_handle)}")
        # Where copies of a post merge the longer value wins, and that must be the real author.
        return digest[:-1] if _PSEUDONYM.fullmatch(id_or_handle) else digest

    def person(self, name: str) -> str:
        """A name, an e-mail address or a telephone number, however it is spelt."""
        return self._hash(f"person {person_key(name)}")

    def hash_people(self, source: str, content: Content) -> Content:
        return replace(
            content,
            author_id=self.author(source, content.author_id),
            author_handle=self.author(source, content.author_handle),
            people=tuple(sorted(set(map(self.person, content.people)))),
        )

    def row(self, row: TableRow) -> HashedRow:
        cells = {_short(self, name): _short(self, value) for name, value in row.cells.items()}
        sheet, labels, pictures = row.sheet, row.labels, row.cells.get("pictures", "")
        return HashedRow(
            _short(self, sheet),
            cells,
            _short(self, labels),
            _short(self, pictures),
            self.cells(cells),
        )

    def written(self, cells: Iterable[tuple[str, object]]) -> str:
        """Of a row's headings and texts. A text and the `name` made of it count alike."""
        found = (_written(self, heading, str(text)) for heading, text in cells)
        return self._hash(f"written {sorted(filter(None, found))}")

    def columns(self, names: frozenset[str]) -> frozenset[str]:
        return _columns(self, names)

    def cells(self, hashed: Mapping[str, str]) -> str:
        return self._hash(f"row {sorted(hashed.items())}")

    def post(self, source: str, source_id: str) -> str:
        return self._hash(f"post {source} {source_id}")

    def file(self, path: str) -> str:
        return self._hash(f"file {path}")

    def _hash(self, text: str) -> str:
        return hashlib.blake2b(
            text.encode(errors="replace"), key=self.key, digest_size=16
        ).hexdigest()


@lru_cache(maxsize=4096)
def _short(hasher: Hasher, text: str) -> str:
    """A cell is compared only with its own column's, so a short hash will do."""
    return hasher.cells({"": text})[:12]


@lru_cache(maxsize=4096)
def _written(hasher: Hasher, heading: str, text: str) -> str:
    """Words go without their heading, since a record renames the column of an author."""
    if is_blank(text):
        return ""
    if (value := plain_value(text)) or len(text) <= _LONGEST_TICK:
        return f"{fold(heading)}={value or text.casefold()}"
    return text if _HASH.fullmatch(text) else hasher.name(text)


@lru_cache(maxsize=16)
def _columns(hasher: Hasher, names: frozenset[str]) -> frozenset[str]:
    return frozenset(_short(hasher, name) for name in names)
