"""Graphs as the kernels read them: each node reads one token, and arcs are grouped by the node that they enter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phonograph.fsa.arc_values import concatenate, is_tensor
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Array, Floats, Indices, beside


class Trellis(NamedTuple):
    """One graph or several, laid end to end.

    A graph's first node is its start and its last node is final. Neither reads a token, and the arcs into the final
    node take no frame. Segment `i` of a batch is searched with graph `i` modulo the number of graphs.

    Attributes:
        starts: For each graph, its first node.
        sizes: For each graph, how many nodes it has.
        tokens: For each node, the column of the scores that an arc into it reads.
        first_arcs: For each node, and one past the last, where the arcs that enter it begin.
        hops: For each arc, the node that it enters less the node that it leaves.
        weights: For each arc, its log weight.
    """

    starts: Array
    sizes: Array
    tokens: Array
    first_arcs: Array
    hops: Array
    weights: Array


class Sums(NamedTuple):
    """What summing over the paths of a trellis gives. Both gradients are zero for a segment with no finite total.

    Attributes:
        totals: For each segment, in float64, the log of the sum: -inf if no path fits, NaN if it read NaN or +inf.
        posteriors: The gradient of each total by its scores, in their shape, or None.
        counts: The gradient by the weights, or None. It has a column for each arc, and a row for each time that the
            batch uses the trellis: one if each segment has its own graph, and one per segment if they share a graph.
    """

    totals: Array
    posteriors: Array
    counts: Array


class Paths(NamedTuple):
    """The best paths through a trellis.

    Attributes:
        totals: For each segment, its path's score: -inf if no path fits, NaN if it holds NaN or +inf.
        arcs: Segments x (frames + 1): the arc of each frame, then the final arc, then -1.
        nodes: The node that each of those arcs enters.
    """

    totals: Array
    arcs: Array
    nodes: Array


class Graph(NamedTuple):
    """One graph of a trellis, with nodes numbered from its start. Arcs keep their numbers."""

    tokens: Indices
    first_arcs: Indices
    hops: NDArray[np.int32]
    weights: Floats


@njit(cache=True, nogil=True, inline="always")
def select_graph(trellis: Trellis, segment: int) -> Graph:
    """Return the graph with which a segment is searched."""
    number = segment % len(trellis.starts)
    start = trellis.starts[number]
    stop = start + trellis.sizes[number]
    return Graph(trellis.tokens[start:stop], trellis.first_arcs[start : stop + 1], trellis.hops, trellis.weights)


class Layout(NamedTuple):
    """A trellis, and the way back to the automata that it stands for.

    Attributes:
        origins: For each arc of the trellis, the arc that it copies, counting through the automata in order.
        num_arcs: For each automaton, how many arcs it has.
        num_tokens: How many columns the scores need.
    """

    trellis: Trellis
    origins: Indices
    num_arcs: Indices
    num_tokens: int


def lay_out(graphs: Sequence[Fsa]) -> Layout:
    """Turn automata into a trellis, in which a state has one node for each label that enters it."""
    tokens, degrees, hops, origins = zip(*map(_split_states, graphs), strict=True)
    sizes = np.array([len(part) for part in tokens])
    num_arcs = np.array([graph.num_arcs for graph in graphs])
    all_origins = np.concatenate([part + offset for part, offset in zip(origins, offsets_of(num_arcs), strict=False)])
    trellis = Trellis(
        starts=offsets_of(sizes)[:-1],
        sizes=sizes,
        tokens=np.concatenate(tokens),
        first_arcs=offsets_of(np.concatenate(degrees)),
        hops=np.concatenate(hops),
        weights=gather_weights(graphs, all_origins),
    )
    return Layout(trellis, all_origins, num_arcs, int(trellis.tokens.max()) + 1)


def gather_weights(graphs: Sequence[Fsa], origins: Indices) -> Array:
    """Return the float64 weights of a trellis. They are a tensor, which passes gradients on, if any scores are."""
    scores = concatenate([graph.scores for graph in graphs])
    if not is_tensor(scores):
        return scores[origins].astype(np.float64)
    scores = (scores.cpu() if scores.is_mps else scores).double()
    return scores[beside(scores, origins)]


def _split_states(graph: Fsa) -> tuple[Indices, Indices, NDArray[np.int32], Indices]:
    """Return the token and the number of entering arcs of each node, and the hop and origin of each arc."""
    graph.check()
    num_states = max(graph.num_states, 1)
    labels = graph.labels.astype(np.int64)
    ranks = _rank_states(
        offsets_of(np.bincount(graph.sources, minlength=num_states)), graph.destinations.astype(np.int64)
    )

    # A node's key is its state's rank, then its token. Start and final nodes take the lowest and highest keys.
    stride = labels.max(initial=0) + 1
    final_key = num_states * stride
    keys = np.where(labels < 0, final_key, ranks[graph.destinations] * stride + labels)
    arcs = np.argsort(keys, kind="stable")
    nodes = np.concatenate(([-1], np.unique(np.append(keys, final_key))))

    # Each arc leaves from every node of its source state.
    first_nodes = np.searchsorted(nodes, np.arange(num_states + 1) * stride)
    first_nodes[0] = 0
    source_ranks = ranks[graph.sources[arcs]]
    copies = np.diff(first_nodes)[source_ranks]
    origins = np.repeat(arcs, copies)
    sources = np.repeat(first_nodes[source_ranks] - offsets_of(copies)[:-1], copies) + np.arange(len(origins))
    destinations = np.repeat(np.searchsorted(nodes, keys[arcs]), copies)

    degrees = np.bincount(destinations, minlength=len(nodes))
    tokens = nodes % stride
    tokens[0] = 0
    return tokens, degrees, (destinations - sources).astype(np.int32), origins


@njit(cache=True, nogil=True)
def _rank_states(first_arcs: Indices, destinations: Indices) -> Indices:
    """Number the states in reverse depth-first order, which keeps chains together and so makes most hops short."""
    num_states = len(first_arcs) - 1
    ranks = np.empty(num_states, np.int64)
    stack = np.empty(num_states, np.int64)
    next_arcs = np.empty(num_states, np.int64)
    for state in range(num_states):
        next_arcs[state] = -1
    depth, rank = 0, num_states
    stack[0] = next_arcs[0] = 0
    while depth >= 0:
        state = stack[depth]
        if next_arcs[state] == first_arcs[state + 1]:
            rank -= 1
            ranks[state] = rank
            depth -= 1
            continue
        successor = destinations[next_arcs[state]]
        next_arcs[state] += 1
        if next_arcs[successor] < 0:
            next_arcs[successor] = first_arcs[successor]
            depth += 1
            stack[depth] = successor
    # The start must come first, so the states that it cannot reach move to the end.
    unreached = num_states - rank
    for state in range(num_states):
        if next_arcs[state] < 0:
            ranks[state] = unreached
            unreached += 1
        else:
            ranks[state] -= rank
    return ranks
