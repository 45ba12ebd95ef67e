"""The caption head, fitted on written captions and on mixtures of them."""

import random
import tomllib
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from physalia_etl.classify.encoders import CaptionEncoder
from physalia_etl.classify.features import FeatureCache
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.manifest import Label
from physalia_etl.settings import ModelSettings
from scripts.starter.linear import fit_linear
from scripts.starter.networks import MBERT

LABELS = (
    Label(name="sighting", value=1),
    Label(name="neutral", value=0.5),
    *(Label(name=name, value=0) for name in ("lesson", "warning", "news", "other")),
)
# (first part, second part, the kind of the whole, how many). Real captions run on like this.
MIXTURES = (
    ("sighting", "lesson", "sighting", 70),
    ("sighting", "warning", "sighting", 90),
    ("lesson", "sighting", "sighting", 40),
    ("warning", "sighting", "sighting", 30),
    ("neutral", "sighting", "sighting", 30),
    ("neutral", "neutral", "neutral", 50),
    ("lesson", "lesson", "lesson", 50),
    ("lesson", "warning", "lesson", 40),
    ("neutral", "lesson", "lesson", 30),
    ("warning", "warning", "warning", 40),
    ("neutral", "warning", "warning", 20),
    ("news", "warning", "news", 30),
    ("news", "lesson", "news", 20),
    ("other", "neutral", "other", 30),
)
EMPTY_COPIES = 20
INVERSE_PENALTY = 0.01


@dataclass(frozen=True)
class Caption:
    text: str
    kind: str


def written_captions() -> list[Caption]:
    kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [Caption(text, kind) for kind in kinds for text in kinds[kind].strip().splitlines()]


def with_mixtures(captions: list[Caption]) -> list[Caption]:
    chance = random.Random(0)

    def pick(kind: str) -> str:
        text = chance.choice([c.text for c in captions if c.kind == kind])
        return text if text[-1] in ".!?" else f"{text}."

    mixed = [
        Caption(f"{pick(first)} {pick(second)}", kind)
        for first, second, kind, count in MIXTURES
        for _ in range(count)
    ]
    hasty = [Caption(_typed_hastily(c.text), c.kind) for c in captions[::3]]
    return [*captions, *mixed, *hasty, *[Caption("", "neutral")] * EMPTY_COPIES]


def _typed_hastily(text: str) -> str:
    return unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()


def caption_head(captions: list[Caption], cache: FeatureCache) -> LinearHead:
    examples = with_mixtures(captions)
    features = CaptionEncoder(MBERT, ModelSettings(), cache).encode([c.text for c in examples])
    return fit_linear(np.stack(features), [c.kind for c in examples], LABELS, INVERSE_PENALTY)
