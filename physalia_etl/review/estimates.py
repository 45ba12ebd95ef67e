"""The machine's live precision and miss rate, from the random samples alone."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from physalia_etl.store.samples import Findings

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    @property
    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def error_rate(found: Findings) -> Estimate | None:
    """Hard posts are the ones that get skipped, so the interval lets each of them go either way."""
    if not found.judged:
        return None
    shown = found.judged + found.skipped
    low, _ = _wilson(found.errors, shown)
    _, high = _wilson(found.errors + found.skipped, shown)
    return Estimate(found.errors / found.judged, low, high)


def share_missed(missed: Estimate, records: int) -> Estimate | None:
    """Of all the sightings among the posts, the share that lies among the rejected ones."""
    if not records:
        return None
    return Estimate(
        *(count / (count + records) for count in (missed.value, missed.low, missed.high))
    )


def _wilson(hits: int, total: int) -> tuple[float, float]:
    middle = hits + _Z**2 / 2
    spread = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    low, high = ((middle + side * spread) / (total + _Z**2) for side in (-1, 1))
    return (low if hits else 0.0), (high if hits < total else 1.0)
