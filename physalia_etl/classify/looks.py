"""Scoring pictures: a first look at all of them, and a second at those it cannot rule out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import FeatureCache
from physalia_etl.classify.fusion import picture_verdict
from physalia_etl.classify.heads import LinearHead, Reading
from physalia_etl.classify.second_look import Comparison, SecondLooker
from physalia_etl.classify.views import Views
from physalia_etl.evidence import MediaClass, Verdict
from physalia_etl.settings import ModelSettings


@dataclass(frozen=True, slots=True)
class PictureScore:
    probability: float
    media_class: MediaClass
    verdict: Verdict
    lacks_second_look: bool = False


class PictureScorer:
    def __init__(self, bundle: Bundle, settings: ModelSettings, cache: FeatureCache | None) -> None:
        manifest = bundle.manifest
        self._thresholds = manifest.thresholds
        self._encoder = PictureEncoder(manifest.picture.encoder, settings, cache)
        self._head = LinearHead.of(bundle, "picture", manifest.picture.head)
        plan = manifest.second_look
        self._second = SecondLooker(bundle, plan, settings, cache) if plan else None

    def score(self, pictures: Mapping[str, Views]) -> dict[str, PictureScore]:
        first = {key: self._head.read(f) for key, f in self._encoder.encode(pictures).items()}
        scores = {key: self._judge(reading) for key, reading in first.items()}
        if self._second is None:
            return scores
        passed = {key: pictures[key] for key in first if first[key].score >= self._second.gate}
        second = self._second.at(passed)
        for key in passed:
            if key in second:
                scores[key] = self._judge(second[key])
            else:
                scores[key] = replace(scores[key], verdict=Verdict.UNSURE, lacks_second_look=True)
        return scores

    def _judge(self, reading: Reading | Comparison) -> PictureScore:
        verdict = picture_verdict(reading.score, self._thresholds)
        is_animal = verdict is Verdict.YES or (verdict is Verdict.UNSURE and reading.score >= 0.5)
        return PictureScore(reading.score, reading.media_class(is_animal), verdict)
