"""A graph's arcs, split into short hops, which whole vectors of nodes take at once, and the few others."""

from typing import NamedTuple

import numpy as np

from phonograph.fsa.search.arrays import Floats, Indices
from phonograph.fsa.search.cpu.wide import kernel
from phonograph.fsa.search.trellis import Graph

MARGIN = 2
"""The longest short hop. A row of node values has this many dead entries in front, for the first nodes to read."""


class Band(NamedTuple):
    """The arcs that take a frame.

    Attributes:
        near: Log weights, hops x nodes: `near[2, 7]` belongs to the arc from node 5 to node 7, or is -inf.
        first_far: For each node, and one past the last, where the other arcs that enter it begin.
        sources, destinations, weights: Those other arcs.
    """

    near: Floats
    first_far: Indices
    sources: Indices
    destinations: Indices
    weights: Floats


@kernel
def split_band(graph: Graph) -> Band:
    """Sort the arcs by the length of their hop, leaving out those into the final node."""
    nodes = len(graph.tokens) - 1
    capacity = graph.first_arcs[nodes] - graph.first_arcs[0]
    near, first_far = np.empty((MARGIN + 1, nodes)), np.empty(nodes + 1, np.int64)
    sources, destinations, weights = np.empty(capacity, np.int64), np.empty(capacity, np.int64), np.empty(capacity)
    count = first_far[0] = 0
    for node in range(nodes):
        for hop in range(MARGIN + 1):
            near[hop, node] = -np.inf
        for arc in range(graph.first_arcs[node], graph.first_arcs[node + 1]):
            hop = graph.hops[arc]
            if 0 <= hop <= MARGIN and near[hop, node] == -np.inf:
                near[hop, node] = graph.weights[arc]
            else:
                sources[count], destinations[count], weights[count] = node - hop, node, graph.weights[arc]
                count += 1
        first_far[node + 1] = count
    return Band(near, first_far, sources[:count], destinations[:count], weights[:count])
