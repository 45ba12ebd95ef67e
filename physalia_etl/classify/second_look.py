"""The second look: SigLIP 2 compares a picture with descriptions that the bundle holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from physalia_etl.classify.base_models import MissingModelError, warn_of_no_second_look
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.fusion import log_odds, probability
from physalia_etl.classify.heads import LinearHead, Reading
from physalia_etl.classify.manifest import SecondLook
from physalia_etl.classify.views import Views
from physalia_etl.evidence import MediaClass
from physalia_etl.settings import ModelSettings

# Here rounding could make a `yes`, so the look is taken again in fp32. The range does not follow a
# bundle's thresholds, or training would have to run the network again.
CLOSE_CALL = (0.48, 0.76)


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
    def __init__(
        self, bundle: Bundle, plan: SecondLook, settings: ModelSettings, cache: FeatureCache | None
    ) -> None:
        self.plan = plan
        self._encoder = PictureEncoder(plan.encoder, settings, cache)
        self._subject = LinearHead.of(bundle, "second_look", plan.head)
        self._medium = LinearHead.of(bundle, "medium", plan.medium)
        self._is_missing = False
        self._is_rounded = settings.runtime == "openvino"

    def at(self, pictures: Mapping[str, Views]) -> dict[str, Comparison]:
        """Nothing, if the network is needed and cannot be had."""
        return self._compare(self._encoder.encode, self._read, pictures)

    def at_spots(self, pictures: Mapping[str, Views]) -> dict[str, Comparison]:
        return self._compare(self._encoder.encode_spots, self._read_spot, pictures)

    def _read(self, features: Vector) -> Comparison:
        return Comparison(self._subject.read(features), self._medium.read(features))

    def _read_spot(self, features: Vector) -> Comparison:
        spot = self._read(features)
        odds = log_odds(spot.subject.score) - self.plan.spot_penalty
        return Comparison(replace(spot.subject, score=probability(odds)), spot.medium)

    def _compare(
        self,
        encode: Callable[[Mapping[str, Views], bool], dict[str, Vector]],
        read: Callable[[Vector], Comparison],
        pictures: Mapping[str, Views],
    ) -> dict[str, Comparison]:
        if self._is_missing:
            return {}
        try:
            found = {key: read(features) for key, features in encode(pictures, False).items()}
            if self._is_rounded:
                low, high = CLOSE_CALL
                close = {key: pictures[key] for key in found if low <= found[key].score <= high}
                found |= {key: read(features) for key, features in encode(close, True).items()}
        except MissingModelError as error:
            warn_of_no_second_look(error)
            self._is_missing = True
            return {}
        return found
