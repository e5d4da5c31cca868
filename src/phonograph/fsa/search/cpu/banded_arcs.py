"""A graph's arcs, split into short hops, which whole vectors of nodes take at once, and the few others."""

from typing import NamedTuple

import numpy as np

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Indices
from phonograph.fsa.search.cpu.extended_float import kernel
from phonograph.fsa.search.trellis import Graph

MARGIN = 2
"""The longest short hop. A row of node values has this many dead entries in front, for the first nodes to read."""


class Band(NamedTuple):
    """Arcs in slots. Slot `hop * nodes + node` is for a short hop into that node; the far arcs follow, in order.

    Attributes:
        weights: For each slot, the log weight of its arc, or -inf.
        slots: For each arc of the graph, its slot.
        first_far: For each node, and one past the last, where the far arcs that enter it begin.
        sources, destinations: For each far arc, its nodes.
    """

    weights: Doubles
    slots: Indices
    first_far: Indices
    sources: Indices
    destinations: Indices


@kernel
def split_band(graph: Graph, nodes: int) -> Band:
    """Sort the arcs by the length of their hop. Any `nodes` beyond the graph's own have no arcs."""
    first_arc, own_nodes = graph.first_arcs[0], len(graph.tokens)
    arcs, near = graph.first_arcs[own_nodes] - first_arc, (MARGIN + 1) * nodes
    weights, first_far = np.empty(near + arcs), np.empty(nodes + 1, np.int64)
    slots, sources, destinations = np.empty(arcs, np.int64), np.empty(arcs, np.int64), np.empty(arcs, np.int64)
    far = first_far[0] = 0
    for node in range(nodes):
        taken = 0
        for hop in range(MARGIN + 1):
            weights[hop * nodes + node] = -np.inf
        for arc in range(graph.first_arcs[min(node, own_nodes)], graph.first_arcs[min(node + 1, own_nodes)]):
            hop = graph.hops[arc]
            if 0 <= hop <= MARGIN and not taken & (1 << hop):
                slot = hop * nodes + node
                taken |= 1 << hop
            else:
                slot, sources[far], destinations[far] = near + far, node - hop, node
                far += 1
            slots[arc - first_arc], weights[slot] = slot, graph.weights[arc]
        first_far[node + 1] = far
    return Band(weights[: near + far], slots, first_far, sources[:far], destinations[:far])
