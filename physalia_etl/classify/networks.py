"""The one place where a runtime is chosen for a network."""

import logging
import shutil
import threading
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from physalia_etl.classify import base_models
from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.prepared import ConversionError, prepare
from physalia_etl.classify.threads import in_calling_thread
from physalia_etl.settings import ModelSettings

log = logging.getLogger(__name__)

# A smaller network would not repay its conversion.
MIN_CONVERTED_BYTES = 1_000_000

NetworkSpec = CaptionEncoderSpec | PictureEncoderSpec
NetworkInput = NDArray[np.float32] | NDArray[np.int64]


class Network(Protocol):
    """Gives one input's features, in fp32 if `exact`. Threads may share it."""

    def __call__(self, values: NetworkInput, exact: bool = False) -> Vector: ...


class LazyNetwork:
    """Loads when it is first called. A network that cannot be had is looked for only once."""

    def __init__(self, spec: NetworkSpec, settings: ModelSettings) -> None:
        self._spec, self._settings, self._lock = spec, settings, threading.Lock()
        self._loaded: Network | base_models.MissingModelError | None = None

    def __call__(self, values: NetworkInput, exact: bool = False) -> Vector:
        network = self._network()
        try:
            return network(values, exact)
        except ConversionError:
            # The fp32 weights are read when first needed, and may be deleted or damaged by then.
            return self._network(broken=network)(values, exact)

    def _network(self, broken: Network | None = None) -> Network:
        with self._lock:
            if self._loaded is None or self._loaded is broken:
                load = partial(load_network, self._spec, self._settings)
                try:
                    self._loaded = in_calling_thread(load)
                except base_models.MissingModelError as error:
                    self._loaded = error
            if isinstance(self._loaded, Exception):
                raise self._loaded.with_traceback(None)
            return self._loaded


def load_network(spec: NetworkSpec, settings: ModelSettings) -> Network:
    """OpenVINO on a processor; PyTorch on a GPU, when asked for, or when conversion fails."""
    folder = base_models.resolve(spec.base, settings)
    if not _suits_openvino(spec, folder, settings):
        return _in_torch(spec, folder, settings)
    from physalia_etl.classify.fast_networks import FastNetwork

    try:
        return FastNetwork(spec, prepare(spec, folder, settings))
    except ConversionError as error:
        # If the weights are to blame, this says so.
        network = _in_torch(spec, folder, settings)
        log.warning(
            "%s runs in PyTorch, which is slower (%s). If that lasts, set PHYSALIA_MODELS__CACHE "
            "to a folder with 2 GB free.",
            spec.base.name,
            error,
        )
        return network


def prepare_network(spec: NetworkSpec, settings: ModelSettings) -> None:
    """Convert a network that is on this machine now, so that no run has to wait for it."""
    folder = base_models.find(spec.base, settings)
    if folder and _suits_openvino(spec, folder, settings):
        try:
            prepare(spec, folder, settings)
        except ConversionError as error:
            log.warning("Cannot prepare %s (%s). Each run will try again.", spec.base.name, error)


def _suits_openvino(spec: NetworkSpec, folder: Path, settings: ModelSettings) -> bool:
    is_small = sum((folder / name).stat().st_size for name in spec.base.files) < MIN_CONVERTED_BYTES
    if is_small or settings.runtime == "torch" or settings.device == "cuda":
        return False
    # Only PyTorch can tell whether it has a GPU, and importing it takes seconds.
    if settings.device == "cpu" or not shutil.which("nvidia-smi"):
        return True
    from physalia_etl.classify.torch_networks import choose_device

    return choose_device(settings.device).type == "cpu"


def _in_torch(spec: NetworkSpec, folder: Path, settings: ModelSettings) -> Network:
    from physalia_etl.classify.torch_networks import TorchNetwork, build_module

    return TorchNetwork(build_module(spec, folder), settings.device)
