"""Choosing a kernel for a batch, and spreading its segments over threads."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Array, Indices, keep_while_alive
from phonograph.fsa.search.cpu.best import find_best_path
from phonograph.fsa.search.cpu.simd import WIDTH
from phonograph.fsa.search.cpu.total import Frames, sum_paths
from phonograph.fsa.search.cpu.total_shared import Outputs, share_graph, sum_shared_paths
from phonograph.fsa.search.trellis import Paths, Sums, Trellis, select_graph

TABLE_BYTES = 64 << 20
"""A thread keeps this much of a forward pass. Past it, it keeps checkpoints and computes the frames twice."""

_WORK_PER_THREAD = 500_000
"""Arcs times frames; less takes no longer than starting a thread does."""

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def forward_backward(
    trellis: Trellis, scores: Array, lengths: Indices, *, posteriors: bool, counts: bool, threads: int
) -> Sums:
    """Sum over all paths for each segment; see `Sums`."""
    batch, arcs = len(scores), len(trellis.hops)
    frames, frame_sums = _flatten(scores, posteriors)
    sums = Outputs(np.empty(batch), frame_sums, np.zeros((batch // len(trellis.starts), arcs if counts else 0)))
    threads, segments = _useful_threads(trellis, scores, threads), lengths.argsort()

    # Lanes pay when segments share a graph, and even for one segment if the graph is dense.
    if len(trellis.starts) == 1 and (batch > 1 or arcs > WIDTH * len(trellis.tokens)):
        shared = keep_while_alive(trellis.weights, "shared", lambda: share_graph(select_graph.py_func(trellis, 0)))
        groups = np.array_split(segments, -(-batch // WIDTH))
        undone = _map(lambda own: sum_shared_paths(shared, scores, lengths, own, TABLE_BYTES, sums), groups, threads)
        segments = np.concatenate(undone)
    groups = [segments[first::threads].copy() for first in range(min(threads, len(segments)))]
    _map(lambda own: sum_paths(trellis, frames, lengths, own, TABLE_BYTES, sums.totals, sums.counts), groups, threads)

    def weigh(factors: Doubles | None = None) -> Array:
        if factors is not None:
            factors = np.where(np.isnan(sums.totals), np.nan, factors).astype(scores.dtype)
            np.multiply(frame_sums, factors[:, None, None], out=frame_sums)
        return frame_sums

    return Sums(sums.totals, weigh, sums.counts if counts else None)


def viterbi(trellis: Trellis, scores: Array, lengths: Indices, *, threads: int) -> Paths:
    """Find the best path of each segment; see `Paths`."""
    arcs, tokens = np.full((2, *scores.shape[:2]), -1)

    def search(segment: int) -> float:
        frames = scores[segment, : lengths[segment]]
        peaks: Doubles = frames.max(axis=1, initial=-np.inf).astype(np.float64)
        graph = select_graph.py_func(trellis, segment)
        weights = graph.weights[graph.first_arcs[0] : graph.first_arcs[-1]]
        if not peaks.max(initial=0.0) + weights.max(initial=0.0) < math.inf:
            return math.nan
        path, score = find_best_path(graph, frames, peaks)
        if score > -math.inf:
            arcs[segment, : len(frames)] = path = path[:-1]
            tokens[segment, : len(frames)] = trellis.tokens[np.searchsorted(trellis.first_arcs, path, side="right") - 1]
        return score

    totals = _map(search, range(len(scores)), _useful_threads(trellis, scores, threads))
    return Paths(np.array(totals), arcs, tokens)


def _flatten(scores: Array, wants_posteriors: bool) -> tuple[Frames, Array]:
    """Return the batch as one matrix, and zeroed posteriors in its shape. Time-major scores, as in CTC, stay so."""
    batch, frames, tokens = scores.shape
    is_time_major = scores.strides[0] < scores.strides[1]
    stored = np.ascontiguousarray(scores.swapaxes(0, 1) if is_time_major else scores)
    zeros = np.zeros((*stored.shape[:2], tokens if wants_posteriors else 0), scores.dtype)
    matrices = stored.reshape(batch * frames, tokens), zeros.reshape(batch * frames, zeros.shape[2])
    return (
        (Frames(*matrices, 1, batch), zeros.swapaxes(0, 1)) if is_time_major else (Frames(*matrices, frames, 1), zeros)
    )


def _useful_threads(trellis: Trellis, scores: Array, threads: int) -> int:
    work = len(scores) * scores.shape[1] * len(trellis.hops) // len(trellis.starts)
    return max(1, min(threads, work // _WORK_PER_THREAD))


def _map(work: Callable[[_Job], _Result], jobs: Sequence[_Job], threads: int) -> list[_Result]:
    """The kernels release the interpreter's lock, and plain threads, unlike Numba's, survive a fork."""
    if threads == 1 or len(jobs) <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))
