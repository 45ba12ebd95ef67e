"""The networks in OpenVINO, which takes bf16 where the processor has it."""

import mmap
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from physalia_etl.classify.features import Vector
from physalia_etl.classify.runtime.converted import NETWORK_FILE, ConversionError
from physalia_etl.classify.runtime.interface import NetworkInput
from physalia_etl.classify.runtime.offline_openvino import ov

OPTIONS = {"PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": False}
IN_FP32 = {"INFERENCE_PRECISION_HINT": "f32"}

# Each core gives the thread a stack for signals. Two cores that are freed in the order of their
# making leave it a freed stack, and Ctrl-C then crashes the process. So there is only one.
_CORE = ov.Core()


class OpenVinoNetwork:
    """Each input is a request of its own. A batch would change the last digits and pad captions."""

    def __init__(self, folder: Path) -> None:
        file = folder / NETWORK_FILE
        try:
            with file.with_suffix(".bin").open("rb") as stream:
                self._mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
            # The model reads these bytes in place, so they must last as long as it does.
            self._weights = ov.Tensor(np.frombuffer(self._mapped, np.uint8), shared_memory=True)
            model = _CORE.read_model(file.read_bytes(), self._weights)
        except (RuntimeError, OSError, ValueError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise ConversionError(f"{folder} was damaged, and will be made again") from error
        try:
            self._model = _CORE.compile_model(model, "CPU", OPTIONS)
        except RuntimeError:
            # It still chooses bf16 where ONEDNN_MAX_CPU_ISA has turned those instructions off.
            self._model = _CORE.compile_model(model, "CPU", OPTIONS | IN_FP32)

    def __call__(self, inputs: Iterable[NetworkInput]) -> list[Vector]:
        # No callback collects the results: freeing a model can deadlock with one in Python.
        queue = ov.AsyncInferQueue(self._model)
        features: dict[int, Vector] = {}
        running: dict[int, int] = {}

        def collect(request: int) -> None:
            output = queue[request].get_output_tensor().data[0]
            features[running.pop(request)] = np.array(output, np.float32)

        try:
            for number, values in enumerate(inputs):
                if (idle := queue.get_idle_request_id()) in running:
                    collect(idle)
                running[idle] = number
                queue.start_async(values[None])
        finally:
            queue.wait_all()
            # OpenVINO works from its own copy of most weights, so the file's need not stay in
            # memory. That saves a gigabyte.
            self._mapped.madvise(mmap.MADV_DONTNEED)
        for request in list(running):
            collect(request)
        return [features[number] for number in range(len(features))]
