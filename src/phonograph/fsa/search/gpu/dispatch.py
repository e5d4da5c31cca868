"""Launching the Triton kernels for a batch. Nothing here reads a value back from the device."""

from functools import cache
from typing import Any

import numpy as np
import torch
import triton
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Indices, beside
from phonograph.fsa.search.ctc import Chains
from phonograph.fsa.search.gpu import dense, readout
from phonograph.fsa.search.gpu.graphs import upload_chains, upload_matrices, upload_structure, upload_trellis
from phonograph.fsa.search.gpu.sweep import sweep
from phonograph.fsa.search.trellis import Paths, Sums, Trellis

PLACES = 1024
"""Nodes times lanes that a program takes at once; for a resident graph, twice that. With more, its registers spill."""

DENSE_ARCS, DENSE_SHARE = 32_768, 1 / 16
"""Matrices pay from this many arcs on, if they join this share of all pairs of nodes."""

IS_INTERPRETED = not isinstance(sweep, triton.JITFunction)

_BLOCK = 256


def fits(graphs: Trellis | Chains, scores: Tensor) -> bool:
    """Tell whether the table for both directions takes under a third of the GPU's memory."""
    table_bytes = 16 * scores.shape[0] * (scores.shape[1] + 2) * max(graphs.sizes.tolist())
    return 3 * table_bytes < _properties(scores.device).total_memory


def forward_backward(
    graphs: Trellis | Chains, scores: Tensor, lengths: Indices, *, posteriors: bool, counts: bool
) -> Sums:
    """Sum over all paths for each segment; see `Sums`. The two directions run side by side."""
    search = _Search(graphs, scores, lengths, directions=2 if posteriors or counts else 1, best=False)
    arc_sums = search.count_arcs(graphs) if counts and isinstance(graphs, Trellis) else None
    return Sums(search.totals, search.posteriors, arc_sums)


def viterbi(graphs: Trellis | Chains, scores: Tensor, lengths: Indices) -> Paths:
    """Find the best path of each segment; see `Paths`."""
    search = _Search(graphs, scores, lengths, directions=1, best=True)
    arcs, tokens = (torch.full(scores.shape[:2], -1, device=scores.device) for _ in range(2))
    search.launch(readout.trace_back, (search.segments,), path_arcs=arcs, path_tokens=tokens, BLOCK=32, num_warps=1)
    return Paths(search.totals, arcs, tokens)


class _Search:
    """A batch after its sweep, with the arguments that the kernels share by name."""

    def __init__(
        self, graphs: Trellis | Chains, scores: Tensor, lengths: Indices, *, directions: int, best: bool
    ) -> None:
        self.scores = scores = _readable(scores)
        self.segments, self.frames, columns = scores.shape
        width = max(graphs.sizes.tolist())
        self.totals = scores.new_empty(self.segments, dtype=torch.float64)
        self._shared: dict[str, Any] = {
            "scores": scores,
            "table": self.totals.new_empty(self.segments, directions, self.frames + 2, width),
            "totals": self.totals,
            "segment_stride": scores.stride(0),
            "frame_stride": scores.stride(1),
            "columns": columns,
            "num_segments": self.segments,
            "num_graphs": len(graphs.sizes),
            "rows": self.frames + 2,
            "width": width,
        }
        if isinstance(graphs, Chains):
            self._shared["graphs"], self._shared["lengths"] = upload_chains(graphs, scores, lengths)
            self.launch(sweep, (self.segments, directions), BEST=best, **_choose_tile(width, degree=3, slots=3))
        else:
            self._sweep_trellis(graphs, lengths, directions, best)
        self.launch(readout.flag_nan, (self.segments * (self.frames + 2),), **_choose_block(columns))

    def posteriors(self, factors: Tensor | None = None) -> Tensor:
        posteriors = torch.empty_like(self.scores)
        own = {"factors": None if factors is None else factors.contiguous(), "posteriors": posteriors}
        self.launch(readout.write_posteriors, (self.segments * self.frames,), **own, BLOCK=_BLOCK)
        return posteriors

    def count_arcs(self, trellis: Trellis) -> Tensor:
        counts = self.totals.new_zeros(self.segments // len(trellis.starts), len(trellis.hops))
        most = int(np.diff(trellis.first_arcs[trellis.starts], append=len(trellis.hops)).max())
        own = {"destinations": self._structure.destinations, "counts": counts, "num_arcs": len(trellis.hops)}
        self.launch(readout.count_arcs, (most // _BLOCK + 1, self.segments), **own, BLOCK=_BLOCK)
        return counts

    def launch(self, kernel: Any, grid: tuple[int, ...], **own: Any) -> None:
        shared = {name: self._shared[name] for name in kernel.arg_names if name not in own}
        # Triton launches on the current device, whichever holds the tensors.
        with torch.cuda.device_of(self.scores):
            kernel[grid](**shared, **own)

    def _sweep_trellis(self, trellis: Trellis, lengths: Indices, directions: int, best: bool) -> None:
        self._structure = structure = upload_structure(trellis, self.scores)
        graphs = upload_trellis(trellis, structure, self.scores)
        self._shared.update(graphs=graphs, lengths=beside(self.scores, lengths))
        if _is_dense(trellis) and not best:
            self._sweep_dense(upload_matrices(trellis, structure, graphs), directions)
        else:
            tile = _choose_tile(self._shared["width"], structure.degree, slots=4)
            self.launch(sweep, (self.segments, directions), BEST=best, **tile)

    def _sweep_dense(self, matrices: dense.Matrices, directions: int) -> None:
        groups, nodes = triton.cdiv(self.segments, dense.SEGMENTS.value), matrices.probabilities.shape[1]
        # Programs that wait for each other must all run at once, which the interpreter's do not.
        processors = 0 if IS_INTERPRETED else _properties(self.scores.device).multi_processor_count
        sharers = max(1, min(nodes // dense.BLOCK.value, processors // (groups * directions)))
        buffers = groups, directions, dense.SEGMENTS.value, 2
        self.launch(
            dense.sweep_dense,
            (groups, directions, sharers),
            matrices=matrices,
            shares=self.totals.new_empty(*buffers, nodes),
            tops=self.totals.new_empty(*buffers, dense.MOST_BLOCKS.value),
            arrivals=self.totals.new_zeros(groups, directions, dtype=torch.int32),
            launch_cooperative_grid=sharers > 1,
            num_warps=8,
        )


_properties = cache(torch.cuda.get_device_properties)


def _readable(scores: Tensor) -> Tensor:
    """Return float32 or float64 scores that are dense, with tokens innermost."""
    if not torch.is_tensor(scores) or not (scores.is_cuda or IS_INTERPRETED):
        raise InputError('backend="triton" needs a tensor on a GPU, or TRITON_INTERPRET=1 before Triton is imported.')
    scores = scores.detach() if scores.dtype in (torch.float32, torch.float64) else scores.detach().float()
    return scores if scores.transpose(0, 1).is_contiguous() else scores.contiguous()


def _is_dense(trellis: Trellis) -> bool:
    arcs, nodes = len(trellis.hops), len(trellis.tokens)
    return (
        len(trellis.starts) == 1
        and nodes <= dense.MOST_BLOCKS.value * dense.BLOCK.value
        and arcs >= max(DENSE_ARCS, DENSE_SHARE * nodes**2)
    )


def _choose_tile(width: int, degree: int, slots: int) -> dict[str, int]:
    lanes = min(32, _power_of_two(degree // 16))
    nodes = max(32, _power_of_two(width))
    is_resident = nodes * lanes <= 2 * PLACES
    nodes = nodes if is_resident else PLACES // lanes
    warps = min(32, max(1, nodes * lanes // 32))
    return {"RESIDENT": is_resident, "NODES": nodes, "LANES": lanes, "SLOTS": slots, "num_warps": warps}


def _choose_block(columns: int) -> dict[str, int]:
    return {"BLOCK": 1024, "num_warps": 4} if columns > 256 else {"BLOCK": 256, "num_warps": 1}


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()
