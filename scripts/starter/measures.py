"""How good a bundle's verdicts are."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import average_precision_score

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.features import FeatureCache
from physalia_etl.classify.looks import PictureScore
from physalia_etl.classify.scorer import Scorer
from physalia_etl.evidence import Verdict
from physalia_etl.settings import ModelSettings
from scripts.starter.photos import Photo


def scorers(
    bundles: Mapping[Photo, Bundle], cache: FeatureCache
) -> Iterator[tuple[Scorer, list[Photo]]]:
    """Each bundle's scorer, with the photos that it is to score."""
    for folder, bundle in {bundle.folder: bundle for bundle in bundles.values()}.items():
        photos = [photo for photo in bundles if bundles[photo].folder == folder]
        yield Scorer(bundle, ModelSettings(), cache), photos


def measure_photos(bundles: Mapping[Photo, Bundle], cache: FeatureCache) -> dict[str, float]:
    scores: dict[str, PictureScore] = {}
    for scorer, photos in scorers(bundles, cache):
        scores |= scorer.score_pictures((photo.key, photo.file) for photo in photos)
    judged = [(scores[photo.key].probability, scores[photo.key].verdict) for photo in bundles]
    return measure([photo.is_animal for photo in bundles], judged)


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
