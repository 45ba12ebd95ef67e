"""Rewriting a transformer's linear layers to multiply in int8, with no calibration data.

Each token and each row of weights has a scale of its own. A few channels of a transformer are far
larger than the rest, and would take the whole range; so tokens and weights are first turned by one
rotation, which spreads those channels over their neighbours and leaves the product as it was.
The idea is QuaRot's (arXiv:2404.00456).
"""

from typing import Any

import numpy as np
from scipy.linalg import hadamard

from physalia_etl.classify.features import Vector
from physalia_etl.classify.offline_openvino import ov

BLOCK = 64
ROTATION = (hadamard(BLOCK) / np.sqrt(BLOCK)).astype(np.float32)

ops = ov.opset13


def quantise_transformer(model: Any) -> None:
    rounded: dict[str, tuple[Any, Any]] = {}
    for node in model.get_ordered_ops():
        if node.get_type_name() == "Gelu":
            # This form is quicker than the one with tanh, and far closer to it than int8 is.
            node.output(0).replace(ops.gelu(node.input_value(0), "erf").output(0))
        elif _is_linear(node):
            tokens, weights = node.input_value(0), node.input_value(1).get_node().get_data()
            # Queries, keys and values read the same tokens.
            if (name := f"{tokens.get_node().get_name()}:{tokens.get_index()}") not in rounded:
                rounded[name] = _int8_tokens(tokens)
            values, scales = rounded[name]
            turned = (weights.reshape(-1, BLOCK) @ ROTATION).reshape(weights.shape)
            product = ops.matmul(values, _int8_rows(turned), False, True)
            node.output(0).replace(ops.multiply(product, scales).output(0))
    model.validate_nodes_and_infer_types()


def _is_linear(node: Any) -> bool:
    """A layer that every token passes. One that sees only the pooled token is not worth it."""
    if node.get_type_name() != "MatMul" or not node.get_attributes()["transpose_b"]:
        return False
    tokens, weights = node.input_values()
    if weights.get_node().get_type_name() != "Constant" or len(weights.get_shape()) != 2:
        return False
    *_, count, width = tokens.get_shape()
    return bool(count > 1 and width % BLOCK == 0)


def _int8_tokens(tokens: Any) -> tuple[Any, Any]:
    """The turned tokens, each between -1 and 1 in 256 steps, and what each was divided by."""
    shape = list(tokens.get_shape())
    blocks = ops.reshape(tokens, [-1, BLOCK], False)
    turned = ops.reshape(ops.matmul(blocks, ops.constant(ROTATION), False, False), shape, False)
    scales = ops.maximum(ops.reduce_max(ops.abs(turned), [-1], True), np.float32(1e-6))
    low, high = np.float32(-128 / 127), np.float32(1)
    return ops.fake_quantize(ops.divide(turned, scales), low, high, low, high, 256), scales


def _int8_rows(weights: Vector) -> Any:
    scales = np.maximum(np.abs(weights).max(1, keepdims=True), np.float32(1e-12)) / np.float32(127)
    stored = ops.constant(np.rint(weights / scales).astype(np.int8))
    return ops.multiply(ops.convert(stored, "f32"), scales)
