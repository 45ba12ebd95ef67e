"""The two picture heads that are fitted on photos."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ImageEnhance
from scipy.optimize import minimize
from scipy.special import expit

from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.fusion import log_odds
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.lots import look_at
from physalia_etl.classify.manifest import Label, PictureEncoderSpec
from physalia_etl.evidence import MediaClass
from scripts.starter import scenes
from scripts.starter.linear import fit_linear
from scripts.starter.networks import FP32, RESNET50, SIGLIP
from scripts.starter.photos import Photo

# ResNet50 takes many an animal for another jellyfish, so that counts a little towards the gate.
LABELS = (
    Label(name="physalia", value=1, media_class=MediaClass.REALISTIC),
    Label(name="cnidaria", value=0.3, media_class=MediaClass.CNIDARIA),
    Label(name="other", value=0, media_class=MediaClass.NOTHING),
)
# A drawing of the animal should reach the second look, which alone can name it.
LABEL_OF_KIND = {"physalia": "physalia", "cnidaria": "cnidaria", "physalia_art": "cnidaria"}
INVERSE_PENALTY = 0.01
SUBJECT_SLOPE = 1.5
# Any weaker, and the correction learns which repository a photo came from.
CORRECTION_PENALTY = 0.2


@dataclass(frozen=True)
class Example:
    """A picture for the first look, and the photos that it was made from."""

    photo: Photo
    sources: tuple[Photo, ...]


def with_variants(photos: Sequence[Photo], scratch: Path) -> list[Example]:
    made = [example for photo in photos for example in _variants(photo, photos, scratch)]
    return [*(Example(photo, (photo,)) for photo in photos), *made]


def first_look_head(examples: Sequence[Example], cache: FeatureCache) -> LinearHead:
    photos = [example.photo for example in examples]
    names = [LABEL_OF_KIND.get(photo.kind, "other") for photo in photos]
    return fit_linear(_encode(photos, RESNET50, cache), names, LABELS, INVERSE_PENALTY)


def corrected(described: LinearHead, photos: Sequence[Photo], cache: FeatureCache) -> LinearHead:
    """The descriptions' head, calibrated, with the animal's descriptions moved a little."""
    photos = [photo for photo in photos if photo.kind != "physalia_art"]
    features = _encode(photos, SIGLIP, cache).astype(np.float64)
    start = SUBJECT_SLOPE * np.array([log_odds(described.read(f).score) for f in features])
    truth = np.array([photo.is_animal for photo in photos])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        shift, move = parameters[0], parameters[1:]
        odds = start + features @ move + shift
        errors = expit(odds) - truth
        value = (np.logaddexp(0, odds) - truth * odds).sum() + CORRECTION_PENALTY * move @ move / 2
        return value, np.r_[errors.sum(), features.T @ errors + CORRECTION_PENALTY * move]

    best = minimize(loss, np.zeros(features.shape[1] + 1), jac=True, method="L-BFGS-B").x
    is_animal = np.array([label.value for label in described.spec.labels])
    spec = described.spec.model_copy(update={"slope": SUBJECT_SLOPE, "shift": round(best[0], 3)})
    weight = described.weight + np.outer(is_animal, best[1:] / SUBJECT_SLOPE)
    return LinearHead(spec, weight, described.bias)


def _variants(photo: Photo, photos: Sequence[Photo], scratch: Path) -> Iterator[Example]:
    """The animal far away, on skin or among things, and faded.

    Some other subjects get the same, so that the head cannot go by the marks of pasting.
    """
    chance = random.Random(photo.key)
    if not photo.is_animal and chance.random() > 0.2:
        return
    picture = photo.open()
    grounds = [p for p in photos if p.kind in ("beach", "litter", "tattoo", "other")]
    far = scenes.far_away(picture, chance.uniform(0.35, 0.7), chance)
    yield Example(photo.changed(far, scratch), (photo,))
    for ground in chance.sample(grounds, 2 if photo.is_animal else 1):
        pasted = scenes.on(ground.open(), picture, chance.uniform(0.45, 0.75), chance)
        yield Example(photo.changed(pasted, scratch), (photo, ground))
    turned = picture.rotate(chance.choice((90, 180, 270)), expand=True)
    yield Example(photo.changed(ImageEnhance.Color(turned).enhance(0.4), scratch), (photo,))


def _encode(photos: Sequence[Photo], spec: PictureEncoderSpec, cache: FeatureCache) -> Vector:
    files = {photo.key: photo.file for photo in photos}
    features = look_at(files, PictureEncoder(spec, FP32).encode, cache)
    return np.stack([features[photo.key] for photo in photos])
