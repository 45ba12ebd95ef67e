"""`benchmarks.stages` in careful plain PyTorch: fp32, sorted batches and channels last."""

# Before the product, which would otherwise change how PyTorch's threads wait.
import torch  # isort: skip

import os
import queue
from concurrent.futures import Future
from operator import itemgetter

from torch.nn.utils.rnn import pad_sequence

from benchmarks import stages
from physalia_etl.classify import base_models, networks, threads
from physalia_etl.classify.features import Vector
from physalia_etl.classify.torch_networks import build_module
from physalia_etl.settings import ModelSettings

BATCH = 8
# So many posts wait at once that batches are full, and of captions of like length.
WAITING_POSTS = 128


class BatchedNetwork:
    """The main thread runs all that waits, as a plain program would: with one team of threads."""

    def __init__(self, spec: networks.NetworkSpec, settings: ModelSettings) -> None:
        module = build_module(spec, base_models.resolve(spec.base, settings))
        self._module, self._kind = module.to(memory_format=torch.channels_last), spec.kind
        self._waiting: queue.SimpleQueue[tuple[int, torch.Tensor, Future[Vector]]]
        self._waiting = queue.SimpleQueue()

    def __call__(self, values: networks.NetworkInput, exact: bool = False) -> Vector:
        self._waiting.put((len(values), torch.from_numpy(values), result := Future()))
        threads.in_calling_thread(lambda: result.done() or self._run_waiting())
        return result.result()

    def _run_waiting(self) -> None:
        jobs = [self._waiting.get() for _ in range(self._waiting.qsize())]
        jobs.sort(key=itemgetter(0))
        for start in range(0, len(jobs), BATCH):
            _, rows, results = zip(*jobs[start : start + BATCH], strict=True)
            for result, features in zip(results, self._run(list(rows)), strict=True):
                result.set_result(features)

    @torch.inference_mode()
    def _run(self, rows: list[torch.Tensor]) -> Vector:
        if self._kind != "bert":
            return self._module(torch.stack(rows).to(memory_format=torch.channels_last)).numpy()
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        return self._module(pad_sequence(rows, batch_first=True), mask).numpy()


if __name__ == "__main__":
    os.environ["PHYSALIA_MODELS__RUNTIME"] = "torch"
    networks.load_network, threads.THREADS = BatchedNetwork, WAITING_POSTS
    stages.main()
