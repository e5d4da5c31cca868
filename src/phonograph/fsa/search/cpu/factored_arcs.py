"""A graph's arcs as a product of two matrices, so that a bigram is applied once for each history.

Under CTC's topology a phone and the blank after it are two nodes with one history, which go on to nearly the same nodes
with the same weights. Such twins are added up first, in a hub, and the arcs that they share leave from the hub.
That halves the work, and subtracts nothing, so the sums stay exact. Twins are found from the arcs alone, whoever built
the graph.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Indices
from phonograph.fsa.search.cpu.extended_float import inlined, kernel
from phonograph.fsa.search.cpu.simd import load, store
from phonograph.fsa.search.cpu.sparse_blocks import Matrix, Rows, group_in_blocks, multiply, transpose
from phonograph.fsa.search.trellis import Graph

_MIN_TWIN_ARCS = 8
"""With fewer arcs from each twin, a hub costs more than it saves."""

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class FactoredArcs(NamedTuple):
    """The arcs that take a frame. Their sources are the nodes, and after them the hubs.

    Attributes:
        twins: Hubs x 2: the nodes that each hub adds up.
        forward: A row for each node, with the probability of entering it from each source.
        backward: The same, with a row for each source.
    """

    twins: Indices
    forward: Matrix
    backward: Matrix


def factor_arcs(graph: Graph) -> FactoredArcs:
    """Factor a graph whose weights are probabilities."""
    nodes, twins = len(graph.tokens), _find_twins(graph)
    partners, hubs = np.full((2, nodes), -1)
    partners[twins], hubs[twins] = twins[:, ::-1], nodes + np.arange(len(twins))[:, None]
    room = Rows(np.zeros(nodes + 1, np.int64), np.empty(len(graph.hops), np.int32), np.empty(len(graph.hops)))
    count = _merge_arcs(graph, partners, hubs, np.zeros(nodes), room)
    rows, sources = Rows(room.offsets, room.columns[:count].copy(), room.weights[:count].copy()), nodes + len(twins)
    return FactoredArcs(twins, group_in_blocks(rows, sources), group_in_blocks(transpose(rows, sources), nodes))


def _find_twins(graph: Graph) -> Indices:
    """Pair the nodes whose least hash of an arc is the same, as it nearly always is if nearly all their arcs are."""
    nodes = len(graph.tokens)
    hashes, degrees = np.full(nodes, np.iinfo(np.uint64).max, np.uint64), np.zeros(nodes, np.int64)
    _hash_arcs(graph, graph.weights.view(np.uint64), hashes, degrees)
    candidates = np.flatnonzero(degrees >= _MIN_TWIN_ARCS)
    order = candidates[np.argsort(hashes[candidates], kind="stable")]
    places_among_equals = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    seconds = np.flatnonzero(places_among_equals % 2)
    return np.stack([order[seconds - 1], order[seconds]], axis=1)


@kernel
def _hash_arcs(graph: Graph, weight_bits: NDArray[np.uint64], hashes: NDArray[np.uint64], degrees: Indices) -> None:
    for node in range(len(graph.tokens) - 1):
        for arc in range(graph.first_arcs[node], graph.first_arcs[node + 1]):
            source, mixed = node - graph.hops[arc], (weight_bits[arc] + uint64(node) * _HASH_FACTOR) * _HASH_FACTOR
            hashes[source] = min(hashes[source], (mixed ^ (mixed >> uint64(32))) * _HASH_FACTOR)
            degrees[source] += 1


@kernel
def _merge_arcs(graph: Graph, partners: Indices, hubs: Indices, weights: Doubles, rows: Rows) -> int:
    """Write each node's row, with one entry for parallel arcs and one for equal arcs of twins; return their count."""
    count, final = 0, len(graph.tokens) - 1
    for node in range(final):
        hops = graph.hops[graph.first_arcs[node] : graph.first_arcs[node + 1]]
        for place, hop in enumerate(hops):
            weights[node - hop] += graph.weights[graph.first_arcs[node] + place]
        for hop in hops:
            source = node - hop
            if weights[source] != 0:
                rows.columns[count], rows.weights[count] = source, weights[source]
                if partners[source] >= 0 and weights[partners[source]] == weights[source]:
                    rows.columns[count], weights[partners[source]] = hubs[source], 0.0
                weights[source] = 0.0
                count += 1
        rows.offsets[node + 1] = count
    rows.offsets[final + 1] = count
    return count


@inlined
def send_forward(arcs: FactoredArcs, values: Doubles, sums: Doubles) -> None:
    """Set each node's sum to the weighted values of the nodes that enter it. `values` ends in room for the hubs."""
    first_hub = len(values) - len(arcs.twins)
    for hub in range(len(arcs.twins)):
        store(values, first_hub + hub, load(values, arcs.twins[hub, 0]) + load(values, arcs.twins[hub, 1]))
    multiply(arcs.forward, values, sums)


@inlined
def send_back(arcs: FactoredArcs, values: Doubles, sums: Doubles) -> None:
    """Set each node's sum to the weighted values of the nodes that it enters. `sums` ends in room for the hubs."""
    multiply(arcs.backward, values, sums)
    first_hub = len(sums) - len(arcs.twins)
    for hub in range(len(arcs.twins)):
        for node in arcs.twins[hub]:
            store(sums, node, load(sums, node) + load(sums, first_hub + hub))
