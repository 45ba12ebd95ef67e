"""How good a bundle's verdicts are."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import average_precision_score

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.features import FeatureCache
from physalia_etl.classify.looks import PictureScore
from physalia_etl.classify.scorer import Scorer
from physalia_etl.evidence import Verdict
from scripts.starter.networks import FP32
from scripts.starter.photos import Photo


def score_photos(
    bundle: Bundle, photos: Sequence[Photo], cache: FeatureCache
) -> list[PictureScore]:
    scores = Scorer(bundle, FP32, cache).score_pictures((p.key, p.file) for p in photos)
    return [scores[photo.key] for photo in photos]


def measure(truth: Sequence[bool], judged: Sequence[tuple[float, Verdict]]) -> dict[str, float]:
    is_true = np.array(truth)
    yes, unsure = (np.array([v is w for _, v in judged]) for w in (Verdict.YES, Verdict.UNSURE))
    return {
        "count": len(truth),
        "positives": int(is_true.sum()),
        "average_precision": float(average_precision_score(truth, [s for s, _ in judged])),
        "precision": float((yes & is_true).sum() / max(yes.sum(), 1)),
        "recall": float(yes[is_true].mean()),
        "yes_or_unsure": float((yes | unsure)[is_true].mean()),
        "unsure_of_all": float(unsure.mean()),
    }
