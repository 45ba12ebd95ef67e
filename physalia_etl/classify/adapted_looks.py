"""What a trained bundle adds to the looks at a picture: a correction, a class, and words."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.fusion import picture_verdict
from physalia_etl.classify.heads import LinearHead, with_odds
from physalia_etl.classify.looks import PictureScore, PictureScorer
from physalia_etl.classify.views import Views
from physalia_etl.evidence import MediaClass, Verdict
from physalia_etl.settings import ModelSettings

DESCRIPTIONS_IN_WORDS = 3


class AdaptedLooks:
    def __init__(self, bundle: Bundle, settings: ModelSettings, cache: FeatureCache | None) -> None:
        manifest = bundle.manifest
        self._thresholds = manifest.thresholds
        self._looks = PictureScorer(bundle, settings, cache)
        self.encoder = PictureEncoder(manifest.picture.encoder, settings, cache)
        self._correction = LinearHead.if_any(bundle, "picture_correction")
        self._media = LinearHead.if_any(bundle, "media")
        plan = manifest.second_look
        self._second = plan and (
            PictureEncoder(plan.encoder, settings, cache),
            LinearHead.of(bundle, "second_look", plan.head),
        )

    def score(self, pictures: Mapping[str, Views]) -> dict[str, PictureScore]:
        scores = self._looks.score(pictures)
        if self._correction:
            for key, features in self.correction_features(pictures, scores).items():
                scores[key] = self._corrected(scores[key], self._correction.read(features).score)
        if self._media:
            for key, features in self.encoder.encode(pictures).items():
                found = self._media.read(features).media_class(scores[key].media_class.is_animal)
                scores[key] = replace(scores[key], media_class=found)
        return scores

    def correction_features(
        self, pictures: Mapping[str, Views], scores: Mapping[str, PictureScore]
    ) -> dict[str, Vector]:
        """Both networks' features and the score so far, for pictures that wait for no network.

        The second network's are zeros after a `no`, so that correcting never runs it again.
        """
        ready = {key: pictures[key] for key in pictures if not scores[key].lacks_second_look}
        features = self.encoder.encode(ready)
        if self._second:
            encoder, head = self._second
            kept = {key: ready[key] for key in ready if scores[key].verdict is not Verdict.NO}
            second, unseen = encoder.encode(kept), np.zeros(head.weight.shape[1], np.float32)
            features = {k: np.concatenate([f, second.get(k, unseen)]) for k, f in features.items()}
        return {key: with_odds(features[key], scores[key].probability) for key in ready}

    def describe(self, pictures: Mapping[str, Views]) -> dict[str, str]:
        """Each picture in words: the second look's descriptions that fit it best."""
        if not self._second:
            return {}
        encoder, head = self._second
        words = {}
        for key, features in encoder.encode(pictures).items():
            best = np.argsort(-head.read(features).shares, kind="stable")[:DESCRIPTIONS_IN_WORDS]
            words[key] = ". ".join(head.spec.labels[index].name for index in best)
        return words

    def _corrected(self, old: PictureScore, score: float) -> PictureScore:
        verdict, media_class = picture_verdict(score, self._thresholds), old.media_class
        if media_class.is_animal != (is_animal := score >= 0.5):
            media_class = MediaClass.REALISTIC if is_animal else MediaClass.NOTHING
        return replace(old, probability=score, verdict=verdict, media_class=media_class)
