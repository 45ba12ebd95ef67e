"""Working on many inputs at once: each on a core of its own, from its decoding to its score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from physalia_etl.classify.features import FeatureCache, Lot
from physalia_etl.classify.threads import side_by_side
from physalia_etl.classify.views import Views

# A killed run loses the features of at most this many inputs.
LOT_SIZE = 256

T = TypeVar("T")
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Picture:
    """`key` is the SHA-256 of its file, under which `lot` has its features."""

    key: str
    views: Views
    lot: Lot


def in_lots(
    items: Sequence[T],
    work: Callable[[T, Lot], Result],
    keys_of: Callable[[T], Iterable[str]],
    cache: FeatureCache | None,
) -> list[Result]:
    """What `work` gives for each item. Features that were computed are kept even if one fails."""
    results: list[Result] = []
    for start in range(0, len(items), LOT_SIZE):
        some = items[start : start + LOT_SIZE]
        lot = Lot(cache, [key for item in some for key in keys_of(item)])
        try:
            results += side_by_side(lambda pair: work(*pair), [(item, lot) for item in some])
        finally:
            lot.save()
    return results


def look_at(
    files: Mapping[str, Path], look: Callable[[Picture], Result], cache: FeatureCache | None
) -> dict[str, Result]:
    """What `look` finds in each picture, by SHA-256."""

    def work(key: str, lot: Lot) -> Result:
        return look(Picture(key, Views(files[key]), lot))

    return dict(zip(files, in_lots(list(files), work, lambda key: [key], cache), strict=True))
