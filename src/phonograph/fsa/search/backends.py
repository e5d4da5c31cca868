"""Running a search where its scores are: Triton for CUDA tensors, Numba for everything else."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np

from phonograph.errors import InputError, MissingExtraError
from phonograph.fsa.search import cpu
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, beside, is_on_gpu
from phonograph.fsa.search.ctc import Chains, read_chains, write_arcs
from phonograph.fsa.search.trellis import Paths, Sums, Trellis

OLDEST_TRITON = "3.6"


def forward_backward(
    graphs: Trellis | Chains,
    scores: Array,
    lengths: Indices,
    *,
    posteriors: bool,
    counts: bool,
    threads: int,
    backend: str | None,
) -> Sums:
    """Sum over the paths of each segment. The arguments are trusted; the results lie beside the scores."""
    if gpu := choose_gpu(graphs, scores, backend):
        return gpu.forward_backward(graphs, scores, lengths, posteriors=posteriors, counts=counts)
    sums = cpu.forward_backward(
        _on_host(graphs, scores), _floats(scores), lengths, posteriors=posteriors, counts=counts, threads=threads
    )
    if isinstance(scores, np.ndarray):
        return sums

    def weigh(factors: Array = None) -> Array:
        return beside(scores, sums.posteriors(None if factors is None else as_numpy(factors)))

    return Sums(beside(scores, sums.totals), weigh, beside(scores, sums.counts) if counts else None)


def viterbi(graphs: Trellis | Chains, scores: Array, lengths: Indices, *, threads: int, backend: str | None) -> Paths:
    """Find the best path of each segment. The arguments are trusted; the results lie beside the scores."""
    if gpu := choose_gpu(graphs, scores, backend):
        return gpu.viterbi(graphs, scores, lengths)
    paths = cpu.viterbi(_on_host(graphs, scores), _floats(scores), lengths, threads=threads)
    return Paths(*(beside(scores, values) for values in paths))


def choose_gpu(graphs: Trellis | Chains, scores: Array, backend: str | None) -> ModuleType | None:
    """Return the Triton back end if it is to serve. A search too large for the GPU goes to the CPU's checkpoints."""
    if backend not in (None, "numba", "triton"):
        raise InputError(f'backend must be "numba" or "triton", or None to choose by device, not {backend!r}.')
    if backend == "numba" or (backend is None and not (is_on_gpu(scores) and _has_triton())):
        return None
    if not _has_triton():
        raise MissingExtraError(
            f'backend="triton" needs Linux, and Triton {OLDEST_TRITON} or later. Run: pip install triton --upgrade'
        )
    from phonograph.fsa.search import gpu

    return gpu if backend or gpu.fits(graphs, scores) else None


@cache
def _has_triton() -> bool:
    """Older versions lack tuples of arguments or products in float64, and were never tried."""
    return find_spec("triton") is not None and _numbers(import_module("triton").__version__) >= _numbers(OLDEST_TRITON)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]


def _on_host(graphs: Trellis | Chains, scores: Array) -> Trellis:
    if isinstance(graphs, Trellis):
        return graphs if isinstance(graphs.weights, np.ndarray) else graphs._replace(weights=as_numpy(graphs.weights))
    if is_on_gpu(graphs.targets):
        graphs = read_chains(scores, as_numpy(graphs.targets), graphs.lengths, graphs.blank)
    return write_arcs(graphs)


def _floats(scores: Array) -> Array:
    scores = as_numpy(scores)
    return scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
