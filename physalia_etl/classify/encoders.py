"""Encoders: from captions and pictures to features, through the cache and a lazy network."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from tokenizers import Tokenizer

from physalia_etl.classify import base_models, networks
from physalia_etl.classify.captions import prose, token_ids
from physalia_etl.classify.features import FeatureCache, Vector, caption_key, fetch_or_compute
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.views import Views, pixel_values
from physalia_etl.settings import ModelSettings


class CaptionEncoder:
    def __init__(
        self, spec: CaptionEncoderSpec, settings: ModelSettings, cache: FeatureCache | None = None
    ) -> None:
        self.spec, self._settings, self._cache = spec, settings, cache

    @cached_property
    def _network(self) -> networks.Network:
        return networks.load_network(self.spec, self._settings)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        folder = base_models.resolve(self.spec.base, self._settings)
        return Tokenizer.from_file(str(folder / "tokenizer.json"))

    def encode(self, captions: Sequence[str]) -> list[Vector]:
        keys = [caption_key(caption) for caption in captions]
        by_key = dict(zip(keys, captions, strict=True))

        def compute(missing: list[str]) -> Iterable[Vector]:
            texts = (prose(by_key[key]) for key in missing)
            return self._network(token_ids(t, self._tokenizer, self.spec.max_tokens) for t in texts)

        features = fetch_or_compute(self._cache, self.spec.name, keys, compute)
        return [features[key] for key in keys]


class PictureEncoder:
    def __init__(
        self, spec: PictureEncoderSpec, settings: ModelSettings, cache: FeatureCache | None = None
    ) -> None:
        self.spec, self._settings, self._cache = spec, settings, cache

    @cached_property
    def _network(self) -> networks.Network:
        return networks.load_network(self.spec, self._settings)

    def encode(self, pictures: Mapping[str, Views]) -> dict[str, Vector]:
        """The features of whole pictures, by SHA-256."""

        def compute(missing: list[str]) -> Iterable[Vector]:
            return self._network(pixel_values(pictures[key].whole, self.spec) for key in missing)

        return fetch_or_compute(self._cache, self.spec.name, pictures, compute)
