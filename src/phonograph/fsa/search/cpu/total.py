"""Total score of one segment at a time, in probabilities that cannot underflow.

The forward pass visits every node that a whole path can pass. The backward pass hands each node's posterior to its
predecessors in proportion to what they brought, so it needs no range beyond a float's, and visits only the stretch of
nodes that holds some.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Array, Indices
from phonograph.fsa.search.cpu import extended_float
from phonograph.fsa.search.cpu.banded_arcs import MARGIN, Band, split_band
from phonograph.fsa.search.cpu.extended_float import VOID, inlined, kernel
from phonograph.fsa.search.cpu.simd import WIDTH
from phonograph.fsa.search.trellis import Graph, Trellis, select_graph

NEGLIGIBLE = 1e-17
"""A posterior this small is under the rounding error of its frame's sum, which is 1."""


class Frames(NamedTuple):
    """A batch as one matrix, in which frame `t` of segment `i` is the row `i * segment_stride + t * frame_stride`."""

    scores: Array
    posteriors: Array
    segment_stride: int
    frame_stride: int


class Search(NamedTuple):
    """One segment's graph and working memory. An axis of two holds mantissas and exponents.

    Attributes:
        factors: 2 x slots: the band's weights.
        sums: 2 x nodes: what arrives in each node at the step in hand.
        occupancy: Each node's posterior, after the margin.
        spare: Room for one more value for each node.
        counts: For each slot, its posteriors summed over the steps; empty if not wanted.
    """

    tokens: Indices
    band: Band
    factors: Doubles
    sums: Doubles
    occupancy: Doubles
    spare: Doubles
    counts: Doubles


@kernel
def sum_paths(
    trellis: Trellis,
    frames: Frames,
    lengths: Indices,
    segments: Indices,
    table_bytes: int,
    totals: Doubles,
    counts: Doubles,
) -> None:
    """Set the total of each of `segments`, and its posteriors and arc counts unless those are empty."""
    for segment in segments:
        graph, length = select_graph(trellis, segment), lengths[segment]
        search = _prepare(graph, counts.size > 0)
        windows = _find_windows(graph, length)
        nodes, final, first_row = len(search.tokens), len(graph.tokens) - 1, segment * frames.segment_stride

        # The table holds one span of frames. Earlier spans are computed again, each from its checkpoint.
        span = max(1, min(length, max(table_bytes // (16 * nodes), int(math.sqrt(length)))))
        spans = max(1, -(-length // span))
        table, checkpoints = np.empty((span + 1, 2, MARGIN + nodes)), np.empty((spans + 1, 2, MARGIN + nodes))
        _clear(checkpoints[0], 0, MARGIN + nodes)
        checkpoints[0, 1, MARGIN] = 0.0
        is_broken = extended_float.holds_nan(search.band.weights)

        for visit in range(2 * spans):
            number = min(visit, 2 * spans - 1 - visit)
            first, count = number * span, min(span, length - number * span)
            row = first_row + first * frames.frame_stride
            if visit != spans:
                _copy(checkpoints[number], table[0])
                is_broken |= _forward(search, frames, row, windows[first + 1 : first + count + 1], table)
            if visit < spans:
                _copy(table[count], checkpoints[number + 1])
                continue
            if visit == spans:
                _sum_arrivals(search, table[count], final, final + 1)
                totals[segment] = (
                    math.nan if is_broken else extended_float.to_log(search.sums[0, final], search.sums[1, final])
                )
                if not totals[segment] > -math.inf or frames.posteriors.size + counts.size == 0:
                    break
            _backward(search, frames, row, count, table[: count + (visit == spans)])

        for arc in range(len(search.band.slots) if counts.size else 0):
            counts[segment // len(trellis.starts), graph.first_arcs[0] + arc] = search.counts[search.band.slots[arc]]


@inlined
def _whole_vectors(low: int, high: int) -> tuple[int, int]:
    """Widen a range of nodes to whole vectors, since the few left over would each take as long as a vector."""
    return low & -WIDTH, (high + WIDTH - 1) & -WIDTH


@inlined
def _prepare(graph: Graph, wants_counts: bool) -> Search:
    _, nodes = _whole_vectors(0, len(graph.tokens))
    band, tokens = split_band(graph, nodes), np.zeros(nodes, np.int64)
    for node in range(len(graph.tokens)):
        tokens[node] = graph.tokens[node]
    factors = np.empty((2, len(band.weights)))
    for slot in range(len(band.weights)):
        factors[0, slot], factors[1, slot] = extended_float.from_log(band.weights[slot])
    occupancy, counts = np.zeros(MARGIN + nodes), np.zeros(len(band.weights) if wants_counts else 0)
    occupancy[MARGIN + len(graph.tokens) - 1] = 1.0
    return Search(tokens, band, factors, np.empty((2, nodes)), occupancy, np.empty(nodes), counts)


@inlined
def _find_windows(graph: Graph, length: int) -> Indices:
    """Return, after each number of frames, the first node that can still finish and the first that is out of reach."""
    nodes = len(graph.tokens)
    ahead, behind = np.empty(nodes + 1, np.int64), np.empty(nodes + 1, np.int64)
    for node in range(nodes + 1):
        ahead[node], behind[node] = 0, nodes
    for node in range(nodes - 1, -1, -1):
        behind[node] = behind[node + 1]
        for arc in range(graph.first_arcs[node], graph.first_arcs[node + 1]):
            source = node - graph.hops[arc]
            ahead[source + 1], behind[node] = max(ahead[source + 1], node + 1), min(behind[node], source)
    for node in range(nodes):
        ahead[node + 1] = max(ahead[node + 1], ahead[node])
    windows = np.empty((length + 1, 2), np.int64)
    windows[length, 0], windows[0, 1] = behind[nodes - 1], 1
    for frame in range(length):
        windows[frame + 1, 1] = ahead[windows[frame, 1]]
        windows[length - frame - 1, 0] = behind[windows[length - frame, 0]]
    return windows


@inlined
def _clear(row: Doubles, first: int, stop: int) -> None:
    for column in range(uint64(first), uint64(stop)):
        row[0, column], row[1, column] = 1.0, VOID


@inlined
def _copy(source: Doubles, destination: Doubles) -> None:
    for column in range(source.shape[1]):
        destination[0, column], destination[1, column] = source[0, column], source[1, column]


@inlined
def _extend(row: Doubles, source: int, factors: Doubles, slot: int) -> tuple[float, float]:
    """Return the probability of reaching a node and then taking the arc in a slot."""
    column, index = uint64(MARGIN + source), uint64(slot)  # An unsigned index is not tested for being negative.
    return row[0, column] * factors[0, index], row[1, column] + factors[1, index]


@inlined
def _sum_arrivals(search: Search, row: Doubles, low: int, high: int) -> None:
    """Set the sums, for the nodes from `low` up to `high`, to what their arcs bring from `row`."""
    band, factors, sums, nodes = search.band, search.factors, search.sums, len(search.tokens)
    for node in range(low, high):
        stay, stay_exponent = _extend(row, node, factors, node)
        step, step_exponent = _extend(row, node - 1, factors, nodes + node)
        skip, skip_exponent = _extend(row, node - 2, factors, 2 * nodes + node)
        sums[1, uint64(node)] = top = extended_float.larger(
            stay_exponent, extended_float.larger(step_exponent, skip_exponent)
        )
        sums[0, uint64(node)] = (
            stay * extended_float.power_of_two(stay_exponent - top)
            + step * extended_float.power_of_two(step_exponent - top)
            + skip * extended_float.power_of_two(skip_exponent - top)
        )
    for arc in range(band.first_far[low], band.first_far[high]):
        entered = uint64(band.destinations[uint64(arc)])
        mantissa, exponent = _extend(row, band.sources[uint64(arc)], factors, 3 * nodes + arc)
        sums[0, entered], sums[1, entered] = extended_float.add(sums[0, entered], sums[1, entered], mantissa, exponent)


@kernel
def _forward(search: Search, frames: Frames, first_row: int, windows: Indices, table: Doubles) -> bool:
    """Fill the row after each frame with the probability of all paths into each node; tell if a score was NaN."""
    tokens, sums, emitted = search.tokens, search.sums, search.spare
    is_broken = False
    for frame in range(len(windows)):
        scores, after = frames.scores[first_row + frame * frames.frame_stride], table[frame + 1]
        is_broken |= extended_float.holds_nan(scores)
        low, high = _whole_vectors(windows[frame, 0], max(windows[frame, 0], windows[frame, 1]))
        for node in range(uint64(low), uint64(high)):
            emitted[node] = scores[uint64(tokens[node])]
        _sum_arrivals(search, table[frame], low, high)
        _clear(after, 0, MARGIN + low)
        for node in range(uint64(low), uint64(high)):
            mantissa, exponent = extended_float.from_log(emitted[node])
            column = node + uint64(MARGIN)
            after[0, column], after[1, column] = extended_float.normalise(
                sums[0, node] * mantissa, sums[1, node] + exponent
            )
        _clear(after, MARGIN + high, after.shape[1])
    return is_broken


@inlined
def _share(search: Search, row: Doubles, source: int, slot: int, node: int) -> float:
    """Return an arc's posterior, once the mantissa of its node's sum has been replaced by the posterior over it."""
    mantissa, exponent = _extend(row, source, search.factors, slot)
    return (
        search.sums[0, uint64(node)] * mantissa * extended_float.power_of_two(exponent - search.sums[1, uint64(node)])
    )


@kernel
def _backward(search: Search, frames: Frames, first_row: int, count: int, table: Doubles) -> None:
    """Move the occupancy from the step after the table's last row back to its first row.

    The first `count` steps are frames. One more, if the table has a row for it, takes the final arcs.
    """
    tokens, band, _, sums, occupancy, shares, counts = search
    nodes = len(tokens)
    low, high = 0, nodes
    for step in range(len(table) - 1, -1, -1):
        while low < high and occupancy[uint64(MARGIN + low)] < NEGLIGIBLE:
            occupancy[uint64(MARGIN + low)] = 0.0
            low += 1
        while low < high and occupancy[uint64(MARGIN + high - 1)] < NEGLIGIBLE:
            occupancy[uint64(MARGIN + high - 1)] = 0.0
            high -= 1
        if step < count and frames.posteriors.size:
            posteriors = frames.posteriors[first_row + step * frames.frame_stride]
            for node in range(low, high):
                posteriors[uint64(tokens[uint64(node)])] += occupancy[uint64(MARGIN + node)]

        row, (low, high) = table[step], _whole_vectors(low, high)
        _sum_arrivals(search, row, low, high)
        for node in range(low, high):
            sums[0, uint64(node)] = occupancy[uint64(MARGIN + node)] / sums[0, uint64(node)]
            occupancy[uint64(MARGIN + node)] = 0.0
        for hop in range(MARGIN + 1):
            for node in range(low, high):
                shares[uint64(node)] = share = _share(search, row, node - hop, hop * nodes + node, node)
                occupancy[uint64(MARGIN + node - hop)] += share
            for node in range(low, high if len(counts) else low):
                counts[uint64(hop * nodes + node)] += shares[uint64(node)]
        arcs = range(band.first_far[low], band.first_far[high])
        low = max(0, low - MARGIN)
        for arc in arcs:
            source = band.sources[uint64(arc)]
            share = _share(search, row, source, 3 * nodes + arc, band.destinations[uint64(arc)])
            occupancy[uint64(MARGIN + source)] += share
            low, high = min(low, source), max(high, source + 1)
            if len(counts):
                counts[uint64(3 * nodes + arc)] += share
