"""Converting one network for OpenVINO. It runs as a process of its own, which takes PyTorch along.

The arguments are the network's folder, its bundle's folder, its spec in JSON and a folder to fill.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from pydantic import TypeAdapter

from physalia_etl.classify.agreement import difference
from physalia_etl.classify.int8_resnet import quantise_resnet
from physalia_etl.classify.int8_transformer import quantise_transformer
from physalia_etl.classify.manifest import CaptionEncoderSpec
from physalia_etl.classify.networks import NetworkSpec
from physalia_etl.classify.offline_openvino import ov
from physalia_etl.classify.prepared import INT8_FILE, NETWORK_FILE
from physalia_etl.classify.processor import core
from physalia_etl.classify.torch_networks import build_module

MAX_DIFFERENCE = 1e-3


def convert(spec: NetworkSpec, folder: Path, target: Path) -> None:
    module = build_module(spec, folder)
    torch.manual_seed(0)
    if isinstance(spec, CaptionEncoderSpec):
        # Another length and another first separator show that tracing has fixed neither.
        example, trial = torch.tensor([[1, 2, 3, 2]]), torch.tensor([[1, 4, 5, 6, 3, 7, 8, 3]])
        shape = [1, -1]
    else:
        shape = [1, 3, spec.side, spec.side]
        example, trial = torch.randn(shape), torch.randn(shape)
    with torch.no_grad():
        expected = module(trial).numpy()
        model = ov.convert_model(module, example_input=example, input=[shape])
    ov.save_model(model, target / NETWORK_FILE, compress_to_fp16=False)
    # In int8 mBERT gains little, and a tuned ResNet50 has no second look to make up for rounding.
    if spec.kind != "bert" and not spec.tuned:
        if spec.kind == "siglip":
            quantise_transformer(model)
        else:
            quantise_resnet(module.tower)
            with torch.no_grad():
                model = ov.convert_model(module, example_input=example, input=[shape])
        ov.save_model(model, target / INT8_FILE, compress_to_fp16=False)
    del module, model
    exact = core().compile_model(target / NETWORK_FILE, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    if difference(np.asarray(exact(trial.numpy())[0]), expected) > MAX_DIFFERENCE:
        sys.exit("the converted network gives other features than the original")


if __name__ == "__main__":
    network_folder, bundle_folder, written, target = sys.argv[1:]
    reader: TypeAdapter[NetworkSpec] = TypeAdapter(NetworkSpec)
    convert(
        reader.validate_json(written, context=Path(bundle_folder)),
        Path(network_folder),
        Path(target),
    )
