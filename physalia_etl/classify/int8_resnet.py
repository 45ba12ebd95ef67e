"""Rewriting ResNet50's convolutions to multiply in int8, with no calibration data.

Each batch normalisation says how its layer's outputs were spread in training. That gives every
tensor its range, and the mean error of the rounded weights, which the bias then takes back.
The idea is that of Nagel et al. (arXiv:1906.04721).
"""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch.nn.utils.fusion import fuse_conv_bn_eval

# Outputs have far longer tails than a normal distribution.
DEVIATIONS = 9


@dataclass(frozen=True)
class Spread:
    """Each channel of a tensor, taken as normally distributed."""

    mean: torch.Tensor
    variance: torch.Tensor

    @classmethod
    def after(cls, layer: Any) -> Self:
        norm = layer.normalization
        share = norm.running_var / (norm.running_var + norm.eps)
        return cls(norm.bias, norm.weight**2 * share)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.mean + other.mean, self.variance + other.variance)

    def rectified(self) -> Self:
        deviation = self.variance.sqrt().clamp(min=1e-9)
        distance = self.mean / deviation
        kept = torch.special.ndtr(distance)
        edge = deviation * torch.exp(-(distance**2) / 2) / (2 * torch.pi) ** 0.5
        mean = self.mean * kept + edge
        square = (self.mean**2 + self.variance) * kept + self.mean * edge
        return type(self)(mean, (square - mean**2).clamp(min=0))


class RoundedInput(torch.nn.Module):
    """A layer whose input, the ReLU of `spread`, is rounded to 256 steps."""

    def __init__(self, layer: torch.nn.Module, spread: Spread) -> None:
        super().__init__()
        self.layer = layer
        self.step = float((spread.mean + DEVIATIONS * spread.variance.sqrt()).max()) / 255

    def forward(self, values: torch.Tensor) -> Any:
        return self.layer(torch.fake_quantize_per_tensor_affine(values, self.step, 0, 0, 255))


class RoundedConvolution(torch.nn.Module):
    def __init__(self, layer: Any, given: Spread) -> None:
        super().__init__()
        self.fused: Any = fuse_conv_bn_eval(layer.convolution, layer.normalization)
        self.activation = getattr(layer, "activation", torch.nn.Identity())
        self.steps = self.fused.weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127
        self.zeros = torch.zeros_like(self.steps, dtype=torch.int32)
        lost = self.fused.weight - self._weight()
        self.fused.bias += lost.sum((2, 3)) @ given.rectified().mean

    def _weight(self) -> torch.Tensor:
        weight = self.fused.weight
        return torch.fake_quantize_per_channel_affine(weight, self.steps, self.zeros, 0, -127, 127)

    def forward(self, values: torch.Tensor) -> Any:
        weight, conv = self._weight(), self.fused
        return self.activation(torch.conv2d(values, weight, conv.bias, conv.stride, conv.padding))


@torch.no_grad()
def quantise_resnet(tower: Any) -> None:
    """The first stage stays as it is: rounding it would double the error."""
    spread = Spread.after(tower.embedder.embedder)
    for number, stage in enumerate(tower.encoder.stages):
        for position, block in enumerate(stage.layers):
            has_shortcut = hasattr(block.shortcut, "convolution")
            skipped = Spread.after(block.shortcut) if has_shortcut else spread.rectified()
            given, spread = spread, skipped + Spread.after(block.layer[-1])
            if number:
                _round_block(block, given, has_shortcut)
                stage.layers[position] = RoundedInput(block, given)


def _round_block(block: Any, given: Spread, has_shortcut: bool) -> None:
    if has_shortcut:
        block.shortcut = RoundedConvolution(block.shortcut, given)
    for index, layer in enumerate(list(block.layer)):
        rounded = RoundedConvolution(layer, given)
        block.layer[index] = RoundedInput(rounded, given) if index else rounded
        given = Spread.after(layer)
