"""The kernels that follow a sweep: they check its input, and read gradients and paths from its table."""

import triton
import triton.language as tl

from phonograph.fsa.search.gpu.arcs import Graphs, arc_range, kernel, load_arcs, load_scores, load_tokens, select_graph


@kernel
def flag_nan(
    graphs: Graphs,
    scores: tl.tensor,
    lengths: tl.tensor,
    totals: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    rows: int,
    BLOCK: tl.constexpr,
) -> None:
    """Make a total NaN if its input is unsound, with a program for each frame and for a share of the graph.

    Several programs may store to one total, but all store the same value and none loads it.
    """
    segment, frame = tl.program_id(0).to(tl.int64) // rows, tl.program_id(0).to(tl.int64) % rows
    places, is_sound = tl.arange(0, BLOCK), tl.full([BLOCK], True, tl.int1)
    frame_scores = scores + segment * segment_stride + frame * frame_stride
    for first in range(0, columns * (frame < tl.load(lengths + segment)), BLOCK):
        is_sound &= load_scores(frame_scores, first + places, columns) < float("inf")

    start, size = select_graph(graphs, segment % num_graphs)
    if graphs.blank is None:
        stop = tl.load(graphs.first_arcs + 2 * (start + size))
        for arc in range(tl.load(graphs.first_arcs + 2 * start) + frame * BLOCK, stop, rows * BLOCK):
            is_sound &= tl.load(graphs.weights + arc + places, arc + places < stop, 0.0) < float("inf")
    else:
        for target in range(frame * BLOCK, size // 2 - 1, rows * BLOCK):
            exists = target + places < size // 2 - 1
            targets = tl.load(graphs.tokens + start + target + places, exists, 0)
            is_sound &= ~exists | ((targets >= 0) & (targets < columns) & (targets != graphs.blank))
    tl.store(totals + segment, float("nan"), tl.min(is_sound.to(tl.int32)) == 0)


@triton.jit
def _probability(log_value: tl.tensor, narrow: tl.constexpr) -> tl.tensor:
    """Rounding may leave the log of a posterior above 0, and far above where scores are masked with huge numbers."""
    return tl.exp(tl.minimum(log_value, 0.0).to(narrow))


@kernel
def write_posteriors(
    graphs: Graphs,
    scores: tl.tensor,
    lengths: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    factors: tl.tensor,
    posteriors: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    rows: int,
    width: int,
    BLOCK: tl.constexpr,
) -> None:
    """Sum the nodes' posteriors by token, as `Sums.posteriors` does, with a program for each frame.

    The posteriors have the scores' strides. Each program clears its own frame, and adds to it after a barrier.
    """
    segment, frame = tl.program_id(0).to(tl.int64) // (rows - 2), tl.program_id(0).to(tl.int64) % (rows - 2)
    length, total = tl.load(lengths + segment), tl.load(totals + segment)
    offset, places = segment * segment_stride + frame * frame_stride, tl.arange(0, BLOCK)
    narrow: tl.constexpr = posteriors.dtype.element_ty
    factor = 1.0 if factors is None else tl.where(total == total, tl.load(factors + segment), total).to(narrow)
    for first in range(0, columns, BLOCK):
        tl.store(posteriors + offset + first + places, 0.0 * factor, first + places < columns)
    tl.debug_barrier()
    if (frame < length) & (total > float("-inf")):
        graph = select_graph(graphs, segment % num_graphs)
        forward = table + (2 * segment * rows + frame + 1) * width
        backward = table + ((2 * segment + 1) * rows + length - frame) * width
        for first in range(0, graph[1], BLOCK):
            nodes = first + places
            exists, tokens = nodes < graph[1], load_tokens(graphs, graph, nodes)
            through = tl.load(forward + nodes, exists, float("-inf")) + tl.load(backward + nodes, exists, 0.0)
            # Both directions include this frame's score.
            own = load_scores(scores + offset, tl.where(through > float("-inf"), tokens, -1), columns)
            shares = _probability(through - own - total, narrow)
            tl.atomic_add(posteriors + offset + tokens, shares * factor, shares > 0, sem="relaxed")


@kernel
def count_arcs(
    graphs: Graphs,
    destinations: tl.tensor,
    lengths: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    counts: tl.tensor,
    num_graphs: int,
    num_arcs: int,
    rows: int,
    width: int,
    BLOCK: tl.constexpr,
) -> None:
    """Sum each arc's posterior over the steps, with a program for each block of arcs and each segment."""
    segment = tl.program_id(1).to(tl.int64)
    length, total = tl.load(lengths + segment), tl.load(totals + segment)
    start, size = select_graph(graphs, segment % num_graphs)
    arcs = tl.load(graphs.first_arcs + 2 * start) + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    exists = arcs < tl.load(graphs.first_arcs + 2 * (start + size))
    if total > float("-inf"):
        nodes = tl.load(destinations + arcs, exists, start) - start
        sources, weights = load_arcs(graphs, (start, size), nodes, arcs, exists, 0)
        forward = table + 2 * segment * rows * width + sources
        backward = table + ((2 * segment + 1) * rows + length) * width + nodes
        sums = tl.zeros([BLOCK], tl.float64)
        for _ in range(length + 1):
            sums += _probability(
                tl.load(forward) + weights + tl.load(backward) - total, graphs.weights.dtype.element_ty
            )
            forward += width
            backward -= width
        tl.store(counts + segment // num_graphs * num_arcs + arcs, sums, exists)


@kernel
def trace_back(
    graphs: Graphs,
    lengths: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    path_arcs: tl.tensor,
    path_tokens: tl.tensor,
    num_graphs: int,
    rows: int,
    width: int,
    BLOCK: tl.constexpr,
) -> None:
    """Follow the best arcs back from the final node, with a program for each segment. Of equals, the first wins."""
    segment = tl.program_id(0).to(tl.int64)
    length, graph = tl.load(lengths + segment), select_graph(graphs, segment % num_graphs)
    if tl.load(totals + segment) > float("-inf"):
        node = graph[1] - 1
        for steps_back in range(length + 1):
            step = length - steps_back
            row = table + (segment * rows + step) * width
            best_arc, stop = arc_range(graphs, graph, node, 0)
            best = tl.full([], float("-inf"), tl.float64)
            for first in range(best_arc, stop, BLOCK):
                arcs = first + tl.arange(0, BLOCK)
                sources, weights = load_arcs(graphs, graph, node, arcs, arcs < stop, 0)
                top, place = tl.max(tl.load(row + sources) + weights, 0, return_indices=True)
                best_arc, best = tl.where(top > best, first + place, best_arc), tl.maximum(best, top)
            tl.store(path_arcs + segment * (rows - 2) + step, best_arc, step < length)
            tl.store(path_tokens + segment * (rows - 2) + step, load_tokens(graphs, graph, node), step < length)
            node = load_arcs(graphs, graph, node, best_arc, best_arc < stop, 0)[0]
