"""The second look's heads, from written descriptions."""

import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from physalia_etl.classify import base_models
from physalia_etl.classify.features import FeatureCache, Lot, Vector, caption_key
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.manifest import HeadSpec, Label
from physalia_etl.evidence import MediaClass
from scripts.starter.networks import FP32, SIGLIP

DESCRIPTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# SigLIP 2's own temperature, and the length to which it was trained to see text padded.
LOGIT_SCALE = 112.0
TEXT_TOKENS = 64


def subject_head(cache: FeatureCache) -> LinearHead:
    frames, names = DESCRIPTIONS["subject"]["frames"], DESCRIPTIONS["subject"]["names"]
    return _head(
        {
            _label(name, media_class): [frame.format(name) for frame in frames]
            for media_class in names
            for name in names[media_class]
        },
        cache,
    )


def medium_head(cache: FeatureCache) -> LinearHead:
    subjects, frames = DESCRIPTIONS["medium"]["subjects"], DESCRIPTIONS["medium"]["frames"]
    return _head(
        {
            _label(frame.format("it"), media_class): [frame.format(name) for name in subjects]
            for media_class in frames
            for frame in frames[media_class]
        },
        cache,
    )


def _label(name: str, media_class: str) -> Label:
    kind = MediaClass(media_class)
    return Label(name=name, value=float(kind.is_animal), media_class=kind)


def _head(sentences: dict[Label, list[str]], cache: FeatureCache) -> LinearHead:
    lot = Lot(cache, [caption_key(text) for group in sentences.values() for text in group])

    def embedded(text: str) -> Vector:
        return lot.fetch(f"{SIGLIP.name}-text", caption_key(text), lambda: _text_tower()(text))

    means = np.stack([np.mean(list(map(embedded, group)), 0) for group in sentences.values()])
    lot.save()
    weight = LOGIT_SCALE * means / np.linalg.norm(means, axis=1, keepdims=True)
    return LinearHead(HeadSpec(labels=tuple(sentences)), weight, np.zeros(len(weight), np.float32))


@lru_cache(maxsize=1)
def _text_tower() -> Callable[[str], Vector]:
    import torch
    from tokenizers import Tokenizer
    from transformers import SiglipTextModel, logging

    logging.set_verbosity_error()
    with_tokenizer = SIGLIP.base.model_copy(
        update={"files": (*SIGLIP.base.files, "tokenizer.json")}
    )
    folder = base_models.resolve(with_tokenizer, FP32)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding(length=TEXT_TOKENS, pad_id=0)
    tower = SiglipTextModel.from_pretrained(folder, dtype=torch.bfloat16)

    @torch.inference_mode()
    def embed(text: str) -> Vector:
        pooled = tower(input_ids=torch.tensor([tokenizer.encode(text).ids])).pooler_output
        return torch.nn.functional.normalize(pooled.float())[0].numpy()

    return embed
