"""Whether a network in reduced precision gives fp32's features, on this machine's own inputs."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from physalia_etl.classify.features import Vector

CHECKED_INPUTS = 16
# For the mean of those inputs: about twice what is usual for the pretrained networks.
MAX_DIFFERENCE = {
    ("bert", "bf16"): 0.008,
    ("resnet", "bf16"): 0.08,
    ("resnet", "int8"): 0.18,
    ("siglip", "bf16"): 0.06,
    ("siglip", "int8"): 0.08,
}
# One odd picture may be this many times further off.
OUTLIER = 3


def difference(features: Vector, exact: Vector) -> float:
    """The distance between the two, as a share of the length of `exact`."""
    distance = float(np.linalg.norm(features - exact)) / max(float(np.linalg.norm(exact)), 1e-12)
    return distance if math.isfinite(distance) else math.inf


class Agreement:
    """The differences so far, one byte each in a file, in tenths of `limit`.

    They are only ever appended, so that a refusal stands whatever other processes find.
    """

    def __init__(self, file: Path, limit: float) -> None:
        self._file, self._limit = file, limit
        self._marks = bytearray(file.read_bytes() if file.exists() else b"")

    @property
    def is_refused(self) -> bool:
        has_outlier = max(self._marks, default=0) > 10 * OUTLIER
        return has_outlier or sum(self._marks[:CHECKED_INPUTS]) > 10 * CHECKED_INPUTS

    @property
    def is_open(self) -> bool:
        return len(self._marks) < CHECKED_INPUTS

    def note(self, features: Vector, exact: Vector) -> None:
        mark = bytes([round(min(10 * difference(features, exact) / self._limit, 255))])
        self._marks += mark
        # Where the mark cannot be kept, the next run checks again.
        with suppress(OSError), self._file.open("ab") as stream:
            stream.write(mark)
