"""The second look: SigLIP 2 compares a picture with descriptions that the bundle holds."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from physalia_etl.classify.base_models import MissingModelError
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.heads import LinearHead, Reading
from physalia_etl.classify.manifest import SecondLook
from physalia_etl.classify.views import Views
from physalia_etl.evidence import MediaClass
from physalia_etl.settings import ModelSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Comparison:
    """What a picture shows, and how it shows it."""

    subject: Reading
    medium: Reading

    @property
    def score(self) -> float:
        return self.subject.score * self.medium.score

    def media_class(self, is_animal: bool) -> MediaClass:
        if is_animal:
            return self.medium.media_class(is_animal=True)
        other = self.subject.media_class(is_animal=False)
        is_about_jellies = other is MediaClass.CNIDARIA or self.subject.score >= 0.5
        if is_about_jellies and self.medium.score < 0.5:
            return self.medium.media_class(is_animal=False)
        return other


class SecondLooker:
    def __init__(
        self, bundle: Bundle, plan: SecondLook, settings: ModelSettings, cache: FeatureCache | None
    ) -> None:
        self.gate = plan.gate
        self._encoder = PictureEncoder(plan.encoder, settings, cache)
        self._subject = LinearHead.of(bundle, "second_look", plan.head)
        self._medium = LinearHead.of(bundle, "medium", plan.medium)
        self._is_missing = False

    def compare(self, features: Vector) -> Comparison:
        return Comparison(self._subject.read(features), self._medium.read(features))

    def at(self, pictures: Mapping[str, Views]) -> dict[str, Comparison]:
        """Nothing, if the network is needed and cannot be had."""
        if self._is_missing:
            return {}
        try:
            return {key: self.compare(f) for key, f in self._encoder.encode(pictures).items()}
        except MissingModelError as error:
            log.warning("%s Until then, pictures that may be the animal go to review.", error)
            self._is_missing = True
            return {}
