"""Total score: the log of the summed probability of all paths, and its gradients."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from phonograph.fsa.graph import Fsa
from phonograph.fsa.search import backends
from phonograph.fsa.search.arrays import Array, add_up
from phonograph.fsa.search.checks import check_batch
from phonograph.fsa.search.trellis import Layout


class Total(NamedTuple):
    """The result of `total_score`. For a batch, each field has one entry per segment.

    Attributes:
        score: In float64; -inf if no path fits the frames, and NaN if the graph read NaN or +inf.
        posteriors: If asked for, the probability of each token at each frame: the score's gradient by the scores.
        arc_counts: If asked for, how often each arc is expected to be taken: the score's gradient by the arcs' scores.
    """

    score: Array
    posteriors: Array
    arc_counts: Array


def total_score(
    graphs: Fsa | Sequence[Fsa],
    scores: Array,
    lengths: ArrayLike | None = None,
    *,
    posteriors: bool = False,
    arc_counts: bool = False,
    threads: int = 1,
    backend: str | None = None,
) -> Total:
    """Sum over every path that takes one arc per frame and then a final arc. Nothing is pruned or lost to underflow.

    Args:
        graphs: One graph, or one for each segment. Each label, 0 too, is a column of the scores.
        scores: Log scores, frames x tokens or segments x frames x tokens. A tensor gives tensors on its device.
        lengths: How many frames each segment has; by default all.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.
    """
    layout, batch, lengths = check_batch(graphs, scores, lengths)
    sums = backends.forward_backward(
        layout.trellis, batch, lengths, posteriors=posteriors, counts=arc_counts, threads=threads, backend=backend
    )
    total = Total(
        sums.totals,
        sums.posteriors() if posteriors else None,
        _count_by_origin(layout, sums.counts) if arc_counts else None,
    )
    return total if np.ndim(scores) == 3 else Total(*(None if field is None else field[0] for field in total))


def _count_by_origin(layout: Layout, counts: Array) -> list[Array]:
    """Add up the counts of each arc's copies, and cut them into one array for each segment."""
    bounds = np.cumsum([0, *layout.num_arcs]).tolist()
    rows = [add_up(row, layout.origins, bounds[-1]) for row in counts]
    return [row[first:stop] for row in rows for first, stop in itertools.pairwise(bounds)]
