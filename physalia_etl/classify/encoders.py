"""Encoders: from captions and pictures to features, through the cache and a lazy network."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL.Image import Image

from physalia_etl.classify import base_models, networks
from physalia_etl.classify.captions import token_ids
from physalia_etl.classify.features import FeatureCache, Vector, caption_key, fetch_or_compute
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.normalisations import normalise
from physalia_etl.classify.spot import SPOT_METHOD
from physalia_etl.classify.views import Views, pixel_values
from physalia_etl.settings import ModelSettings

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class CaptionEncoder:
    def __init__(
        self, spec: CaptionEncoderSpec, settings: ModelSettings, cache: FeatureCache | None = None
    ) -> None:
        self.spec, self._settings, self._cache = spec, settings, cache

    @cached_property
    def _network(self) -> networks.Network:
        return networks.load_network(self.spec, self._settings)

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        folder = base_models.resolve(self.spec.base, self._settings)
        try:
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing narrower.
            raise base_models.DamagedModelError(self.spec.base, folder, error) from error

    def network_input(self, caption: str, words: str = "") -> networks.NetworkInput:
        text = normalise(caption, self.spec.normalisation)
        return token_ids(text, self._tokenizer, self.spec.max_tokens, words)

    def encode(self, captions: Sequence[str], words: str = "") -> list[Vector]:
        """`words` are the second segment. Features stay under the caption's key, for `forget`."""
        name = f"{self.spec.name}+{caption_key(words)[:12]}" if words else self.spec.name
        keys = [caption_key(caption) for caption in captions]
        by_key = dict(zip(keys, captions, strict=True))

        def compute(missing: list[str]) -> Iterable[Vector]:
            return self._network(self.network_input(by_key[key], words) for key in missing)

        features = fetch_or_compute(self._cache, name, keys, compute)
        return [features[key] for key in keys]


class PictureEncoder:
    def __init__(
        self, spec: PictureEncoderSpec, settings: ModelSettings, cache: FeatureCache | None = None
    ) -> None:
        self.spec, self._settings, self._cache = spec, settings, cache

    @cached_property
    def _network(self) -> networks.Network:
        return networks.load_network(self.spec, self._settings)

    def _run(self, views: Iterable[Image], exact: bool) -> Iterator[Vector]:
        network = networks.in_fp32(self._network) if exact else self._network
        return network(pixel_values(view, self.spec) for view in views)

    def name(self, *, of_spots: bool = False, exact: bool = False) -> str:
        """What the cache files these features under."""
        name = f"{self.spec.name}-{SPOT_METHOD}" if of_spots else self.spec.name
        return f"{name}-fp32" if exact else name

    def encode(self, pictures: Mapping[str, Views], exact: bool = False) -> dict[str, Vector]:
        """The features of whole pictures, by SHA-256. `exact` ones are computed in fp32."""

        def compute(missing: list[str]) -> Iterable[Vector]:
            return self._run((pictures[key].whole for key in missing), exact)

        return fetch_or_compute(self._cache, self.name(exact=exact), pictures, compute)

    def encode_spots(self, pictures: Mapping[str, Views], exact: bool = False) -> dict[str, Vector]:
        """The features of each picture's spot, for those that have one."""

        def compute(missing: list[str]) -> Iterable[Vector]:
            # Spots are cut out while the network works on earlier ones.
            spots = (spot for key in missing if (spot := pictures[key].spot))
            found = []
            if any(pictures[key].spot for key in missing):
                found = list(self._run(spots, exact))
            return [found.pop(0) if pictures[k].spot else np.empty(0, np.float32) for k in missing]

        name = self.name(of_spots=True, exact=exact)
        stored = fetch_or_compute(self._cache, name, pictures, compute)
        return {key: features for key, features in stored.items() if features.size}
