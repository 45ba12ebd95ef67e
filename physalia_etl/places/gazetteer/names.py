"""The index of names: exact, joined into a hashtag, or slightly misspelt."""

import gzip
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from physalia_etl.places.distance import Point
from physalia_etl.places.gazetteer import coast
from physalia_etl.places.gazetteer.tables import (
    DATA,
    NAMES_FILE,
    OUTLINE_ERROR_M,
    Entry,
    Kind,
    Need,
    Rank,
)
from physalia_etl.places.spelling import plain_words, standard_word

SHORTEST_MISSPELLING = 7

_BEACH_WORD = re.compile(r"praia\s+(?:d[aeo]s?\s+|d')?(?=\S)", re.IGNORECASE)
_SOFT_C, _SOFT_G = re.compile(r"c(?=[ei])"), re.compile(r"g(?=[ei])")
_DOUBLED = re.compile(r"(.)(?=\1)")
_SAME_SOUND = str.maketrans("zykw", "sicu", "h")


class Packaged(NamedTuple):
    """`words` are frequent, names among them. `everyday_words` mean something in lower case."""

    rows: dict[str, list[list[Any]]]
    joined: dict[str, str]
    words: frozenset[str]
    everyday_words: frozenset[str]
    country_codes: frozenset[str]
    tables: str


def split_beach_word(name: str) -> tuple[bool, str]:
    """Whether a name starts with "Praia", and the rest, under which the index keeps it."""
    match = _BEACH_WORD.match(name)
    return (True, name[match.end() :]) if match else (False, name)


def keys_of(name: str) -> list[str]:
    """A name's standard words, with its connectors and then, if it has any, without."""
    words = [standard_word(word) for word in plain_words(name)]
    keys = [" ".join(words), " ".join(word for word in words if word != "de")]
    return [key for key in dict.fromkeys(keys) if key]


def tables_digest() -> str:
    """A digest of the tables that the index is built from, to tell when it is out of date."""
    tables = ("beaches.csv", "foreign_beaches.csv", "names.toml")
    text = "".join((DATA / table).read_text("utf-8") for table in tables)
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def packaged_names() -> Packaged:
    names = json.loads(gzip.decompress(NAMES_FILE.read_bytes()))
    joined = {key.replace(" ", ""): key for key in names["entries"]} | names["joined"]
    return Packaged(
        names["entries"],
        joined,
        frozenset(names["words"].split()),
        frozenset(names["everyday_words"].split()),
        frozenset(names["country_codes"]),
        names["tables"],
    )


def sound_of(joined: str) -> str:
    """One spelling for letters that sound the same."""
    spelt = _SOFT_G.sub("j", _SOFT_C.sub("s", joined))
    spelt = spelt.replace("ch", "x").replace("qu", "c").replace("ph", "f")
    return _DOUBLED.sub("", spelt.translate(_SAME_SOUND))


def is_misspelling_of(words: Sequence[str], key: str) -> bool:
    """Several words may stand for a name only word for word, or if they sound just the same."""
    written, meant = ([word for word in each if word != "de"] for each in (words, key.split()))
    if len(words) == 1 or sound_of("".join(written)) == sound_of("".join(meant)):
        return True
    return len(written) == len(meant) and all(
        OSA.distance(sound_of(a), sound_of(b)) <= 1 for a, b in zip(written, meant, strict=True)
    )


class Names:
    """The packaged names, a map's beaches, and the user's own, which replace any spelt the same."""

    def __init__(
        self, own: Iterable[tuple[str, Entry]] = (), mapped: Sequence[tuple[str, Entry]] = ()
    ) -> None:
        packaged = packaged_names()
        self._rows = packaged.rows
        self._entries: dict[str, tuple[Entry, ...]] = {}
        self.words = packaged.words
        self.everyday_words = packaged.everyday_words
        self.country_codes = packaged.country_codes
        self.joined = dict(packaged.joined)
        bearers = Counter(keys_of(name)[-1] for name, _ in mapped)
        for name, entry in mapped:
            self._add_mapped(name, entry, is_unique=bearers[keys_of(name)[-1]] == 1)
        for name, entry in own:
            self._add(name, entry)
        self.keys = self._rows.keys() | self._entries.keys()
        self.prefixes = {key[:end] for key in self.keys for end in _word_ends(key)}

    def _add_mapped(self, name: str, beach: Entry, is_unique: bool) -> None:
        """Lend the beach's point to its entry under every alias. Without an entry, add one.

        A map has thousands of beaches with common names, so they outrank no namesake.
        """
        keys = keys_of(name)
        known = self._same_beach(beach, [entry for key in keys for entry in self.entries(key)])
        if known:
            for key in {*keys, *self._keys_by_spot.get((known.name, known.code), ())}:
                self._entries[key] = tuple(
                    entry._replace(point=beach.point, radius_m=beach.radius_m)
                    if (entry.name, entry.code, entry.is_spot) == (known.name, known.code, True)
                    else entry
                    for entry in self.entries(key)
                )
            return
        if is_unique and keys[0] not in self.words and not any(map(self.entries, keys)):
            beach = beach._replace(need=Need.BEACH_WORD, rank=Rank.LISTED)
        for key in keys:
            self.joined.setdefault("".join(plain_words(name)), key)
            self.joined.setdefault(key.replace(" ", ""), key)
            self._entries[key] = (*self.entries(key), beach)

    def _same_beach(self, beach: Entry, namesakes: Sequence[Entry]) -> Entry | None:
        """The outlines are coarse, so by a border the entry may be of the town next door."""
        spots = [entry for entry in namesakes if entry.is_spot and entry.rank > Rank.MINOR]
        here = [entry for entry in namesakes if entry.is_spot and entry.code == beach.code]
        if here or not spots or beach.point is None:
            return next(iter(here), None)
        towns = coast.municipalities_within(beach.point, OUTLINE_ERROR_M)
        return next((entry for entry in spots if entry.code in towns and not entry.point), None)

    @cached_property
    def _keys_by_spot(self) -> dict[tuple[str, int | None], list[str]]:
        keys = defaultdict(list)
        for key, rows in self._rows.items():
            for _, name, _, _, _, code, *_ in rows:
                keys[name, code].append(key)
        return keys

    def _add(self, name: str, entry: Entry) -> None:
        for key in keys_of(name):
            self.joined["".join(plain_words(name))] = self.joined[key.replace(" ", "")] = key
            # Namesakes elsewhere remain, for texts that name their municipality or state.
            self._entries[key] = (
                entry,
                *(
                    other if other.rank is Rank.OWN else other._replace(need=Need.SUPPORT)
                    for other in self.entries(key)
                    if other.code != entry.code and other.kind is not Kind.PHRASE
                ),
            )

    def entries(self, key: str) -> tuple[Entry, ...]:
        if key not in self._entries and key in self._rows:
            self._entries[key] = tuple(
                Entry(Kind(kind), name, Need(need), Rank(rank), area, code, at and Point(*at), r)
                for kind, name, need, rank, area, code, at, r in self._rows[key]
            )
        return self._entries.get(key, ())

    def differences(self, other: "Names") -> set[str]:
        """The names, and the starts of names, that mean something else in `other`, joined."""
        touched = self._entries.keys() | other._entries.keys()
        keys = {key for key in touched if self.entries(key) != other.entries(key)}
        return {key.replace(" ", "") for key in keys | (self.prefixes ^ other.prefixes)} | {
            joined
            for joined, key in self.joined.items() | other.joined.items()
            if key in keys or self.joined.get(joined) != other.joined.get(joined)
        }

    def located_spots(self) -> list[Entry]:
        """The beaches, villages and islands that have a point."""
        keys = {key for key, rows in self._rows.items() if any(row[6] for row in rows)}
        entries = (
            entry for key in sorted(keys | self._entries.keys()) for entry in self.entries(key)
        )
        return [entry for entry in entries if entry.is_spot and entry.point]

    def coastal(self) -> Iterator[tuple[str, Entry]]:
        for key in sorted(self.keys):
            yield from ((key, entry) for entry in self.entries(key) if entry.has_shore)

    @cached_property
    def _by_sound(self) -> dict[str, str]:
        return {
            sound_of(joined): key
            for joined, key in self.joined.items()
            if len(joined) >= SHORTEST_MISSPELLING - 1
            and any(map(_is_worth_correcting, self._entries.get(key) or self._rows[key]))
        }

    @cached_property
    def _alike(self) -> dict[tuple[str, int], list[str]]:
        """The sounds by first letter, which few misspellings change, and by length, within one."""
        alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for sound in self._by_sound:
            for length in range(len(sound) - 1, len(sound) + 2):
                alike[sound[0], length].append(sound)
        return dict(alike)

    def correct(self, joined: str) -> str | None:
        """The key of the one name that sounds the same, or in a long name one letter apart."""
        if len(joined) < SHORTEST_MISSPELLING - 1:
            return None
        sound = sound_of(joined)
        if sound in self._by_sound or len(sound) < SHORTEST_MISSPELLING:
            return self._by_sound.get(sound)
        alike = self._alike.get((sound[0], len(sound)), [])
        close = process.extract(sound, alike, scorer=OSA.distance, score_cutoff=1)
        keys = {self._by_sound[match[0]] for match in close}
        return min(keys) if len({key.replace(" de ", " ") for key in keys}) == 1 else None


def _is_worth_correcting(row: Sequence[Any]) -> bool:
    kind, _, _, rank, *_ = row
    return bool(rank > (Rank.LISTED if kind == Kind.MUNICIPALITY else Rank.MINOR))


def _word_ends(key: str) -> Iterator[int]:
    end = key.find(" ")
    while end > 0:
        yield end
        end = key.find(" ", end + 1)
    yield len(key)
