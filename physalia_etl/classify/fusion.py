"""From a caption's score and a picture's to a verdict. No network is run here."""

import math
from collections.abc import Callable

from physalia_etl.classify.manifest import Fusion, FusionRule, Thresholds
from physalia_etl.evidence import Verdict

NEAREST_TO_CERTAIN = 1e-12


def log_odds(score: float) -> float:
    score = min(max(score, NEAREST_TO_CERTAIN), 1 - NEAREST_TO_CERTAIN)
    return math.log(score / (1 - score))


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _product(caption: float, picture: float, prior: float) -> float:
    return probability(log_odds(caption) + log_odds(picture) - log_odds(prior))


def _sum(caption: float, picture: float, prior: float) -> float:
    return min(max(caption + picture - prior, 0), 1)


RULES: dict[FusionRule, Callable[[float, float, float], float]] = {
    "product": _product,
    "sum": _sum,
    "average": lambda caption, picture, _: (caption + picture) / 2,
    "max": lambda caption, picture, _: max(caption, picture),
    "min": lambda caption, picture, _: min(caption, picture),
}


def fuse(caption: float, picture: float, fusion: Fusion) -> float:
    """Late fusion by one of the five rules of Rocha (2023)."""
    return RULES[fusion.rule](caption, picture, fusion.prior)


def picture_verdict(picture: float, thresholds: Thresholds) -> Verdict:
    """The verdict on a picture alone. No caption raises it, so after a `no` none is needed."""
    return _verdict(picture, thresholds.picture_unsure, thresholds.picture_yes)


def post_verdict(fused: float, caption: float, picture: float, thresholds: Thresholds) -> Verdict:
    """The verdict on the fused score, within guards that hold under every rule.

    A caption never makes up for the picture, and never rejects a picture that is clearly the
    animal. One that is clearly no sighting, such as a lesson, leaves the decision to a person.
    """
    alone = picture_verdict(picture, thresholds)
    together = _verdict(fused, thresholds.unsure, thresholds.yes)
    if alone is Verdict.YES:
        is_clear = together is Verdict.YES and caption >= thresholds.caption_veto
        return Verdict.YES if is_clear else Verdict.UNSURE
    return Verdict.NO if Verdict.NO in (alone, together) else Verdict.UNSURE


def _verdict(score: float, unsure: float, yes: float) -> Verdict:
    if score >= yes:
        return Verdict.YES
    return Verdict.UNSURE if score >= unsure else Verdict.NO
