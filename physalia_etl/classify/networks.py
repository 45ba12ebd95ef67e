"""The one place where a runtime is chosen for a network."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from physalia_etl.classify import base_models
from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.settings import ModelSettings

NetworkSpec = CaptionEncoderSpec | PictureEncoderSpec
NetworkInput = NDArray[np.float32] | NDArray[np.int64]

# Gives each input's features, in order. They must not depend on the other inputs.
Network = Callable[[Iterable[NetworkInput]], Iterator[Vector]]


def load_network(spec: NetworkSpec, settings: ModelSettings) -> Network:
    folder = base_models.resolve(spec.base, settings)
    from physalia_etl.classify.torch_networks import TorchNetwork, build_module

    return TorchNetwork(build_module(spec, folder), settings.device)
