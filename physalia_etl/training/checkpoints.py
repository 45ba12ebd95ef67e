"""The training loop's whole state in one safetensors file, so that a killed run can go on."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

Weights = dict[str, torch.Tensor]


@dataclass
class LoopState:
    """`best` holds the weights of the epoch with the lowest `best_cost` so far."""

    weights: dict[str, torch.nn.Parameter]
    optimiser: torch.optim.Optimizer
    step: int = 0
    best: Weights = field(default_factory=dict)
    best_cost: tuple[float, ...] = (float("inf"),)


@dataclass(frozen=True)
class Checkpoint:
    """`signature` names the recipe and the data. A file with another one is not resumed."""

    file: Path
    signature: str

    def save(self, state: LoopState) -> None:
        tensors = {"step": torch.tensor(state.step)}
        tensors["best_cost"] = torch.tensor(state.best_cost, dtype=torch.float64)
        tensors |= {f"best/{name}": weight for name, weight in state.best.items()}
        for index, (name, weight) in enumerate(state.weights.items()):
            tensors[f"now/{name}"] = weight.detach()
            tensors |= {f"adam/{index}/{k}": v for k, v in state.optimiser.state[weight].items()}
        draft = self.file.with_suffix(".partial")
        save_file({k: v.contiguous() for k, v in tensors.items()}, draft, {"of": self.signature})
        draft.replace(self.file)

    def restore(self, state: LoopState) -> None:
        try:
            with safe_open(self.file, "pt") as stored:
                if stored.metadata() != {"of": self.signature}:
                    return
            tensors = load_file(self.file)
        except (OSError, SafetensorError):
            return
        state.step = int(tensors["step"])
        state.best_cost = tuple(tensors["best_cost"].tolist())
        state.best = _under(tensors, "best/")
        for name, weight in state.weights.items():
            weight.data.copy_(tensors[f"now/{name}"])
        moments = {index: _under(tensors, f"adam/{index}/") for index in range(len(state.weights))}
        state.optimiser.load_state_dict(state.optimiser.state_dict() | {"state": moments})


def _under(tensors: Weights, prefix: str) -> Weights:
    return {k.removeprefix(prefix): v.clone() for k, v in tensors.items() if k.startswith(prefix)}
