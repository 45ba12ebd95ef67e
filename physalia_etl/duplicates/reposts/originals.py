"""Finding each file's original: the earliest file that holds the same picture.

Files are tried earliest first and the first match ends the search, so each of many copies needs
about one comparison. A match is never passed on: two photos in one collage stay two originals.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from physalia_etl.duplicates.reposts.comparison import is_repost
from physalia_etl.duplicates.reposts.fingerprints import Fingerprint

_FINGERPRINTS_IN_MEMORY = 64
_PAIRS_IN_MEMORY = 100_000

# Whether two files, by their hashes in order, hold the same picture. That can never change.
ComparedPairs = dict[tuple[str, str], bool]


@dataclass(frozen=True, slots=True)
class PostedFile:
    """`rank` orders files by their earliest posts. `number` is its fingerprint's, if it has one.

    `original` is the one that was last found for it, and None if it is yet to be compared.
    """

    sha256: str
    number: int | None
    rank: int
    original: str | None


class OriginalSearch:
    """A search among `files`, which come earliest first and include their own originals.

    Searches that share `compared` compare no two files twice.
    """

    def __init__(
        self,
        files: Sequence[PostedFile],
        read: Callable[[str], Fingerprint],
        compared: ComparedPairs,
    ) -> None:
        if len(compared) > _PAIRS_IN_MEMORY:
            compared.clear()
        self._files = files
        self._compared = compared
        self._position = {file.sha256: position for position, file in enumerate(files)}
        self._position_of_number = {file.number: position for position, file in enumerate(files)}
        self._original_position = [self._position.get(file.original or "") for file in files]
        self._read = lru_cache(_FINGERPRINTS_IN_MEMORY)(read)

    def __contains__(self, sha256: str) -> bool:
        return sha256 in self._position

    def original_of(self, sha256: str, candidates: Iterable[int]) -> str:
        """The earliest match in an earlier post, or else the file itself."""
        own = self._position[sha256]
        # A match that is known stands, though retention may have removed a fingerprint.
        known = self._original_position[own]
        for position in sorted([*self._positions(candidates), own if known is None else known]):
            other = self._files[position]
            if other.rank >= self._files[own].rank:
                break
            if position == known or self._is_match(own, position):
                return other.sha256
        return sha256

    def outdated_by(self, candidates: Mapping[str, Iterable[int]]) -> set[str]:
        """The copies of these files whose known original is later than the file."""
        outdated: set[int] = set()
        for sha256, numbers in candidates.items():
            own = self._position[sha256]
            outdated |= {
                position
                for position in self._positions(numbers)
                if (self._original_position[position] or 0) > own
                and position not in outdated
                and self._files[position].rank > self._files[own].rank
                and self._is_match(own, position)
            }
        return {self._files[position].sha256 for position in outdated}

    def _positions(self, numbers: Iterable[int]) -> list[int]:
        return [found for found in map(self._position_of_number.get, numbers) if found is not None]

    def _is_match(self, one: int, other: int) -> bool:
        first, second = sorted(self._files[position].sha256 for position in (one, other))
        if (first, second) not in self._compared:
            self._compared[first, second] = is_repost(self._read(first), self._read(second))
        return self._compared[first, second]
