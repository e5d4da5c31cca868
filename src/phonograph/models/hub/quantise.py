"""Turn a CTC network that reads raw samples into an ONNX file whose dense layers multiply 8-bit integers.

A few channels of a few frames are far larger than the rest, and plain rounding would flatten all others to fit them.
So each layer's input is first rotated, which spreads such channels out, and each frame is scaled on its own. The
weights undo the rotation. Convolutions stay in floating point, since rounding those changes what is heard.
"""

from collections import Counter
from functools import reduce
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from phonograph.runtime.onnx_export import trace

_BLOCK = 64  # Channels that are rotated together.
_MIN_WIDTH = 128
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 6) / 8
# Uneven signs keep channels that all have the same offset from piling up in one.
_ROTATION = _HADAMARD * np.where(np.arange(_BLOCK) ** 2 % 67 < 34, 1, -1).astype(np.float32)[:, None]
_CONSTANTS = {
    "rounding.rotation": _ROTATION,
    "rounding.blocks": np.array([-1, _BLOCK]),
    "rounding.channels": np.array([-1]),
    "rounding.least": np.array(1e-12, np.float32),
}


class _Logits(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        return self.network(samples).logits


def export(network: torch.nn.Module, path: Path) -> None:
    """Write a graph from `samples`, 1 x length, to logits, 1 x frames x tokens. Its weights go in a file beside it."""
    example, free_axes = {"samples": torch.zeros(1, 8_000)}, {"samples": {1: "length"}}
    model = trace(_Logits(network), example, None, free_axes, opset=20, scratch=path.parent)
    _quantise(model.graph)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    # onnx refuses a name that any file in the working folder has, so this is not the usual one.
    onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.rounded-weights")


def _quantise(graph: onnx.GraphProto) -> None:
    readers = Counter(name for node in graph.node for name in node.input)
    weights = {tensor.name: tensor for tensor in graph.initializer if readers[tensor.name] == 1}
    nodes: list[onnx.NodeProto] = []
    prepared = set()
    for node in list(graph.node):
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or min(weight.dims) < _MIN_WIDTH or weight.dims[0] % _BLOCK:
            nodes.append(node)
            continue
        if node.input[0] not in prepared:
            prepared.add(node.input[0])
            nodes += _prepare(node.input[0])
        graph.initializer.append(_round(weight))
        nodes += _multiply(node.input[0], weight.name, node.output[0])
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in _CONSTANTS.items())
    graph.ClearField("node")
    graph.node.extend(nodes)


def _round(weight: onnx.TensorProto) -> onnx.TensorProto:
    """Replace a matrix by the integers of its rotation, and return the scale of each column."""
    matrix = numpy_helper.to_array(weight)
    matrix = (_ROTATION.T @ matrix.reshape(-1, _BLOCK, matrix.shape[1])).reshape(matrix.shape)
    # x86 processors without VNNI add the products of two neighbouring rows in 16 bits, so their sum must fit too.
    extremes = np.concatenate([matrix, matrix[0::2] + matrix[1::2]])
    scales = np.maximum(np.abs(extremes).max(axis=0), 1e-12) / 127
    weight.CopyFrom(numpy_helper.from_array(np.round(matrix / scales).astype(np.int8), weight.name))
    return numpy_helper.from_array(scales, f"{weight.name}.scales")


def _prepare(x: str) -> list[onnx.NodeProto]:
    """Rotate `x`, and split it into `x.peaks` and `x.level`, whose frames all have the same height."""
    return [
        helper.make_node("Shape", [x], [f"{x}.shape"]),
        helper.make_node("Reshape", [x, "rounding.blocks"], [f"{x}.blocks"]),
        helper.make_node("MatMul", [f"{x}.blocks", "rounding.rotation"], [f"{x}.mixed"]),
        helper.make_node("Reshape", [f"{x}.mixed", f"{x}.shape"], [f"{x}.rotated"]),
        helper.make_node("ReduceMax", [f"{x}.rotated", "rounding.channels"], [f"{x}.highest"]),
        helper.make_node("ReduceMin", [f"{x}.rotated", "rounding.channels"], [f"{x}.lowest"]),
        helper.make_node("Neg", [f"{x}.lowest"], [f"{x}.depths"]),
        helper.make_node("Max", [f"{x}.highest", f"{x}.depths", "rounding.least"], [f"{x}.peaks"]),
        helper.make_node("Div", [f"{x}.rotated", f"{x}.peaks"], [f"{x}.level"]),
    ]


def _multiply(x: str, weight: str, y: str) -> list[onnx.NodeProto]:
    factors = [f"{x}.level", weight, f"{weight}.scales"]
    return [
        helper.make_node("DynamicQuantizeMatMul", factors, [f"{y}.unscaled"], domain="com.microsoft"),
        helper.make_node("Mul", [f"{y}.unscaled", f"{x}.peaks"], [y]),
    ]
