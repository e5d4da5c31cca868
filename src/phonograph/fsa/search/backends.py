"""Running a search where its scores are: Triton for CUDA tensors, Numba for everything else."""

import numpy as np

from phonograph.fsa.arc_values import is_tensor
from phonograph.fsa.search import cpu
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, beside
from phonograph.fsa.search.trellis import Paths, Sums, Trellis


def forward_backward(
    trellis: Trellis,
    scores: Array,
    lengths: Indices,
    *,
    posteriors: bool,
    counts: bool,
    threads: int,
    backend: str | None,
) -> Sums:
    """Sum over the paths of each segment. The arguments are trusted; the results lie beside the scores."""
    sums = cpu.forward_backward(
        _on_host(trellis), _floats(scores), lengths, posteriors=posteriors, counts=counts, threads=threads
    )
    return Sums(*(None if values is None else beside(scores, values) for values in sums))


def viterbi(trellis: Trellis, scores: Array, lengths: Indices, *, threads: int, backend: str | None) -> Paths:
    """Find the best path of each segment. The arguments are trusted; the results lie beside the scores."""
    paths = cpu.viterbi(_on_host(trellis), _floats(scores), lengths, threads=threads)
    return Paths(*(beside(scores, values) for values in paths))


def _on_host(trellis: Trellis) -> Trellis:
    return Trellis(*map(as_numpy, trellis)) if is_tensor(trellis.weights) else trellis


def _floats(scores: Array) -> Array:
    scores = as_numpy(scores)
    return scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
