"""Running a search where its scores are: Triton for CUDA tensors, Numba for everything else."""

from functools import cache
from importlib.util import find_spec
from types import ModuleType

import numpy as np

from phonograph.errors import InputError, MissingExtraError
from phonograph.fsa.search import cpu
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, beside, is_on_gpu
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
    if gpu := choose_gpu(trellis, scores, backend):
        return gpu.forward_backward(trellis, scores, lengths, posteriors=posteriors, counts=counts)
    sums = cpu.forward_backward(
        _on_host(trellis), _floats(scores), lengths, posteriors=posteriors, counts=counts, threads=threads
    )
    if isinstance(scores, np.ndarray):
        return sums
    return Sums(*(None if values is None else beside(scores, values) for values in sums))


def viterbi(trellis: Trellis, scores: Array, lengths: Indices, *, threads: int, backend: str | None) -> Paths:
    """Find the best path of each segment. The arguments are trusted; the results lie beside the scores."""
    if gpu := choose_gpu(trellis, scores, backend):
        return gpu.viterbi(trellis, scores, lengths)
    paths = cpu.viterbi(_on_host(trellis), _floats(scores), lengths, threads=threads)
    return Paths(*(beside(scores, values) for values in paths))


def choose_gpu(trellis: Trellis, scores: Array, backend: str | None) -> ModuleType | None:
    """Return the Triton back end if it is to serve. A search too large for the GPU goes to the CPU's checkpoints."""
    if backend not in (None, "numba", "triton"):
        raise InputError(f'backend must be "numba" or "triton", or None to choose by device, not {backend!r}.')
    if backend == "numba" or (backend is None and not (is_on_gpu(scores) and _has_triton())):
        return None
    if not _has_triton():
        raise MissingExtraError('backend="triton" needs Triton, which is made for Linux. Run: pip install triton')
    from phonograph.fsa.search import gpu

    return gpu if backend or gpu.fits(trellis, scores) else None


@cache
def _has_triton() -> bool:
    return find_spec("triton") is not None


def _on_host(trellis: Trellis) -> Trellis:
    return trellis if isinstance(trellis.weights, np.ndarray) else Trellis(*map(as_numpy, trellis))


def _floats(scores: Array) -> Array:
    scores = as_numpy(scores)
    return scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
