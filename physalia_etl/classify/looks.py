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
        if second := self._second:
            passed = {key: pictures[key] for key in first if first[key].score >= second.plan.gate}
            wholes = second.at(passed)
            for key in passed:
                scores[key] = self._judge(wholes[key]) if key in wholes else _waiting(scores[key])
            scores |= self._better_spots(second, pictures, scores, wholes)
        return scores

    def _better_spots(
        self,
        second: SecondLooker,
        pictures: Mapping[str, Views],
        scores: Mapping[str, PictureScore],
        wholes: Mapping[str, Comparison],
    ) -> dict[str, PictureScore]:
        """New scores for the pictures in which a small spot shows more than the whole did."""
        undecided = {
            key: pictures[key]
            for key, score in scores.items()
            if score.verdict is not Verdict.YES and not score.lacks_second_look
        }
        passed = {
            key: pictures[key]
            for key, features in self._encoder.encode_spots(undecided).items()
            if self._head.read(features).score >= second.plan.spot_gate
        }
        spots = second.at_spots(passed)
        lifted = [key for key in spots if self._judge(spots[key]).verdict is not Verdict.NO]
        wholes = {**wholes, **second.at({k: pictures[k] for k in lifted if k not in wholes})}
        better = {key: _waiting(scores[key]) for key in passed if key not in spots}
        for key in lifted:
            if key not in wholes:
                better[key] = _waiting(scores[key])
            elif (spot := spots[key].within(wholes[key])).score > scores[key].probability:
                better[key] = self._judge(spot)
        return better

    def _judge(self, reading: Reading | Comparison) -> PictureScore:
        verdict = picture_verdict(reading.score, self._thresholds)
        is_animal = verdict is Verdict.YES or (verdict is Verdict.UNSURE and reading.score >= 0.5)
        return PictureScore(reading.score, reading.media_class(is_animal), verdict)


def _waiting(score: PictureScore) -> PictureScore:
    return replace(score, verdict=Verdict.UNSURE, lacks_second_look=True)
