"""Graphs as the kernels read them: each node reads one token, and arcs are grouped by the node that they enter."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.arc_values import concatenate, is_tensor
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import kernel
from phonograph.fsa.ragged import Doubles, Ints, offsets_of, sorted_offsets
from phonograph.fsa.search.arrays import Array, Indices, beside
from phonograph.runtime.jit import compiler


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
        posteriors: If they were asked for, returns the gradient of each total by its scores, in their shape. Given
            a factor for each segment, it scales them by that, and makes those of a NaN total NaN, so that no optimiser
            overlooks it. That may use their memory up, so it must be the last call.
        counts: The gradient by the weights, or None. It has a column for each arc, and a row for each time that the
            batch uses the trellis: one if each segment has its own graph, and one per segment if they share a graph.
    """

    totals: Array
    posteriors: Callable[..., Array]
    counts: Array


class Paths(NamedTuple):
    """The best paths through a trellis.

    Attributes:
        totals: For each segment, its path's score: -inf if no path fits, NaN if it holds NaN or +inf.
        arcs: Segments x frames: the arc of each frame, or -1 past the end of the path.
        tokens: The token that each of those arcs reads, or -1.
    """

    totals: Array
    arcs: Array
    tokens: Array


class Graph(NamedTuple):
    """One graph of a trellis, with nodes numbered from its start. Arcs keep their numbers."""

    tokens: Indices
    first_arcs: Indices
    hops: NDArray[np.int32]
    weights: Doubles


@compiler(inline="always")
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
    tokens, degrees, hops, origins = zip(*map(_lay_out_one, graphs), strict=True)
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


def _lay_out_one(graph: Fsa) -> tuple[Indices, Indices, Ints, Indices]:
    """Return the token and the number of entering arcs of each node, and the hop and origin of each arc."""
    graph.check()
    labels = np.maximum(graph.labels, 0)
    by_label = labels.astype(np.min_scalar_type(labels.max(initial=0))).argsort(kind="stable")  # By radix, if short.
    ranks = _rank_states(sorted_offsets(graph.sources, max(graph.num_states, 1)), graph.destinations.astype(np.int64))
    destinations = np.where(graph.labels < 0, len(ranks), ranks[graph.destinations])
    return _split_states(len(ranks), ranks[graph.sources], destinations, labels, by_label)


@kernel
def _split_states(
    num_states: int, sources: Indices, destinations: Indices, labels: Ints, by_label: Indices
) -> tuple[Indices, Indices, Ints, Indices]:
    """Give each state a node for each label that enters it. Final arcs enter one more state, past the last."""
    arcs = _sort_by(destinations, num_states + 1, by_label)
    tokens, node_of = np.zeros(len(arcs) + 2, np.int64), np.zeros(len(arcs), np.int64)
    first_nodes, node, before = np.zeros(num_states + 2, np.int64), 0, -1
    first_nodes[1] = 1  # The start.
    for arc in arcs:
        if before < 0 or destinations[arc] != destinations[before] or labels[arc] != labels[before]:
            node += 1
            tokens[node] = labels[arc]
            first_nodes[destinations[arc] + 1] += 1
        node_of[arc], before = node, arc
    _accumulate(first_nodes)

    # Each arc leaves from every node of its source state.
    num_nodes, copy = first_nodes[num_states] + 1, 0
    degrees, num_copies = np.zeros(num_nodes, np.int64), 0
    for source in sources:
        num_copies += first_nodes[source + 1] - first_nodes[source]
    hops, origins = np.zeros(num_copies, np.int32), np.zeros(num_copies, np.int64)
    for arc in arcs:
        for source in range(first_nodes[sources[arc]], first_nodes[sources[arc] + 1]):
            hops[copy], origins[copy] = node_of[arc] - source, arc
            degrees[node_of[arc]] += 1
            copy += 1
    return tokens[:num_nodes], degrees, hops, origins


@kernel
def _sort_by(keys: Indices, num_keys: int, items: Indices) -> Indices:
    """Sort the items by counting their keys, which keeps the order of equals."""
    places, ordered = np.zeros(num_keys + 1, np.int64), np.zeros(len(items), np.int64)
    for key in keys:
        places[key + 1] += 1
    _accumulate(places)
    for item in items:
        ordered[places[keys[item]]] = item
        places[keys[item]] += 1
    return ordered


@kernel
def _accumulate(counts: Indices) -> None:
    for index in range(1, len(counts)):
        counts[index] += counts[index - 1]


@kernel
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
