"""Writing a trained network: as ONNX for aligning, and as plain weights for training further."""

import io
import warnings
from pathlib import Path

import safetensors.torch
import torch

from phonograph.errors import InputError
from phonograph.models.folder import GRAPH, STRIDE, WEIGHTS, Description
from phonograph.models.network import Network


def build_network(description: Description, weights_folder: Path | None = None) -> Network:
    """Return a new network, or the one that a model's folder holds."""
    network = Network(description.filterbank.bands, description.topology.num_tokens, description.shape)
    if weights_folder:
        try:
            network.load_state_dict(safetensors.torch.load((weights_folder / WEIGHTS).read_bytes()))
        except (safetensors.SafetensorError, RuntimeError) as error:
            raise InputError(f"{weights_folder / WEIGHTS}: this file is damaged, or is another model's.") from error
    return network


def export_network(network: Network, description: Description, folder: Path) -> None:
    """Write the description, the weights and the ONNX graph."""
    weights = {name: values.detach().cpu().half().contiguous() for name, values in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights))
    description.save(folder)
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            build_network(description, folder).eval(),
            (torch.zeros(16 * STRIDE, description.filterbank.bands),),
            graph,  # type: ignore[arg-type]
            input_names=["features"],
            output_names=["scores"],
            dynamic_axes={"features": {0: "frames"}, "scores": {0: "frames"}},
            opset_version=17,
            dynamo=False,
        )
    (folder / GRAPH).write_bytes(graph.getbuffer())
