"""A graph's arcs as a sparse matrix in blocks of four nodes, and its products with a vector of lanes.

In a denominator most nodes are entered from the same sources, so one load of a source serves four arcs.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.arrays import Indices
from phonograph.fsa.search.cpu.extended_float import kernel
from phonograph.fsa.search.cpu.simd import load, splat, store
from phonograph.fsa.search.trellis import Graph


class Blocks(NamedTuple):
    """The arcs that take a frame. A block has an entry for each source of any of its nodes.

    Attributes:
        nodes: Blocks x 4. The final node, without its arcs, fills up the last block.
        first_entries: For each block, and one past the last, where its entries begin.
        sources: For each entry, its source.
        weights: Entries x 4: the probability of going from the source to each of the block's nodes.
    """

    nodes: Indices
    first_entries: Indices
    sources: NDArray[np.int32]
    weights: Doubles


def group_in_blocks(graph: Graph) -> Blocks:
    """Group nodes that have equally many arcs, since those tend to share their sources. Weights are probabilities."""
    final = len(graph.tokens) - 1
    nodes = np.append(np.argsort(np.diff(graph.first_arcs[:-1]), kind="stable"), np.full(-final % 4, final))
    # Most of these zeros are never touched, and so take no memory.
    sources, weights = np.zeros(len(graph.hops), np.int32), np.zeros((len(graph.hops), 4))
    blocks = Blocks(nodes.reshape(-1, 4), np.zeros(len(nodes) // 4 + 1, np.int64), sources, weights)
    _fill(graph, blocks, np.full(final, -1))
    return blocks


@kernel
def _fill(graph: Graph, blocks: Blocks, latest_entries: Indices) -> None:
    count = 0
    for block in range(len(blocks.nodes)):
        for place in range(4):
            node = blocks.nodes[block, place]
            if node == len(graph.tokens) - 1:
                break
            for arc in range(graph.first_arcs[node], graph.first_arcs[node + 1]):
                source = node - graph.hops[arc]
                if latest_entries[source] < blocks.first_entries[block]:
                    latest_entries[source], blocks.sources[count] = count, source
                    count += 1
                blocks.weights[latest_entries[source], place] += graph.weights[arc]
        blocks.first_entries[block + 1] = count


@kernel
def send_forward(blocks: Blocks, values: Doubles, sums: Doubles) -> None:
    """Set each node's sum to the weighted values of its sources."""
    nodes, first_entries, sources, weights = blocks
    for block in range(len(nodes)):
        first = second = third = fourth = splat(0.0)
        for entry in range(uint64(first_entries[block]), uint64(first_entries[block + 1])):
            value = load(values, sources[entry])
            first = first + splat(weights[entry, 0]) * value
            second = second + splat(weights[entry, 1]) * value
            third = third + splat(weights[entry, 2]) * value
            fourth = fourth + splat(weights[entry, 3]) * value
        store(sums, nodes[block, 0], first)
        store(sums, nodes[block, 1], second)
        store(sums, nodes[block, 2], third)
        store(sums, nodes[block, 3], fourth)


@kernel
def send_back(blocks: Blocks, values: Doubles, sums: Doubles) -> None:
    """Add each node's weighted value to the sums of its sources."""
    nodes, first_entries, sources, weights = blocks
    for block in range(len(nodes)):
        first, second = load(values, nodes[block, 0]), load(values, nodes[block, 1])
        third, fourth = load(values, nodes[block, 2]), load(values, nodes[block, 3])
        for entry in range(uint64(first_entries[block]), uint64(first_entries[block + 1])):
            total = load(sums, sources[entry]) + splat(weights[entry, 0]) * first + splat(weights[entry, 1]) * second
            store(sums, sources[entry], total + splat(weights[entry, 2]) * third + splat(weights[entry, 3]) * fourth)
