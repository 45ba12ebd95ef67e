"""Features kept by content hash, so that a new head rescores without running a network."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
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


class Lot:
    """The features of inputs that are worked on together, with one query and one write an encoder.

    Threads may share it. `keys` are all that will be asked for.
    """

    def __init__(self, cache: FeatureCache | None, keys: Sequence[str]) -> None:
        self._cache, self._keys, self._lock = cache, keys, threading.Lock()
        self._known: dict[str, dict[str, bytes]] = {}
        self._new: dict[str, dict[str, bytes]] = defaultdict(dict)

    def fetch(self, encoder: str, key: str, compute: Callable[[], Vector]) -> Vector:
        """New features are rounded like stored ones, so that both give the same score."""
        with self._lock:
            if encoder not in self._known:
                self._known[encoder] = self._cache.get(encoder, self._keys) if self._cache else {}
        known = self._known[encoder]
        if key not in known:
            features = compute().astype(STORED_TYPE).tobytes()
            with self._lock:
                known[key] = self._new[encoder][key] = features
        return np.frombuffer(known[key], STORED_TYPE).astype(np.float32)

    def save(self) -> None:
        if self._cache:
            for encoder, features in self._new.items():
                self._cache.put(encoder, features)
