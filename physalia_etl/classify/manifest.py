"""What a bundle says about itself: its networks, heads, fusion, thresholds and origin."""

import hashlib
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from physalia_etl.evidence import MediaClass

Probability = Annotated[float, Field(ge=0, le=1)]
FusionRule = Literal["product", "sum", "average", "max", "min"]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Pretrained(Record):
    """A network on the Hugging Face hub, and the files of it that scoring needs."""

    name: str = Field(pattern=r"^\w[\w.-]*/\w[\w.-]*$")
    revision: str = Field(pattern=r"^[0-9a-f]{40}$")
    files: tuple[Annotated[str, Field(pattern=r"^\w[\w.-]*\.(json|safetensors|txt)$")], ...]
    size_mb: int


class EncoderSpec(Record):
    base: Pretrained

    @property
    def name(self) -> str:
        """Changes whenever the features would: network, revision or preprocessing."""
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()
        return f"{self.base.name}@{digest[:12]}"


class CaptionEncoderSpec(EncoderSpec):
    """The mean, over the tokens, of the output of BERT's first `layers` layers."""

    kind: Literal["bert"] = "bert"
    normalisation: Literal["prose"] = "prose"
    max_tokens: int = Field(ge=8, le=512)
    layers: int = Field(ge=1)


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
    """A softmax over `labels`, whose score's log-odds are then multiplied and shifted."""

    kind: Literal["linear"] = "linear"
    labels: tuple[Label, ...]
    slope: float = Field(default=1, gt=0)
    shift: float = 0


class CaptionModel(Record):
    encoder: CaptionEncoderSpec
    head: HeadSpec


class PictureModel(Record):
    encoder: PictureEncoderSpec
    head: HeadSpec


class SecondLook(PictureModel):
    """A comparison with descriptions, for each picture whose first score reaches `gate`.

    `head` asks what the picture shows, and `medium` whether it is a photograph of the real thing.
    """

    medium: HeadSpec
    gate: Probability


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


class Manifest(Record):
    format_version: Literal[1] = 1
    name: str
    caption: CaptionModel
    picture: PictureModel
    second_look: SecondLook | None = None
    fusion: Fusion
    thresholds: Thresholds
    metrics: dict[str, float] = {}
    training_data: tuple[TrainingData, ...] = ()

    @property
    def base_models(self) -> list[Pretrained]:
        parts = (self.caption, self.picture, self.second_look)
        return [part.encoder.base for part in parts if part]
