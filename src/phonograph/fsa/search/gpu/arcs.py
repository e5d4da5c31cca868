"""How the kernels read a graph: from its stored arcs, or for CTC straight from the targets.

Nodes are numbered from their graph's start. Direction 0 reads the arcs that enter a node, and 1 those that leave it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import triton
import triton.language as tl
from torch import Tensor

_SIZES = ["segment_stride", "frame_stride", "columns", "num_segments", "num_graphs", "num_arcs", "rows", "width"]


class Graphs(NamedTuple):
    """A trellis or CTC's chains, as the kernels take them.

    Attributes:
        starts, sizes: For each graph, where its tokens begin and how many nodes it has.
        tokens: That of each node; of chains, only the targets.
        first_arcs: Nodes + 1 x directions. The trellis's own arcs come first, then the same by the node they leave.
        hops, weights: For each of those arcs. A hop is the node less the one at the arc's other end.
        blank: Given for chains alone, whose arcs follow from their targets.
    """

    starts: Tensor
    sizes: Tensor
    tokens: Tensor
    first_arcs: Any = None
    hops: Any = None
    weights: Any = None
    blank: int | None = None


def kernel(function: Callable[..., None]) -> Any:
    """Compile once for all sizes; Triton would compile again whenever one is 1 or a multiple of 16."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return triton.jit(function, do_not_specialize=[name for name in names if name in _SIZES])


@triton.jit
def select_graph(graphs: Graphs, number: tl.tensor) -> tuple:
    """Return a graph's start and size, which the functions below take as `graph`."""
    return tl.load(graphs.starts + number), tl.load(graphs.sizes + number).to(tl.int32)


@triton.jit
def load_tokens(graphs: Graphs, graph: tl.tuple, nodes: tl.tensor) -> tl.tensor:
    start, size = graph
    if graphs.blank is None:
        tokens = tl.load(graphs.tokens + start + nodes, nodes < size, 0)
    else:
        is_target = (nodes % 2 == 0) & (nodes > 0) & (nodes < size - 1)
        tokens = tl.load(graphs.tokens + start + nodes // 2 - 1, is_target, graphs.blank)
    return tokens


@triton.jit
def load_scores(frame_scores: tl.tensor, tokens: tl.tensor, columns: tl.tensor) -> tl.tensor:
    """Return each token's score, or 0 for a token outside the columns."""
    return tl.load(frame_scores + tokens, (tokens >= 0) & (tokens < columns), 0.0)


@triton.jit
def arc_range(graphs: Graphs, graph: tl.tuple, nodes: tl.tensor, direction: tl.tensor) -> tuple:
    """Return where each node's arcs begin and stop."""
    start, size = graph
    if graphs.blank is None:
        places = graphs.first_arcs + 2 * (start + nodes) + direction
        first, stop = tl.load(places, nodes < size, 0), tl.load(places + 2, nodes < size, 0)
    else:
        first, stop = nodes * 0, tl.where(nodes < size, 3, 0)
    return first, stop


@triton.jit
def load_arcs(
    graphs: Graphs, graph: tl.tuple, nodes: tl.tensor, arcs: tl.tensor, exists: tl.tensor, direction: tl.tensor
) -> tuple:
    """Return the node at each arc's other end, and its weight. What is no arc leads to node 0 and weighs -inf."""
    if graphs.blank is None:
        others = nodes - tl.load(graphs.hops + arcs, exists, 0)
        weights = tl.load(graphs.weights + arcs, exists, float("-inf")).to(tl.float64)
    else:
        hops = 2 - arcs
        sources = nodes - hops * (1 - direction)
        destinations, final = sources + hops, graph[1] - 1
        exists &= (sources >= 0) & (sources < final) & (destinations > 0) & (destinations <= final)
        differ = load_tokens(graphs, graph, sources) != load_tokens(graphs, graph, destinations)
        exists &= (hops < 2) | (sources == 0) | differ
        others = sources + hops * direction
        weights = tl.where(exists, 0.0, float("-inf")).to(tl.float64)
    return tl.where(exists, others, 0), weights
