"""Total score of one segment at a time, in probabilities that cannot underflow.

The forward pass visits every node. The backward pass hands each node's posterior to its predecessors in proportion
to what they brought, so it needs no range beyond a float's, and visits only the nodes that hold some.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from phonograph.fsa.search.arrays import Array, Floats, Indices
from phonograph.fsa.search.cpu import wide
from phonograph.fsa.search.cpu.band import MARGIN, Band, split_band
from phonograph.fsa.search.cpu.wide import VOID, inlined, kernel
from phonograph.fsa.search.trellis import Graph, Trellis, select_graph

NEGLIGIBLE = 1e-18
"""A posterior this small is under the rounding error of its frame's sum, which is 1."""


class Wide(NamedTuple):
    """An array of probabilities."""

    mantissas: Floats
    exponents: Floats


class Factors(NamedTuple):
    """A band's weights as probabilities."""

    stay: Wide
    step: Wide
    skip: Wide
    far: Wide


@kernel
def sum_paths(
    trellis: Trellis,
    scores: Array,
    lengths: Indices,
    segments: Indices,
    table_bytes: int,
    totals: Floats,
    posteriors: Array,
    counts: Floats,
) -> None:
    """Set the total of each of `segments`, and add to its posteriors and arc counts unless those are empty."""
    for segment in segments:
        graph, frames = select_graph(trellis, segment), lengths[segment]
        nodes, first_arc = len(graph.tokens), graph.first_arcs[0]
        band = split_band(graph)
        factors = Factors(_widen(band.near[0]), _widen(band.near[1]), _widen(band.near[2]), _widen(band.weights))

        # The table holds one span of frames. Earlier spans are computed again, each from its checkpoint.
        span = max(1, min(frames, max(table_bytes // (16 * nodes), int(math.sqrt(frames)))))
        spans = max(1, -(-frames // span))
        table, checkpoints = _new_table(span + 1, nodes), _new_table(spans + 1, nodes)
        checkpoints[0, 0, MARGIN], checkpoints[0, 1, MARGIN] = 1.0, 0.0
        occupancy = np.empty((2, nodes))
        weights = _widen(graph.weights[first_arc : graph.first_arcs[nodes]])
        own_counts = counts[segment // len(trellis.starts)][first_arc:]

        for visit in range(2 * spans):
            number = min(visit, 2 * spans - 1 - visit)
            first = number * span
            rows = min(span, frames - first)
            if visit != spans:
                _copy_row(checkpoints[number], table[0])
                _forward(graph.tokens, band, factors, scores[segment, first : first + rows], table)
            if visit < spans:
                _copy_row(table[rows], checkpoints[number + 1])
                continue
            if visit == spans:
                totals[segment] = _finish(graph, weights, table[rows])
                if not math.isfinite(totals[segment]) or posteriors.size + counts.size == 0:
                    break
                _occupy_final_node(occupancy)
            # The final arcs come one step after the last frame.
            steps = rows + (visit == spans)
            _backward(graph, weights, table[:steps], occupancy, posteriors[segment, first : first + rows], own_counts)


@kernel
def _widen(log_values: Floats) -> Wide:
    result = Wide(np.empty(len(log_values)), np.empty(len(log_values)))
    for index in range(len(log_values)):
        result.mantissas[index], result.exponents[index] = wide.from_log(log_values[index])
    return result


@kernel
def _new_table(rows: int, nodes: int) -> Floats:
    """Return rows x (mantissa, exponent) x nodes, with the first row and the margins at probability zero."""
    table = np.empty((rows, 2, MARGIN + nodes - 1))
    for row in range(rows):
        for column in range(MARGIN if row else table.shape[2]):
            table[row, 0, column], table[row, 1, column] = 1.0, VOID
    return table


@inlined
def _copy_row(source: Floats, destination: Floats) -> None:
    for column in range(source.shape[1]):
        destination[0, column], destination[1, column] = source[0, column], source[1, column]


@inlined
def _occupy_final_node(occupancy: Floats) -> None:
    for node in range(occupancy.shape[1]):
        occupancy[0, node] = occupancy[1, node] = 0.0
    occupancy[0, -1] = 1.0


@inlined
def _extend(row: Floats, column: int, weights: Wide, arc: int) -> tuple[float, float]:
    """Return the probability of reaching a node and then taking an arc."""
    place, index = uint64(column), uint64(arc)  # Unsigned indices spare the test for a negative one.
    return row[0, place] * weights.mantissas[index], row[1, place] + weights.exponents[index]


@kernel
def _forward(tokens: Indices, band: Band, factors: Factors, scores: Array, table: Floats) -> None:
    """Fill the row after each frame with the summed probability of all paths that end in each node."""
    nodes = len(tokens) - 1
    mantissas, exponents, emitted = np.empty(nodes), np.empty(nodes), np.empty(nodes)
    for frame in range(len(scores)):
        before, after = table[frame], table[frame + 1]
        for node in range(nodes):
            emitted[node] = scores[frame, uint64(tokens[node])]
        for node in range(nodes):
            stay, stay_exponent = _extend(before, MARGIN + node, factors.stay, node)
            step, step_exponent = _extend(before, MARGIN + node - 1, factors.step, node)
            skip, skip_exponent = _extend(before, MARGIN + node - 2, factors.skip, node)
            exponents[node] = top = wide.larger(stay_exponent, wide.larger(step_exponent, skip_exponent))
            mantissas[node] = (
                stay * wide.power_of_two(stay_exponent - top)
                + step * wide.power_of_two(step_exponent - top)
                + skip * wide.power_of_two(skip_exponent - top)
            )
        for arc in range(len(band.sources)):
            entered = uint64(band.destinations[arc])
            mantissa, exponent = _extend(before, MARGIN + band.sources[arc], factors.far, arc)
            mantissas[entered], exponents[entered] = wide.add(
                mantissas[entered], exponents[entered], mantissa, exponent
            )
        emitted[0] = 0.0
        for node in range(nodes):
            mantissa, exponent = wide.from_log(emitted[node])
            column = uint64(MARGIN + node)
            after[0, column], after[1, column] = wide.normalise(mantissas[node] * mantissa, exponents[node] + exponent)


@inlined
def _arrive(graph: Graph, weights: Wide, row: Floats, node: int, arc: int) -> tuple[float, float]:
    """Return what an arc brings to the node that it enters."""
    return _extend(row, MARGIN + node - graph.hops[uint64(arc)], weights, arc - graph.first_arcs[0])


@kernel
def _finish(graph: Graph, weights: Wide, row: Floats) -> float:
    """Return the log of what the final arcs bring, or NaN if any node has read a NaN or +inf."""
    final = len(graph.tokens) - 1
    mantissa, exponent = 1.0, VOID
    for arc in range(graph.first_arcs[final], graph.first_arcs[final + 1]):
        arriving, arriving_exponent = _arrive(graph, weights, row, final, arc)
        mantissa, exponent = wide.add(mantissa, exponent, arriving, arriving_exponent)
    for column in range(row.shape[1]):
        mantissa += 0.0 * row[0, column]
    return wide.to_log(mantissa, exponent)


@kernel
def _backward(graph: Graph, weights: Wide, table: Floats, occupancy: Floats, posteriors: Array, counts: Floats) -> None:
    """Move the nodes' posteriors, `occupancy[0]`, from the step after the table's last row back to its first row."""
    tokens, first_arcs, hops = graph.tokens, graph.first_arcs, graph.hops
    later, earlier = occupancy[0], occupancy[1]
    shares = np.empty(first_arcs[-1] - first_arcs[0])
    low, high = 0, len(tokens) - 1
    for frame in range(len(table) - 1, -1, -1):
        row, next_low, next_high = table[frame], len(tokens), 0
        for node in range(low, high + 1):
            posterior = later[uint64(node)]
            later[uint64(node)] = 0.0
            if posterior < NEGLIGIBLE:
                continue
            if frame < len(posteriors) and posteriors.shape[1]:
                posteriors[frame, uint64(tokens[uint64(node)])] += posterior
            first, stop = first_arcs[uint64(node)], first_arcs[uint64(node + 1)]
            top, total = VOID, 0.0
            for arc in range(first, stop):
                top = wide.larger(top, _arrive(graph, weights, row, node, arc)[1])
            for arc in range(first, stop):
                mantissa, exponent = _arrive(graph, weights, row, node, arc)
                shares[uint64(arc - first)] = share = mantissa * wide.power_of_two(exponent - top)
                total += share
            scale = posterior / total
            for arc in range(first, stop):
                source, share = node - hops[uint64(arc)], shares[uint64(arc - first)] * scale
                earlier[uint64(source)] += share
                next_low, next_high = min(next_low, source), max(next_high, source)
                if len(counts):
                    counts[uint64(arc - first_arcs[0])] += share
        low, high = next_low, next_high
        for node in range(low, high + 1):
            later[uint64(node)], earlier[uint64(node)] = earlier[uint64(node)], 0.0
