"""Features kept by content hash, so that a new head rescores without running a network."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
STORED_TYPE = "<f2"


class FeatureCache(Protocol):
    """Keys are the SHA-256, in hex, of a picture's file or of a caption in UTF-8.

    A value may be empty: it then says that the picture has no such view.
    """

    def get(self, encoder: str, keys: Sequence[str]) -> dict[str, bytes]: ...

    def put(self, encoder: str, features: Mapping[str, bytes]) -> None: ...


class MemoryCache:
    """A cache that lasts as long as the object."""

    def __init__(self) -> None:
        self.features: dict[str, dict[str, bytes]] = defaultdict(dict)

    def get(self, encoder: str, keys: Sequence[str]) -> dict[str, bytes]:
        known = self.features[encoder]
        return {key: known[key] for key in keys if key in known}

    def put(self, encoder: str, features: Mapping[str, bytes]) -> None:
        self.features[encoder].update(features)


def caption_key(caption: str) -> str:
    return hashlib.sha256(caption.encode(errors="replace")).hexdigest()


def fetch_or_compute(
    cache: FeatureCache | None,
    encoder: str,
    keys: Iterable[str],
    compute: Callable[[list[str]], Iterable[Vector]],
) -> dict[str, Vector]:
    """Each key's features. New ones are rounded like stored ones, so both give the same score."""
    wanted = list(dict.fromkeys(keys))
    stored = cache.get(encoder, wanted) if cache is not None and wanted else {}
    if missing := [key for key in wanted if key not in stored]:
        vectors = zip(missing, compute(missing), strict=True)
        new = {key: vector.astype(STORED_TYPE).tobytes() for key, vector in vectors}
        if cache is not None:
            cache.put(encoder, new)
        stored = stored | new
    return {key: np.frombuffer(stored[key], STORED_TYPE).astype(np.float32) for key in wanted}
