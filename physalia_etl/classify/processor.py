"""What this processor can do quickly, found by trying it."""

import hashlib
import platform
from functools import cache
from typing import Any

import numpy as np

from physalia_etl.classify.offline_openvino import ov

_SIDE = 64


@cache
def core() -> Any:
    return ov.Core()


def identity() -> str:
    facts = (core().get_property("CPU", "FULL_DEVICE_NAME"), has_bf16(), has_int8())
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:12]


@cache
def has_bf16() -> bool:
    """Where bf16 would be emulated, and slower than fp32, OpenVINO does not suggest it."""
    suggested = core().get_property("CPU", "INFERENCE_PRECISION_HINT")
    return bool(suggested == ov.Type.bf16) and _adds_exactly("bf16", in_int8=False)


@cache
def has_int8() -> bool:
    """Without the VNNI instructions, sums in int8 overflow and are slower than fp32 too."""
    return platform.machine() == "x86_64" and _adds_exactly("f32", in_int8=True)


def _adds_exactly(precision: str, in_int8: bool) -> bool:
    ops, low, high = ov.opset13, np.float32(0), np.float32(255)
    values = np.full((1, _SIDE, _SIDE), high)
    given = ops.parameter(values.shape, np.float32)
    steps = ops.convert(ops.constant(np.full((_SIDE, _SIDE), 127, np.int8)), "f32")
    weights = ops.multiply(steps, np.full((_SIDE, 1), 2, np.float32))
    rounded = ops.fake_quantize(given, low, high, low, high, 256) if in_int8 else given
    model = ov.Model([ops.matmul(rounded, weights, False, True)], [given])
    try:
        sums = core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": precision})(values)
    except RuntimeError:
        return False
    return bool(np.allclose(sums[0], _SIDE * 255 * 127 * 2, rtol=0.01))
