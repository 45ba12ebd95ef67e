"""Heads: from a network's features to a score."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from physalia_etl.classify.bundle import HEADS_FILE, BadBundleError, Bundle
from physalia_etl.classify.features import Vector
from physalia_etl.classify.fusion import log_odds, probability
from physalia_etl.classify.manifest import HeadSpec
from physalia_etl.evidence import MediaClass


@dataclass(frozen=True, slots=True)
class Reading:
    """What a head makes of one input. `shares` follow the head's labels, and sum to one."""

    spec: HeadSpec
    shares: NDArray[np.float64]
    score: float

    def share_of(self, media_class: MediaClass) -> float:
        pairs = zip(self.spec.labels, self.shares.tolist(), strict=True)
        return math.fsum(share for label, share in pairs if label.media_class is media_class)

    def media_class(self, is_animal: bool) -> MediaClass:
        """The likeliest of the classes that are, or that are not, the animal."""
        plain = MediaClass.REALISTIC if is_animal else MediaClass.NOTHING
        return max((plain, *(c for c in MediaClass if c.is_animal == is_animal)), key=self.share_of)


class LinearHead:
    def __init__(self, spec: HeadSpec, weight: Vector, bias: Vector) -> None:
        self.spec = spec
        self.weight = weight.astype(np.float64)
        self.bias = bias.astype(np.float64)
        self._values = np.array([label.value for label in spec.labels])

    @classmethod
    def of(cls, bundle: Bundle, part: str, spec: HeadSpec) -> Self:
        try:
            return cls(spec, bundle.tensors[f"{part}.weight"], bundle.tensors[f"{part}.bias"])
        except KeyError as name:
            raise BadBundleError(bundle.folder, f"{HEADS_FILE} lacks {name}") from None

    def read(self, features: Vector) -> Reading:
        # einsum adds in one fixed order; BLAS's order depends on its number of threads.
        logits = np.einsum("lf,f->l", self.weight, features.astype(np.float64)) + self.bias
        shares = np.exp(logits - logits.max())
        shares /= shares.sum()
        odds = log_odds(float((shares * self._values).sum()))
        return Reading(self.spec, shares, probability(self.spec.slope * odds + self.spec.shift))
