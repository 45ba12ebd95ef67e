"""The networks in OpenVINO, in int8 or bf16 where the processor has it and it agrees with fp32."""

import logging
import mmap
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from physalia_etl.classify import processor
from physalia_etl.classify.agreement import MAX_DIFFERENCE, Agreement
from physalia_etl.classify.features import Vector
from physalia_etl.classify.networks import NetworkInput, NetworkSpec
from physalia_etl.classify.offline_openvino import ov
from physalia_etl.classify.prepared import INT8_FILE, NETWORK_FILE, ConversionError
from physalia_etl.classify.threads import MAX_CORES

log = logging.getLogger(__name__)

# Even a short caption maps much of mBERT's table of words.
RELEASE_EVERY = 4


class Streams:
    """One input at a time on each core. A batch would change the last digits, and pad captions."""

    def __init__(self, file: Path, precision: str) -> None:
        _, cores = processor.core().get_property("CPU", "RANGE_FOR_STREAMS")
        streams = min(cores, MAX_CORES)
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
        self._calls = count()
        self._release_pages()

    def __call__(self, values: NetworkInput) -> Vector:
        request = self._model.create_infer_request()
        # Called directly, two threads could be given the same stream and take turns.
        request.start_async(values[None], share_inputs=True)
        request.wait()
        if next(self._calls) % RELEASE_EVERY == 0:
            self._release_pages()
        return np.array(request.get_output_tensor().data[0], np.float32)

    def _release_pages(self) -> None:
        """OpenVINO works from its own copy of most weights. The rest are read again if needed."""
        self._mapped.madvise(mmap.MADV_DONTNEED)


@dataclass(frozen=True)
class Rounded:
    precision: str
    run: Streams
    agreement: Agreement


class FastNetwork:
    """The quickest precision that has not disagreed with fp32 on this machine.

    Its first inputs here also run in fp32, and a disagreement rules it out for good.
    """

    def __init__(self, spec: NetworkSpec, folder: Path) -> None:
        self._spec, self._folder, self._lock = spec, folder, threading.Lock()
        self._fp32: Streams | None = None
        # The file of each precision that is still to be tried, the quickest first.
        self._untried: dict[str, str] = {}
        if processor.has_int8() and (folder / INT8_FILE).exists():
            self._untried["int8"] = INT8_FILE
        if processor.has_bf16():
            self._untried["bf16"] = NETWORK_FILE
        self._rounded = self._choose()
        if not self._rounded or self._rounded.agreement.is_open:
            self._exact()

    @property
    def precision(self) -> str:
        return self._rounded.precision if self._rounded else "fp32"

    def __call__(self, values: NetworkInput, exact: bool = False) -> Vector:
        if exact or not (rounded := self._rounded):
            return self._exact()(values)
        features = rounded.run(values)
        if rounded.agreement.is_open or rounded.agreement.is_refused:
            return self._checked(rounded, values, features)
        return features

    def _choose(self) -> Rounded | None:
        floats = "bf16" if processor.has_bf16() else "f32"
        for precision in list(self._untried):
            file = self._untried.pop(precision)
            marks = self._folder / f"agreement-{precision}-{processor.identity()}"
            with self._dropped_if_damaged():
                agreement = Agreement(marks, MAX_DIFFERENCE[self._spec.kind, precision])
                if not agreement.is_refused:
                    return Rounded(precision, Streams(self._folder / file, floats), agreement)
        return None

    def _exact(self) -> Streams:
        with self._lock, self._dropped_if_damaged():
            self._fp32 = self._fp32 or Streams(self._folder / NETWORK_FILE, "f32")
            return self._fp32

    def _checked(self, rounded: Rounded, values: NetworkInput, features: Vector) -> Vector:
        exact = self._exact()(values)
        with self._lock:
            rounded.agreement.note(features, exact)
            if not rounded.agreement.is_refused:
                if not rounded.agreement.is_open:
                    self._fp32 = None
                return features
            if self._rounded is rounded:
                self._rounded = self._choose()
                message = "%s is not exact enough in %s here, so it runs in %s."
                log.warning(message, self._spec.base.name, rounded.precision, self.precision)
        return exact

    @contextmanager
    def _dropped_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, OSError, ValueError) as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise ConversionError(f"{self._folder} was damaged, and will be made again") from error
