"""Best path: the most likely arc for each frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError, NoPathError
from phonograph.fsa.beam import beam_path
from phonograph.fsa.graph import Fsa
from phonograph.fsa.search import backends
from phonograph.fsa.search.arrays import Array, as_numpy, beside, namespace
from phonograph.fsa.search.checks import check_batch


class Path(NamedTuple):
    """One arc index per frame, and the path's score, which includes its final arc's."""

    arcs: Array
    score: Array


def best_path(graph: Fsa, scores: Array, *, beam: float = math.inf, backend: str | None = None) -> Path:
    """Return the most likely path through `graph`, one arc per frame.

    Args:
        graph: Each label, 0 too, is a column of the scores and takes one frame; the final arcs take none.
        scores: Log scores, frames x tokens.
        beam: Paths this far behind the best are dropped, on the CPU; `math.inf` makes the search exact.
        backend: As for `total_score`.

    Raises:
        NoPathError: If no path fits the frames.
    """
    if np.ndim(scores) != 2:
        raise InputError(f"Scores must be frames x tokens, not {tuple(np.shape(scores))}; best_paths takes a batch.")
    if beam != math.inf:
        return Path(*beam_path(graph, as_numpy(scores), beam=beam))
    paths = best_paths(graph, scores, backend=backend)
    score = float(paths.score[0])
    if math.isnan(score):
        raise InputError("The scores or the graph's weights hold NaN or +inf, so no path is the best.")
    if score == -math.inf:
        raise NoPathError(f"No path through the graph fits the {len(scores)} frames.")
    return Path(paths.arcs[0], score)


def best_paths(
    graphs: Fsa | Sequence[Fsa],
    scores: Array,
    lengths: ArrayLike | None = None,
    *,
    threads: int = 1,
    backend: str | None = None,
) -> Path:
    """Return the exact best path of each segment of a batch. The arguments are those of `total_score`.

    The arcs are segments x frames, with -1 past a segment's end. A segment that no path fits has -1 throughout and
    the score -inf; one that holds NaN has the score NaN.
    """
    layout, scores, lengths = check_batch(graphs, scores, lengths)
    paths = backends.viterbi(layout.trellis, scores, lengths, threads=threads, backend=backend)
    # The entry appended last answers for the index -1.
    origins = beside(scores, np.append(layout.origins, -1))
    graph_starts = beside(scores, (np.cumsum(layout.num_arcs) - layout.num_arcs)[:, None])
    arcs = origins[paths.arcs] - graph_starts
    return Path(namespace(scores).where(paths.arcs >= 0, arcs, -1), paths.totals)
