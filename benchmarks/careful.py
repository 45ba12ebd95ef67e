"""`benchmarks.stages` in careful plain PyTorch: fp32, sorted batches and channels last."""

# Before the product, which would otherwise change how PyTorch's threads wait.
import torch  # isort: skip

import os
from collections.abc import Iterable, Iterator

import numpy as np
from torch.nn.utils.rnn import pad_sequence

from benchmarks import stages
from physalia_etl.classify import base_models, networks
from physalia_etl.classify.features import Vector
from physalia_etl.classify.torch_networks import build_module
from physalia_etl.settings import ModelSettings

BATCH = 8


def load_network(spec: networks.NetworkSpec, settings: ModelSettings) -> networks.Network:
    module = build_module(spec, base_models.resolve(spec.base, settings))
    module = module.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def run_batch(rows: list[torch.Tensor]) -> Vector:
        if spec.kind != "bert":
            return module(torch.stack(rows).to(memory_format=torch.channels_last)).numpy()
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        return module(pad_sequence(rows, batch_first=True), mask).numpy()

    def run(inputs: Iterable[networks.NetworkInput]) -> Iterator[Vector]:
        rows = [torch.from_numpy(values) for values in inputs]
        order = np.argsort([len(row) for row in rows], kind="stable")
        batches = (order[start : start + BATCH] for start in range(0, len(rows), BATCH))
        features = [vector for batch in batches for vector in run_batch([rows[i] for i in batch])]
        return (features[place] for place in order.argsort())

    return run


if __name__ == "__main__":
    os.environ["PHYSALIA_MODELS__RUNTIME"] = "torch"
    networks.load_network = load_network
    stages.main()
