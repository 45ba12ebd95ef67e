"""What a bundle says about itself: its networks, heads, fusion, thresholds and origin."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from physalia_etl.evidence import MediaClass

Probability = Annotated[float, Field(ge=0, le=1)]
FusionRule = Literal["product", "sum", "average", "max", "min"]
NormalisationStep = Literal[
    "decorative-letters",
    "urls",
    "mentions",
    "hashtags",
    "emojis",
    "numbers",
    "stop-words",
    "stemming",
]
Normalisation = Literal["prose"] | tuple[NormalisationStep, ...]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Pretrained(Record):
    """A network on the Hugging Face hub, and the files of it that scoring needs."""

    name: str = Field(pattern=r"^\w[\w.-]*/\w[\w.-]*$")
    revision: str = Field(pattern=r"^[0-9a-f]{40}$")
    files: tuple[Annotated[str, Field(pattern=r"^\w[\w.-]*\.(json|safetensors|txt)$")], ...]
    size_mb: int


class Tuned(Record):
    """Weights that replace some of a pretrained network's. They lie beside the manifest."""

    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    folder: Path = Field(default=Path(), exclude=True, validate_default=True)

    @field_validator("folder", mode="plain")
    @classmethod
    def _beside_the_manifest(cls, folder: Path, info: ValidationInfo) -> Path:
        return info.context or folder

    @property
    def file(self) -> Path:
        return self.folder / f"tuned-{self.sha256[:16]}.safetensors"


class EncoderSpec(Record):
    base: Pretrained
    tuned: Tuned | None = None

    @property
    def name(self) -> str:
        """Changes whenever the features would: network, revision or preprocessing."""
        digest = hashlib.sha256(self.model_dump_json(exclude_none=True).encode()).hexdigest()
        return f"{self.base.name}@{digest[:12]}"


class CaptionEncoderSpec(EncoderSpec):
    """The mean, over the tokens, of the output of BERT's first `layers` layers.

    With a `second_segment`, the post's best picture is put in words after the caption.
    """

    kind: Literal["bert"] = "bert"
    normalisation: Normalisation = "prose"
    max_tokens: int = Field(ge=8, le=512)
    layers: int = Field(ge=1)
    second_segment: Literal["picture"] | None = None


class WordCountSpec(Record):
    """TF-IDF, of unit length."""

    kind: Literal["tfidf"] = "tfidf"
    normalisation: Normalisation


class PictureEncoderSpec(EncoderSpec):
    """The pooled output, of unit length, for a picture stretched to a square of `side` pixels."""

    kind: Literal["resnet", "siglip"]
    side: int = 224
    mean: tuple[float, float, float]
    std: tuple[float, float, float]


class Label(Record):
    """One output of a head. `value` is the head's score for an input that is surely this."""

    name: str
    value: Probability
    media_class: MediaClass | None = None


class HeadSpec(Record):
    """A softmax over `labels`, whose score's log-odds are then multiplied and shifted.

    Each of the `hidden_layers` before it is linear, and followed by a ReLU.
    """

    kind: Literal["linear"] = "linear"
    labels: tuple[Label, ...]
    hidden_layers: int = Field(default=0, ge=0)
    slope: float = Field(default=1, gt=0)
    shift: float = 0


class CaptionModel(Record):
    encoder: CaptionEncoderSpec | WordCountSpec
    head: HeadSpec


class PictureModel(Record):
    encoder: PictureEncoderSpec
    head: HeadSpec


class SecondLook(PictureModel):
    """A comparison with descriptions, for each picture whose first score reaches `gate`.

    `head` asks what the picture shows, and `medium` whether it is a photograph of the real thing.
    A crop around a small spot gets a look too if its first score reaches `spot_gate`. It is a
    second chance to be wrong, so it loses `spot_penalty` in log-odds.
    """

    medium: HeadSpec
    gate: Probability
    spot_gate: Probability
    spot_penalty: float = Field(ge=0)


class Fusion(Record):
    """`prior` is the share of sightings that the two heads' scores assume."""

    rule: FusionRule
    prior: float = Field(gt=0, lt=1)


class Thresholds(Record):
    """Where the verdicts begin. `fusion.py` applies them."""

    unsure: Probability
    yes: Probability
    picture_unsure: Probability
    picture_yes: Probability
    caption_veto: Probability
    caption_sighting: Probability


class TrainingData(Record):
    name: str
    count: int
    labelled_by: str


AddedHead = Literal["caption_correction", "picture_correction", "early_fusion", "media"]


class Manifest(Record):
    """Training may give `added_heads`.

    A correction reads a part's features and score, and replaces the score. `early_fusion` reads
    both parts' features, and replaces the fusion rule. `media` gives a picture its class.
    """

    format_version: Literal[1] = 1
    name: str
    caption: CaptionModel
    picture: PictureModel
    second_look: SecondLook | None = None
    added_heads: dict[AddedHead, HeadSpec] = {}
    fusion: Fusion
    thresholds: Thresholds
    metrics: dict[str, float] = {}
    training_data: tuple[TrainingData, ...] = ()

    @property
    def networks(self) -> list[CaptionEncoderSpec | PictureEncoderSpec]:
        parts = (self.caption, self.picture, self.second_look)
        encoders = [part.encoder for part in parts if part]
        return [encoder for encoder in encoders if isinstance(encoder, EncoderSpec)]

    @property
    def base_models(self) -> list[Pretrained]:
        return [network.base for network in self.networks]
