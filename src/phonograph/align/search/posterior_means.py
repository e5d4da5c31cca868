"""The mean and the spread of each boundary over all timings of the chosen units. The mean is finer than a frame.

This is the forward-backward algorithm on a chain, a unit at a time. Each boundary keeps within a reach of where the
best path has it, so time and memory are linear.
"""

import math

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.filler import Scores
from phonograph.align.search.unfold import OUTSIDE, UnitArcs
from phonograph.fsa.kernel_tools import kernel
from phonograph.fsa.ragged import Doubles, Ints

Frames = NDArray[np.int64]


def average_boundaries(
    units: Ints, edges: Frames, hmm: UnitArcs, scores: Scores, best: Scores, scale: float, reach: int
) -> tuple[Doubles, Doubles]:
    """Return the mean and the standard deviation of each edge, in frames. An edge without a timing stays as it is.

    Args:
        edges: On the best path, the frame at which each unit starts, and then the number of frames.
        best: That path's score at each frame. Scores are measured from it, which keeps probabilities in range.
        scale: Multiplies the scores.
    """
    likelihoods = np.subtract(scores, best[:, None])
    np.exp(np.multiply(likelihoods, np.float32(scale), out=likelihoods), out=likelihoods)
    moments = _moments(np.ascontiguousarray(units), edges, hmm, likelihoods, reach)
    return moments[0], moments[1]


@kernel
def _moments(units: Ints, edges: Frames, hmm: UnitArcs, likelihoods: Scores, reach: int) -> Doubles:
    # Row `i` of each table is for the frames from `edges[i] - reach` to `edges[i] + reach`.
    forward, backward = np.zeros((len(edges), 2 * reach + 1)), np.zeros((len(edges), 2 * reach + 1))
    forward[0, reach] = backward[-1, reach] = 1.0
    odds = np.empty(len(hmm.weights))
    for arc in range(len(odds)):
        odds[arc] = math.exp(hmm.weights[arc])
    for index in range(len(units)):
        _cross(hmm, odds, units[index], likelihoods, forward, edges, index, index + 1)
        last = len(units) - index
        _cross(hmm, odds, units[last - 1], likelihoods, backward, edges, last, last - 1)

    moments = np.zeros((2, len(edges)))
    for edge in range(len(edges)):
        total = mean = square = 0.0
        for column in range(2 * reach + 1):
            weight = forward[edge, column] * backward[edge, column]
            total += weight
            mean += weight * (column - reach)
            square += weight * (column - reach) ** 2
        moments[0, edge] = edges[edge]
        if 0 < total < math.inf:
            moments[0, edge] += mean / total
            moments[1, edge] = math.sqrt(max(square / total - (mean / total) ** 2, 0.0))
    return moments


@kernel
def _cross(
    hmm: UnitArcs, odds: Doubles, unit: int, likelihoods: Scores, table: Doubles, edges: Frames, near: int, far: int
) -> None:
    """Fill the row of a unit's far edge from that of its near edge, forwards or backwards in time."""
    direction, reach = far - near, table.shape[1] // 2
    sources, destinations = (hmm.sources, hmm.destinations) if direction > 0 else (hmm.destinations, hmm.sources)
    # The last cell, which `OUTSIDE` indexes, is the near edge before a frame and the far edge after it.
    before, after = np.zeros(hmm.sizes[unit] + 1), np.zeros(hmm.sizes[unit] + 1)
    total = 0.0
    for time in range(edges[near] - direction * reach, edges[far] + direction * reach, direction):
        frame = min(time, time + direction)
        if not 0 <= frame < len(likelihoods):
            continue
        before[OUTSIDE] = table[near, time - edges[near] + reach] if abs(time - edges[near]) <= reach else 0.0
        for arc in range(hmm.offsets[unit], hmm.offsets[unit + 1]):
            after[destinations[arc]] += before[sources[arc]] * odds[arc] * likelihoods[frame, hmm.tokens[arc]]
        if abs(time + direction - edges[far]) <= reach:
            table[far, time + direction - edges[far] + reach] = after[OUTSIDE]
            total += after[OUTSIDE]
        for state in range(len(after)):
            before[state], after[state] = after[state], 0.0
    for column in range(table.shape[1] if total > 0 else 0):
        table[far, column] /= total
