"""Total score of several segments over one graph, a segment to a vector lane, in probabilities scaled per frame.

Scaled probabilities can underflow. So each frame adds a floor to every node, far above what underflow can take away,
and the backward pass measures how much of the total came from that floor. Where that is under rounding error, the
result is exact. Where it is not, the segment is left to the kernel that cannot underflow.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from phonograph.fsa.search.arrays import Array, Floats, Indices
from phonograph.fsa.search.cpu import wide
from phonograph.fsa.search.cpu.lanes import WIDTH, load, splat, store
from phonograph.fsa.search.cpu.wide import inlined, kernel
from phonograph.fsa.search.trellis import Graph

_FLOOR = 1e-200
_SMALLEST_SCALE = 1e-80
_TOLERANCE = 1e-16


class Pass(NamedTuple):
    """What the forward pass over a span of frames leaves for the backward pass. The last axis is the lane.

    Attributes:
        alphas: Before each frame and after the last, each node's share of the probability of all paths so far.
        emissions: For each frame, each token's probability, over the frame's highest and over the frame's scale.
        log_scales: For each frame, the log of what its probabilities were divided by.
    """

    alphas: Floats
    emissions: Floats
    log_scales: Floats


class Back(NamedTuple):
    """What the backward pass carries from span to span. The last axis is the lane.

    Attributes:
        betas: Each node's posterior over its alpha, and room for those of the frame before.
        finals: What the final arcs take of the last alphas.
        leaks: The sum of all betas, which times the floor is the floor's share of the total.
        flows: Each arc's count over its weight; empty if no counts are wanted.
    """

    betas: Floats
    finals: Floats
    leaks: Floats
    flows: Floats


def sum_shared_paths(
    graph: Graph,
    scores: Array,
    lengths: Indices,
    segments: Indices,
    table_bytes: int,
    totals: Floats,
    posteriors: Array,
    counts: Floats,
) -> Indices:
    """Do as `sum_paths` does for at most `WIDTH` segments, and return those that it has to leave undone."""
    nodes, tokens = len(graph.tokens), scores.shape[2]
    top_weight = graph.weights.max(initial=wide.VOID)
    graph = graph._replace(weights=np.exp(graph.weights - top_weight))
    ends = lengths[segments]
    frames = ends.max()
    span = max(1, min(frames, max(table_bytes // (8 * WIDTH * (nodes + tokens)), math.isqrt(frames))))
    table = Pass(_aligned(span + 1, nodes), _aligned(span, tokens), _aligned(span))
    firsts = range(0, max(frames, 1), span)

    def forward(first: int, checkpoint: Floats) -> int:
        rows = min(span, frames - first)
        table.alphas[0] = checkpoint
        _emit(scores, segments, ends, first, rows, table)
        _forward(graph, rows, table)
        return rows

    checkpoints, log_totals = [np.zeros((nodes, WIDTH))], (ends + 1) * top_weight
    checkpoints[0][0] = 1.0
    for first in firsts:
        rows = forward(first, checkpoints[-1])
        checkpoints.append(table.alphas[rows].copy())
        log_totals += np.sum(table.log_scales[:rows, : len(ends)].T, 1, where=first + np.arange(rows) < ends[:, None])

    back = Back(_aligned(2, nodes), _aligned(), _aligned(1), _aligned(len(graph.hops) if counts.size else 0))
    for values in back:
        values.fill(0.0)
    for first, checkpoint in zip(reversed(firsts), reversed(checkpoints[:-1]), strict=True):
        if first != firsts[-1]:
            rows = forward(first, checkpoint)
        _backward(graph, table, ends - first, rows, back)
        if posteriors.size:
            _collect(table.emissions, segments, ends, first, rows, posteriors)

    is_exact = (back.leaks[0] * _FLOOR < _TOLERANCE) & (back.finals > _SMALLEST_SCALE)
    lanes = np.flatnonzero(is_exact[: len(ends)] & np.isfinite(log_totals))
    totals[segments[lanes]] = log_totals[lanes] + np.log(back.finals[lanes])
    if counts.size:
        counts[segments[lanes]] = back.flows[:, lanes].T * graph.weights
    undone = np.delete(segments, lanes)
    posteriors[undone] = 0.0
    return undone


def _aligned(*shape: int) -> Floats:
    """Return an empty array with a last axis of lanes, whose rows do not straddle cache lines."""
    size = math.prod(shape) * WIDTH
    memory = np.empty(size + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + size].reshape(*shape, WIDTH)


@kernel
def _emit(scores: Array, segments: Indices, ends: Indices, first: int, rows: int, table: Pass) -> None:
    """Set the table's emissions to each token's probability over that of the frame's best, and note the best."""
    tokens = table.emissions.shape[1]
    logs = np.empty(tokens)
    for row in range(rows):
        for lane in range(WIDTH):
            is_live = lane < len(ends) and first + row < ends[lane]
            best = wide.VOID if is_live else 0.0
            for token in range(tokens):
                logs[token] = scores[uint64(segments[lane]), uint64(first + row), token] if is_live else 0.0
                best = wide.larger(best, logs[token])
            table.log_scales[row, lane] = math.nan if wide.holds_nan(logs) else best
            for token in range(tokens):
                table.emissions[row, token, lane] = logs[token] - best
        values = table.emissions[row].ravel()
        for index in range(len(values)):
            values[index] = wide.exp(values[index])


@inlined
def _bring(graph: Graph, alphas: Floats, node: int, arc: int) -> Array:
    return splat(graph.weights[uint64(arc)]) * load(alphas, node - graph.hops[uint64(arc)])


@kernel
def _forward(graph: Graph, rows: int, table: Pass) -> None:
    final = len(graph.tokens) - 1
    scales = np.empty((1, WIDTH))
    for row in range(rows):
        before, after, emissions = table.alphas[row], table.alphas[row + 1], table.emissions[row]
        scale = splat(0.0)
        for node in range(1, final):
            arc, stop = graph.first_arcs[uint64(node)], graph.first_arcs[uint64(node + 1)]
            # Four sums, so that an addition need not wait for the one before it.
            one = two = three = four = splat(0.0)
            while arc + 4 <= stop:
                one = one + _bring(graph, before, node, arc)
                two = two + _bring(graph, before, node, arc + 1)
                three = three + _bring(graph, before, node, arc + 2)
                four = four + _bring(graph, before, node, arc + 3)
                arc += 4
            while arc < stop:
                one = one + _bring(graph, before, node, arc)
                arc += 1
            alpha = ((one + two) + (three + four)) * load(emissions, graph.tokens[uint64(node)])
            store(after, node, alpha)
            scale = scale + alpha
        store(scales, 0, scale)
        for lane in range(WIDTH):
            table.log_scales[row, lane] += math.log(scales[0, lane]) if scales[0, lane] > _SMALLEST_SCALE else math.nan
            scales[0, lane] = 1.0 / wide.larger(scales[0, lane], _SMALLEST_SCALE)
        inverse = load(scales, 0)
        store(after, 0, splat(0.0))
        for node in range(1, final):
            store(after, node, load(after, node) * inverse + splat(_FLOOR))
        for token in range(len(emissions)):
            store(emissions, token, load(emissions, token) * inverse)


@inlined
def _hand_back(graph: Graph, node: int, value: Array, alphas: Floats, betas: Floats, flows: Floats) -> None:
    """Give a node's beta to its predecessors, and note for each arc its posterior over its weight."""
    first, stop = graph.first_arcs[uint64(node)], graph.first_arcs[uint64(node + 1)]
    for arc in range(first, stop):
        source = node - graph.hops[uint64(arc)]
        store(betas, source, load(betas, source) + splat(graph.weights[uint64(arc)]) * value)
    if len(flows):
        for arc in range(first, stop):
            store(flows, arc, load(flows, arc) + load(alphas, node - graph.hops[uint64(arc)]) * value)


@kernel
def _backward(graph: Graph, table: Pass, ends: Indices, rows: int, back: Back) -> None:
    """Move the betas back over the table's frames, replacing their emissions with their posteriors."""
    final = len(graph.tokens) - 1
    betas, earlier = back.betas[0], back.betas[1]
    posteriors = np.empty(table.emissions.shape[1:])
    for row in range(rows, 0, -1):
        alphas, emissions = table.alphas[row], table.emissions[row - 1]
        for lane in range(len(ends)):
            if ends[lane] == row:
                _end_lane(graph, lane, alphas, back)
        _clear(posteriors)
        _clear(earlier)
        before, leaks = table.alphas[row - 1], load(back.leaks, 0)
        for node in range(1, final):
            beta, token = load(betas, node), graph.tokens[uint64(node)]
            leaks = leaks + beta
            store(posteriors, token, load(posteriors, token) + load(alphas, node) * beta)
            _hand_back(graph, node, beta * load(emissions, token), before, earlier, back.flows)
        store(back.leaks, 0, leaks)
        _copy(earlier, betas)
        _copy(posteriors, emissions)


@kernel
def _end_lane(graph: Graph, lane: int, alphas: Floats, back: Back) -> None:
    """Take the final arcs in one lane, and start its betas from them."""
    final = len(graph.tokens) - 1
    arcs = range(graph.first_arcs[final], graph.first_arcs[final + 1])
    for arc in arcs:
        back.finals[lane] += graph.weights[arc] * alphas[final - graph.hops[arc], lane]
    inverse = 1.0 / wide.larger(back.finals[lane], _SMALLEST_SCALE)
    for arc in arcs:
        back.betas[0, final - graph.hops[arc], lane] += graph.weights[arc] * inverse
        if len(back.flows):
            back.flows[arc, lane] = alphas[final - graph.hops[arc], lane] * inverse


@inlined
def _clear(values: Floats) -> None:
    for row in range(len(values)):
        store(values, row, splat(0.0))


@inlined
def _copy(source: Floats, destination: Floats) -> None:
    for row in range(len(source)):
        store(destination, row, load(source, row))


@kernel
def _collect(values: Floats, segments: Indices, ends: Indices, first: int, rows: int, posteriors: Array) -> None:
    """Write each lane's frames to its segment."""
    for row in range(rows):
        for lane in range(len(segments)):
            if first + row < ends[lane]:
                for token in range(values.shape[1]):
                    posteriors[uint64(segments[lane]), uint64(first + row), token] = values[row, token, lane]
