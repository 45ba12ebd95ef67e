"""The networks in PyTorch. Each module takes one tensor and gives one, so that it can be traced."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
import transformers
from safetensors import SafetensorError

from physalia_etl.classify.base_models import MissingModelError
from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import CaptionEncoderSpec
from physalia_etl.classify.networks import NetworkInput, NetworkSpec
from physalia_etl.errors import OutageError

ARCHITECTURES = {"bert": "BertModel", "resnet": "ResNetModel", "siglip": "SiglipVisionModel"}


class CaptionFeatures(torch.nn.Module):
    def __init__(self, bert: torch.nn.Module) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        tokens: torch.Tensor = self.bert(input_ids=token_ids).last_hidden_state
        return tokens.mean(1)


class PictureFeatures(torch.nn.Module):
    def __init__(self, tower: torch.nn.Module) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, pixel_values: torch.Tensor) -> torch.Tensor:
        pooled = self.tower(pixel_values=pixel_values).pooler_output
        return torch.nn.functional.normalize(pooled.flatten(1))


def build_module(spec: NetworkSpec, folder: Path) -> torch.nn.Module:
    if isinstance(spec, CaptionEncoderSpec):
        bert = _pretrained(spec, folder, num_hidden_layers=spec.layers, add_pooling_layer=False)
        return CaptionFeatures(bert).eval()
    return PictureFeatures(_pretrained(spec, folder)).eval()


def _pretrained(spec: NetworkSpec, folder: Path, **options: int) -> torch.nn.Module:
    # Leaving out a text tower or a classification layer is meant, and needs no report.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    remedy = "Delete that folder, then run `python -m physalia_etl.classify.base_models`."
    try:
        module: torch.nn.Module
        module, report = getattr(transformers, ARCHITECTURES[spec.kind]).from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            local_files_only=True,
            output_loading_info=True,
            **options,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise MissingModelError(
            f"The copy of {spec.base.name} in {folder} is damaged ({error}). {remedy}"
        ) from error
    if report["missing_keys"]:
        raise MissingModelError(f"{folder} holds another model than {spec.base.name}. {remedy}")
    return module


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise OutageError('models.device is "cuda", but PyTorch finds no GPU. Set it to "auto".')
    return torch.device("cpu")


class TorchNetwork:
    """Runs inputs one by one. A batch would change the last digits, and pad the captions."""

    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._device = choose_device(device)
        self._module = module.to(self._device)

    def __call__(self, inputs: Iterable[NetworkInput]) -> Iterator[Vector]:
        for values in inputs:
            with torch.inference_mode():
                features = self._module(torch.from_numpy(values)[None].to(self._device))
            yield features[0].cpu().numpy()
