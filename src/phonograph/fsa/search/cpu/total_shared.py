"""Total score of several segments over one graph, a segment to a vector lane, in probabilities scaled per frame.

Scaled probabilities can underflow. So each frame adds a floor to every node, far above what underflow can take away,
and the backward pass measures how much of the total came from that floor. Where that is under rounding error, the
result is exact. Where it is not, the segment is left to the kernel that cannot underflow.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Array, Indices
from phonograph.fsa.search.cpu import extended_float
from phonograph.fsa.search.cpu.extended_float import inlined, kernel
from phonograph.fsa.search.cpu.factored_arcs import FactoredArcs, factor_arcs, send_back, send_forward
from phonograph.fsa.search.cpu.simd import WIDTH, empty, larger, load, splat, store, zeros
from phonograph.fsa.search.trellis import Graph

_FLOOR = 1e-200
_SMALLEST_SCALE = 1e-80
_TOLERANCE = 1e-16
_FLOW_FRAMES = 4


class Outputs(NamedTuple):
    """The arrays behind `Sums`. One that was not asked for is empty."""

    totals: Doubles
    posteriors: Array
    counts: Doubles


class SharedGraph(NamedTuple):
    """A graph whose weights are probabilities, each divided by `exp(log_scale)`."""

    graph: Graph
    arcs: FactoredArcs
    log_scale: float


class Span(NamedTuple):
    """What the forward pass over a span of frames leaves for the backward pass. The last axis is the lane.

    Attributes:
        alphas: Before each frame and after the last, each node's share of the probability of all paths so far,
            and then room for the hubs.
        emissions: For each frame, each token's probability over the frame's scale.
        log_scales: For each frame, the log of that scale; NaN if it cannot be trusted.
    """

    alphas: Doubles
    emissions: Doubles
    log_scales: Doubles


class Back(NamedTuple):
    """What the backward pass carries from span to span. The last axis is the lane.

    Attributes:
        betas: Each node's posterior over its alpha, and then room for the hubs.
        finals: What the final arcs take of the last alphas.
        leaks: The sum of all betas, which times the floor is the floor's share of the total.
        flows: Each arc's count over its weight; empty if no counts are wanted.
    """

    betas: Doubles
    finals: Doubles
    leaks: Doubles
    flows: Doubles


def share_graph(graph: Graph) -> SharedGraph:
    """Prepare a graph for any number of calls to `sum_shared_paths`."""
    log_scale = graph.weights.max(initial=extended_float.VOID)
    graph = graph._replace(weights=np.exp(graph.weights - log_scale))
    return SharedGraph(graph, factor_arcs(graph), log_scale)


def sum_shared_paths(
    shared: SharedGraph, scores: Array, lengths: Indices, segments: Indices, table_bytes: int, sums: Outputs
) -> Indices:
    """Do as `sum_paths` does for at most `WIDTH` segments, and return those that it has to leave undone."""
    graph, ends, lanes = shared.graph, lengths[segments], len(segments)
    frames, nodes, tokens = ends.max(), len(graph.tokens) + len(shared.arcs.twins), scores.shape[2]
    rows = max(1, min(frames, max(table_bytes // (8 * WIDTH * (nodes + tokens)), math.isqrt(frames))))
    table, firsts = Span(empty(rows + 1, nodes), empty(rows, tokens), empty(rows)), range(0, frames, rows)

    def forward(first: int, checkpoint: Doubles) -> Span:
        count = min(rows, frames - first)
        span = Span(table.alphas[: count + 1], table.emissions[:count], table.log_scales[:count])
        span.alphas[0] = checkpoint
        _emit(scores, segments, ends, first, span)
        _forward(shared, span)
        return span

    checkpoints, log_totals = [zeros(nodes)], (ends + 1) * shared.log_scale
    checkpoints[0][0] = 1.0
    for first in firsts:
        span = forward(first, checkpoints[-1])
        checkpoints.append(span.alphas[-1].copy())
        log_totals += [span.log_scales[: max(0, end - first), lane].sum() for lane, end in enumerate(ends)]

    back = Back(zeros(nodes), zeros(), zeros(1), zeros(len(graph.hops) if sums.counts.size else 0))
    leaving = zeros(_FLOW_FRAMES if sums.counts.size else 1, nodes)
    for first in reversed(firsts):
        span = span if first == firsts[-1] else forward(first, checkpoints[first // rows])
        _backward(shared, span, ends - first, back, leaving)
        if sums.posteriors.size:
            _collect(span.emissions, segments, ends, first, sums.posteriors)

    is_exact = (back.leaks[0] * _FLOOR < _TOLERANCE) & (back.finals > _SMALLEST_SCALE)
    done = np.flatnonzero(is_exact[:lanes] & np.isfinite(log_totals))
    sums.totals[segments[done]] = log_totals[done] + np.log(back.finals[done])
    if sums.counts.size:
        sums.counts[segments[done]] = back.flows[:, done].T * graph.weights
    undone = np.delete(segments, done)
    sums.posteriors[undone] = 0.0
    return undone


@kernel
def _emit(scores: Array, segments: Indices, ends: Indices, first: int, span: Span) -> None:
    """Set the emissions to each token's probability over that of the frame's best, and the scales to that best.

    A score of NaN or +inf makes the scale so too.
    """
    rows, tokens, _ = span.emissions.shape
    for row in range(rows):
        logs, best = span.emissions[row], splat(extended_float.VOID)
        _clear(logs)
        for lane in range(len(ends)):
            if first + row < ends[lane]:
                frame = scores[uint64(segments[lane]), uint64(first + row)]
                for token in range(tokens):
                    logs[token, lane] = frame[token]
        for token in range(tokens):
            best = larger(best, load(logs, token))
        store(span.log_scales, row, best)
        for token in range(tokens):
            store(logs, token, load(logs, token) - best)
        values = logs.ravel()
        for index in range(len(values)):
            values[index] = extended_float.exp(values[index])


@kernel
def _forward(shared: SharedGraph, span: Span) -> None:
    """Fill the alphas after the first row, and divide each frame by the sum of its alphas."""
    tokens, scales = shared.graph.tokens, np.empty((1, WIDTH))
    for row in range(len(span.emissions)):
        alphas, emissions, scale = span.alphas[row + 1], span.emissions[row], splat(0.0)
        send_forward(shared.arcs, span.alphas[row], alphas)
        for node in range(1, len(tokens) - 1):
            store(alphas, node, load(alphas, node) * load(emissions, tokens[uint64(node)]))
            scale = scale + load(alphas, node)
        store(scales, 0, scale)
        for lane in range(WIDTH):
            span.log_scales[row, lane] += math.log(scales[0, lane]) if scales[0, lane] > _SMALLEST_SCALE else math.nan
            scales[0, lane] = 1.0 / extended_float.larger(scales[0, lane], _SMALLEST_SCALE)
        for node in range(1, len(tokens) - 1):
            store(alphas, node, load(alphas, node) * load(scales, 0) + splat(_FLOOR))
        for token in range(len(emissions)):
            store(emissions, token, load(emissions, token) * load(scales, 0))


@kernel
def _backward(shared: SharedGraph, span: Span, ends: Indices, back: Back, latest: Doubles) -> None:
    """Move the betas back over the span, replacing each frame's emissions with its posteriors.

    Args:
        latest: Room for each node's beta times its emission, at the last few frames.
    """
    graph, betas = shared.graph, back.betas
    for row in range(len(span.emissions), 0, -1):
        alphas, emissions, leaks = span.alphas[row], span.emissions[row - 1], load(back.leaks, 0)
        leaving = latest[(row - 1) % len(latest)]
        for lane in range(len(ends)):
            if ends[lane] == row:
                _end_lane(graph, lane, alphas, back)
        for node in range(1, len(graph.tokens) - 1):
            store(leaving, node, load(betas, node) * load(emissions, graph.tokens[uint64(node)]))
            leaks = leaks + load(betas, node)
        store(back.leaks, 0, leaks)
        _clear(emissions)
        for node in range(1, len(graph.tokens) - 1):
            token = graph.tokens[uint64(node)]
            store(emissions, token, load(emissions, token) + load(alphas, node) * load(betas, node))
        send_back(shared.arcs, leaving, betas)
        if len(back.flows) and (row - 1) % len(latest) == 0:
            _add_flows(graph, span.alphas[row - 1 : -1][: len(latest)], latest, back.flows)


@inlined
def _end_lane(graph: Graph, lane: int, alphas: Doubles, back: Back) -> None:
    """Take the final arcs in one lane, and start its betas from them."""
    final = len(graph.tokens) - 1
    arcs = range(graph.first_arcs[final], graph.first_arcs[final + 1])
    for arc in arcs:
        back.finals[lane] += graph.weights[arc] * alphas[final - graph.hops[arc], lane]
    inverse = 1.0 / extended_float.larger(back.finals[lane], _SMALLEST_SCALE)
    for arc in arcs:
        back.betas[final - graph.hops[arc], lane] += graph.weights[arc] * inverse
        if len(back.flows):
            back.flows[arc, lane] = alphas[final - graph.hops[arc], lane] * inverse


@inlined
def _add_flows(graph: Graph, alphas: Doubles, leaving: Doubles, flows: Doubles) -> None:
    """Add several frames at once, since a large graph's flows do not stay in the processor's cache."""
    before, after = alphas.reshape(-1, WIDTH), leaving.reshape(-1, WIDTH)
    for node in range(1, len(graph.tokens) - 1):
        for arc in range(graph.first_arcs[node], graph.first_arcs[node + 1]):
            flow, source = load(flows, arc), node - graph.hops[uint64(arc)]
            for first in range(0, len(before), alphas.shape[1]):
                flow = flow + load(before, first + source) * load(after, first + node)
            store(flows, arc, flow)


@inlined
def _clear(values: Doubles) -> None:
    for row in range(len(values)):
        store(values, row, splat(0.0))


@kernel
def _collect(values: Doubles, segments: Indices, ends: Indices, first: int, posteriors: Array) -> None:
    """Write each lane's frames to its segment."""
    for row in range(len(values)):
        for lane in range(len(segments)):
            for token in range(values.shape[1] if first + row < ends[lane] else 0):
                posteriors[uint64(segments[lane]), uint64(first + row), token] = values[row, token, lane]
