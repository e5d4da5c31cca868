"""Launching the Triton kernels for a batch. Nothing here reads a value back from the device."""

from contextlib import nullcontext
from typing import Any

import torch
import triton
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Indices, beside
from phonograph.fsa.search.gpu import kernels
from phonograph.fsa.search.gpu.graphs import upload
from phonograph.fsa.search.trellis import Paths, Sums, Trellis

TILE = 4096
"""Arcs times nodes that a program takes at once. With more, its registers spill."""

IS_INTERPRETED = not isinstance(kernels.sweep, triton.JITFunction)

_BLOCK = 256


def fits(trellis: Trellis, scores: Tensor) -> bool:
    """Tell whether the table for both directions leaves half of the GPU's memory to the rest."""
    table_bytes = 16 * len(scores) * (scores.shape[1] + 2) * int(trellis.sizes.max())
    return 2 * table_bytes < torch.cuda.get_device_properties(scores.device).total_memory


def forward_backward(trellis: Trellis, scores: Tensor, lengths: Indices, *, posteriors: bool, counts: bool) -> Sums:
    """Sum over all paths for each segment; see `Sums`. The two directions run side by side."""
    search = _Search(trellis, scores, lengths, directions=2 if posteriors or counts else 1, best=False)
    frame_sums = arc_sums = None
    if posteriors:
        frame_sums = torch.zeros_like(search.scores)
        search.launch(kernels.add_posteriors, (len(scores) * search.rows,), posteriors=frame_sums, BLOCK=_BLOCK)
    if counts:
        arc_sums = search.totals.new_zeros(len(scores) // len(trellis.starts), len(trellis.hops))
        most_arcs = (trellis.first_arcs[trellis.starts + trellis.sizes] - trellis.first_arcs[trellis.starts]).max()
        search.launch(kernels.count_arcs, (int(most_arcs) // _BLOCK + 1, len(scores)), counts=arc_sums, BLOCK=_BLOCK)
    return Sums(search.totals, frame_sums, arc_sums)


def viterbi(trellis: Trellis, scores: Tensor, lengths: Indices) -> Paths:
    """Find the best path of each segment; see `Paths`."""
    search = _Search(trellis, scores, lengths, directions=1, best=True)
    arcs, nodes = (torch.full((len(scores), search.rows - 1), -1, device=scores.device) for _ in range(2))
    search.launch(kernels.trace_back, (len(scores),), path_arcs=arcs, path_nodes=nodes, BLOCK=32, num_warps=1)
    return Paths(search.totals, arcs, nodes)


class _Search:
    """A batch after its sweep, with the arguments that the kernels share by name."""

    def __init__(self, trellis: Trellis, scores: Tensor, lengths: Indices, *, directions: int, best: bool) -> None:
        self.scores = scores = _readable(scores)
        graphs, width = upload(trellis, scores), int(trellis.sizes.max())
        self.rows = scores.shape[1] + 2
        self.totals = scores.new_empty(len(scores), dtype=torch.float64)
        self._shared = {
            **graphs._asdict(),
            **graphs.arcs._asdict(),
            "scores": scores,
            "lengths": beside(scores, lengths),
            "table": self.totals.new_empty(len(scores), directions, self.rows, width),
            "totals": self.totals,
            "segment_stride": scores.stride(0),
            "frame_stride": scores.stride(1),
            "columns": scores.shape[2],
            "num_graphs": len(trellis.starts),
            "num_nodes": len(trellis.tokens),
            "num_arcs": len(trellis.hops),
            "rows": self.rows,
            "width": width,
        }
        tile = _choose_tile(width, graphs.arcs.degree, len(trellis.hops) // len(trellis.tokens))
        self.launch(kernels.sweep, (len(scores), directions), BEST=best, **tile)
        self.launch(kernels.flag_nan, (len(scores) * self.rows,), BLOCK=_BLOCK)

    def launch(self, kernel: Any, grid: tuple[int, ...], **own: Any) -> None:
        shared = {name: self._shared[name] for name in kernel.arg_names if name not in own}
        # Triton launches on the current device, whichever holds the tensors.
        with torch.cuda.device(self.scores.device) if self.scores.is_cuda else nullcontext():
            kernel[grid](**shared, **own)


def _readable(scores: Tensor) -> Tensor:
    """Return float32 or float64 scores that are dense, with tokens innermost."""
    if not torch.is_tensor(scores) or not (scores.is_cuda or IS_INTERPRETED):
        raise InputError('backend="triton" needs a tensor on a GPU, or TRITON_INTERPRET=1 before Triton is imported.')
    scores = scores.detach().to(torch.promote_types(scores.dtype, torch.float32))
    return scores if scores.transpose(0, 1).is_contiguous() else scores.contiguous()


def _choose_tile(width: int, degree: int, mean_degree: int) -> dict[str, int]:
    nodes, arcs = max(32, triton.next_power_of_2(width)), triton.next_power_of_2(max(2, degree))
    is_resident = nodes * arcs <= TILE
    if not is_resident:
        arcs = min(128, triton.next_power_of_2(mean_degree + 1))
        nodes = min(nodes, max(1, TILE // arcs))
    return {"RESIDENT": is_resident, "NODES": nodes, "ARCS": arcs, "num_warps": min(16, max(1, nodes * arcs // 128))}
