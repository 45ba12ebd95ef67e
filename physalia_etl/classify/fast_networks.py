"""The networks in OpenVINO, in int8 or bf16 where the processor has it and it agrees with fp32."""

import logging
import mmap
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physalia_etl.classify import processor
from physalia_etl.classify.agreement import Agreement
from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import CaptionEncoderSpec, PictureEncoderSpec
from physalia_etl.classify.offline_openvino import ov
from physalia_etl.classify.prepared import INT8_FILE, NETWORK_FILE, ConversionError

log = logging.getLogger(__name__)

# Each has buffers of its own, and one thread prepares the inputs of them all.
MAX_STREAMS = 8

Input = NDArray[Any]


class Streams:
    """One input at a time on each core. A batch would change the last digits, and pad captions."""

    def __init__(self, file: Path, precision: str) -> None:
        _, cores = processor.core().get_property("CPU", "RANGE_FOR_STREAMS")
        streams = min(cores, MAX_STREAMS)
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            "NUM_STREAMS": str(streams),
            "INFERENCE_NUM_THREADS": streams,
            "ENABLE_CPU_PINNING": False,
        }
        with file.with_suffix(".bin").open("rb") as stream:
            self._mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
        # The model reads these bytes in place, so they must last as long as it does.
        self._weights = ov.Tensor(np.frombuffer(self._mapped, np.uint8), shared_memory=True)
        model = processor.core().read_model(file.read_bytes(), self._weights)
        self._model = processor.core().compile_model(model, "CPU", options)
        self._release_pages()
        # More than can run, so that no core waits for the next input or for a long caption.
        self._width = 3 * streams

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
            self._release_pages()

    def _release_pages(self) -> None:
        """OpenVINO works from its own copy of most weights. The rest are read again if needed."""
        self._mapped.madvise(mmap.MADV_DONTNEED)


def _features(request: Any) -> Vector:
    request.wait()
    return np.array(request.get_output_tensor().data[0], np.float32)


class FastNetwork:
    """The quickest precision that has not disagreed with fp32 on this machine.

    Its first inputs here also run in fp32, and one disagreement rules it out for good.
    """

    def __init__(self, spec: CaptionEncoderSpec | PictureEncoderSpec, folder: Path) -> None:
        self._spec, self._folder = spec, folder
        with self._dropped_if_damaged():
            self._choose()
            if self._is_on_trial:
                _ = self._exact

    def _choose(self, after: str | None = None) -> None:
        floats = "bf16" if processor.has_bf16() else "f32"
        options = {}
        if processor.has_int8() and (self._folder / INT8_FILE).exists():
            options["int8"] = INT8_FILE
        if processor.has_bf16() and after != "bf16":
            options["bf16"] = NETWORK_FILE
        for precision, file in options.items():
            marks = self._folder / f"agreement-{precision}-{processor.identity()}"
            agreement = Agreement(marks, self._spec.kind)
            if precision != after and not agreement.is_refused:
                self.precision, self._agreement = precision, agreement
                self._chosen = Streams(self._folder / file, floats)
                return
        self.precision, self._chosen = "fp32", self._exact

    @property
    def _is_on_trial(self) -> bool:
        return self.precision != "fp32" and self._agreement.is_open

    @cached_property
    def _exact(self) -> Streams:
        return Streams(self._folder / NETWORK_FILE, "f32")

    def __call__(self, inputs: Iterable[Input]) -> Iterator[Vector]:
        remaining = iter(inputs)
        while self._is_on_trial:
            if (values := next(remaining, None)) is None:
                return
            yield self._checked(values)
        yield from self._chosen(remaining)

    def in_fp32(self, inputs: Iterable[Input]) -> Iterator[Vector]:
        with self._dropped_if_damaged():
            return self._exact(inputs)

    @contextmanager
    def _dropped_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, OSError, ValueError) as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise ConversionError(f"{self._folder} was damaged, and will be made again") from error

    def _checked(self, values: Input) -> Vector:
        (features,), (exact,) = self._chosen([values]), self._exact([values])
        if not self._agreement.check(features, exact):
            refused = self.precision
            self._choose(after=refused)
            message = "%s is not exact enough in %s here, so it runs in %s."
            log.warning(message, self._spec.base.name, refused, self.precision)
            return exact
        if not self._agreement.is_open:
            del self._exact
        return features
