"""The second look: SigLIP 2 compares a picture with descriptions that the bundle holds."""

import threading
from dataclasses import dataclass, replace

import numpy as np

from physalia_etl.classify.base_models import MissingModelError, warn_of_no_second_look
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import Vector
from physalia_etl.classify.fusion import log_odds, probability
from physalia_etl.classify.heads import LinearHead, Reading
from physalia_etl.classify.lots import Picture
from physalia_etl.classify.manifest import SecondLook
from physalia_etl.evidence import MediaClass
from physalia_etl.settings import ModelSettings

DESCRIPTIONS_IN_WORDS = 3


class NoSecondLookError(MissingModelError):
    """The one network that a run can go on without."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """What a picture shows, and how it shows it."""

    subject: Reading
    medium: Reading

    @property
    def score(self) -> float:
        return self.subject.score * self.medium.score

    def within(self, whole: "Comparison") -> "Comparison":
        """This crop in its setting: a tattoo or a painting stays one when seen from close by."""
        return Comparison(self.subject, min(self.medium, whole.medium, key=lambda r: r.score))

    def media_class(self, is_animal: bool) -> MediaClass:
        if is_animal:
            return self.medium.media_class(is_animal=True)
        other = self.subject.media_class(is_animal=False)
        is_about_jellies = other is MediaClass.CNIDARIA or self.subject.score >= 0.5
        if is_about_jellies and self.medium.score < 0.5:
            return self.medium.media_class(is_animal=False)
        return other


class SecondLooker:
    """Raises `NoSecondLookError` if its network is needed and cannot be had."""

    def __init__(self, bundle: Bundle, plan: SecondLook, settings: ModelSettings) -> None:
        self.plan = plan
        self._encoder = PictureEncoder(plan.encoder, settings)
        self._subject = LinearHead.of(bundle, "second_look", plan.head)
        self._medium = LinearHead.of(bundle, "medium", plan.medium)
        self._first_warning = threading.Semaphore()
        self.no_features = np.zeros(self._subject.weight.shape[1], np.float32)

    def features(self, picture: Picture, of_spot: bool = False, exact: bool = False) -> Vector:
        try:
            return self._encoder.encode(picture, of_spot, exact)
        except MissingModelError as error:
            if self._first_warning.acquire(blocking=False):
                warn_of_no_second_look(error)
            raise NoSecondLookError(str(error)) from None

    def at(self, picture: Picture, of_spot: bool = False, exact: bool = False) -> Comparison:
        features = self.features(picture, of_spot, exact)
        subject = self._subject.read(features)
        if of_spot:
            odds = log_odds(subject.score) - self.plan.spot_penalty
            subject = replace(subject, score=probability(odds))
        return Comparison(subject, self._medium.read(features))

    def describe(self, picture: Picture) -> str:
        """The picture in words: the descriptions that fit it best."""
        shares = self._subject.read(self.features(picture)).shares
        best = np.argsort(-shares, kind="stable")[:DESCRIPTIONS_IN_WORDS]
        return ". ".join(self._subject.spec.labels[index].name for index in best)
