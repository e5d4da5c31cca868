"""Turning a torch network into ONNX."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch


def trace(
    network: torch.nn.Module,
    example: Mapping[str, torch.Tensor],
    outputs: list[str] | None,
    free_axes: Mapping[str, Mapping[int, str]],
    *,
    opset: int = 17,
    scratch: Path | None = None,
) -> onnx.ModelProto:
    """Return the graph of a network, whose inputs are named as in `example`.

    Args:
        free_axes: For each input and output, the names of the axes that may have any length.
        scratch: A folder with room for the weights; by default the system's.
    """
    with TemporaryDirectory(dir=scratch) as folder, warnings.catch_warnings(action="ignore"), torch.no_grad():
        path = str(Path(folder, "traced.onnx"))
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            path,
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=free_axes,
            opset_version=opset,
            dynamo=False,
        )
        return onnx.load(path)
