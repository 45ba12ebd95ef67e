"""The networks in OpenVINO, in bf16 where the processor has it and it agrees with fp32."""

import hashlib
import logging
import os
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physalia_etl.classify.agreement import Agreement
from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.offline_openvino import ov
from physalia_etl.classify.prepared import NETWORK_FILE, ConversionError

log = logging.getLogger(__name__)

Input = NDArray[Any]


@cache
def _core() -> Any:
    return ov.Core()


class Streams:
    """One input at a time on each core. A batch would change the last digits, and pad captions."""

    def __init__(self, file: Path, precision: str) -> None:
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            # As many as there are cores, with one thread each.
            "NUM_STREAMS": str(os.cpu_count() or 1),
            "ENABLE_CPU_PINNING": False,
        }
        self._model = _core().compile_model(file, "CPU", options)
        # One more than can run, so that no core waits while the next input is made.
        self._width = self._model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS") + 1

    def __call__(self, inputs: Iterable[Input]) -> Iterator[Vector]:
        running: deque[Any] = deque()
        try:
            for values in inputs:
                if len(running) < self._width:
                    request = self._model.create_infer_request()
                else:
                    yield _features(request := running.popleft())
                request.start_async(values[None])
                running.append(request)
            while running:
                yield _features(running.popleft())
        finally:
            for request in running:
                request.wait()


def _features(request: Any) -> Vector:
    request.wait()
    return np.array(request.get_output_tensor().data[0], np.float32)


class FastNetwork:
    """The first inputs on a machine also run in fp32, and one disagreement ends bf16 there."""

    def __init__(self, spec: CaptionEncoderSpec | PictureEncoderSpec, folder: Path) -> None:
        self._name, self._file = spec.base.name, folder / NETWORK_FILE
        self._agreement = Agreement(folder / f"agreement-{_processor()}", spec.kind)
        try:
            is_reduced = has_bf16() and not self._agreement.is_refused
            self._reduced = Streams(self._file, "bf16") if is_reduced else None
            self._chosen = self._reduced or self._exact
        except RuntimeError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise ConversionError(f"{folder} was damaged, and will be made again") from error

    @cached_property
    def _exact(self) -> Streams:
        return Streams(self._file, "f32")

    def __call__(self, inputs: Iterable[Input]) -> Iterator[Vector]:
        remaining = iter(inputs)
        while self._reduced and self._agreement.is_open:
            if (values := next(remaining, None)) is None:
                return
            yield self._checked(self._reduced, values)
        yield from self._chosen(remaining)

    def _checked(self, reduced: Streams, values: Input) -> Vector:
        (features,), (exact,) = reduced([values]), self._exact([values])
        if not self._agreement.check(features, exact):
            log.warning("%s is not exact enough in bf16 here, so it runs in fp32.", self._name)
            self._reduced, self._chosen = None, self._exact
            return exact
        if not self._agreement.is_open:
            del self._exact
        return features


def has_bf16() -> bool:
    """Where it would only be emulated, it is slower than fp32."""
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _processor() -> str:
    """Machines that share a cache do not share its checks."""
    facts = [
        _core().get_property("CPU", name)
        for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]
