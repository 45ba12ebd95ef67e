"""Whether a network in reduced precision gives fp32's features, on this machine's own inputs."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from physalia_etl.classify.features import Vector

CHECKED_INPUTS = 16
# Two to five times what bf16 does to the pretrained networks' features.
MAX_DIFFERENCE = {"bert": 0.02, "resnet": 0.12, "siglip": 0.12}


def difference(features: Vector, exact: Vector) -> float:
    """The distance between the two, as a share of the length of `exact`."""
    distance = float(np.linalg.norm(features - exact)) / max(float(np.linalg.norm(exact)), 1e-12)
    return distance if math.isfinite(distance) else math.inf


class Agreement:
    """The checks so far, one mark each in a file.

    Marks are only ever appended, so that a refusal stands whatever other processes find.
    """

    def __init__(self, file: Path, kind: str) -> None:
        self._file, self._limit = file, MAX_DIFFERENCE[kind]
        self._marks = file.read_bytes() if file.exists() else b""

    @property
    def is_refused(self) -> bool:
        return b"-" in self._marks

    @property
    def is_open(self) -> bool:
        return not self.is_refused and self._marks.count(b"+") < CHECKED_INPUTS

    def check(self, features: Vector, exact: Vector) -> bool:
        agrees = difference(features, exact) <= self._limit
        mark = b"+" if agrees else b"-"
        self._marks += mark
        # Where the mark cannot be kept, the next run checks again.
        with suppress(OSError), self._file.open("ab") as stream:
            stream.write(mark)
        return agrees
