"""Export the pronunciation networks to ONNX."""

import io
import warnings
from collections.abc import Mapping

import numpy as np
import onnx
import torch


def to_onnx(network: torch.nn.Module, example: Mapping[str, torch.Tensor], outputs: list[str]) -> bytes:
    """Return a network whose inputs, named as in `example`, and outputs are tables of any height and width."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes={name: {0: "rows", 1: f"{name}_columns"} for name in [*example, *outputs]},
            opset_version=17,
            dynamo=False,
        )
    return _halve_weights(onnx.load_from_string(buffer.getvalue())).SerializeToString()


def _halve_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store float16 and compute in float32. Dynamic int8 would make a word's phones depend on its batch."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, half = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    return model
