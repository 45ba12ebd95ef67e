"""Encoders: from captions and pictures to features, through the cache and a lazy network."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from physalia_etl.classify import base_models
from physalia_etl.classify.captions import token_ids
from physalia_etl.classify.features import Lot, Vector, caption_key
from physalia_etl.classify.lots import Picture
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.networks import LazyNetwork, NetworkInput
from physalia_etl.classify.normalisations import normalise
from physalia_etl.classify.spot import SPOT_METHOD
from physalia_etl.classify.threads import in_calling_thread
from physalia_etl.classify.views import pixel_values
from physalia_etl.settings import ModelSettings

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class CaptionEncoder:
    def __init__(self, spec: CaptionEncoderSpec, settings: ModelSettings) -> None:
        self.spec, self._settings, self._name = spec, settings, spec.name
        self._network = LazyNetwork(spec, settings)

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        folder = in_calling_thread(lambda: base_models.resolve(self.spec.base, self._settings))
        try:
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing narrower.
            raise base_models.DamagedModelError(self.spec.base, folder, error) from error

    def network_input(self, caption: str, words: str = "") -> NetworkInput:
        text = normalise(caption, self.spec.normalisation)
        return token_ids(text, self._tokenizer, self.spec.max_tokens, words)

    def encode(self, caption: str, words: str, lot: Lot) -> Vector:
        """`words` are the second segment. Features stay under the caption's key, for `forget`."""
        name = f"{self._name}+{caption_key(words)[:12]}" if words else self._name
        return lot.fetch(
            _with_precision(name, self._settings),
            caption_key(caption),
            lambda: self._network(self.network_input(caption, words)),
        )


class PictureEncoder:
    def __init__(self, spec: PictureEncoderSpec, settings: ModelSettings) -> None:
        self.spec, self._settings, self._name = spec, settings, spec.name
        self.network = LazyNetwork(spec, settings)

    def name(self, of_spot: bool = False, exact: bool = False) -> str:
        """What the cache files these features under."""
        name = f"{self._name}-{SPOT_METHOD}" if of_spot else self._name
        return _with_precision(name, self._settings, exact)

    def encode(self, picture: Picture, of_spot: bool = False, exact: bool = False) -> Vector:
        """`exact` features are computed in fp32. Those of a spot are empty if there is none."""

        def compute() -> Vector:
            view = picture.views.spot() if of_spot else picture.views.whole()
            if view is None:
                return np.empty(0, np.float32)
            return self.network(pixel_values(view, self.spec), exact)

        return picture.lot.fetch(self.name(of_spot, exact), picture.key, compute)


def _with_precision(name: str, settings: ModelSettings, exact: bool = False) -> str:
    """Whoever asks for fp32 never gets the rounded features of an earlier run."""
    return f"{name}-fp32" if exact or settings.runtime == "torch" else name
