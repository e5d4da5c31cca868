"""The Triton kernels, in the log domain.

Path scores are float64, so that a long segment loses nothing. Only their small differences go through `exp` and
`log`, in the type of the weights, which is float32 unless the scores are float64.

The table is segments x directions x rows x nodes. Forwards, row `r` holds the paths from the start over `r` frames.
Backwards, it holds the paths to the final node over the last `r` frames. Either way it includes the node's own frame.

Barriers. Triton does not order a program's accesses to global memory, and the thread that stores an element need not
be the one that loads it. `tl.debug_barrier` synchronises all threads of the program; it becomes PTX's `bar.sync`,
which also orders their earlier memory accesses. Only `sweep` reads what its own launch wrote, and then only its own
program's last row. No row is written twice, so one barrier after each row is enough, and every thread reaches it,
since the loop's bounds are the same for the whole program. All other reads are of earlier launches on the same stream.
"""

from collections.abc import Callable
from typing import Any

import triton
import triton.language as tl

_SIZES = ["segment_stride", "frame_stride", "columns", "num_graphs", "num_nodes", "num_arcs", "rows", "width"]


def _kernel(function: Callable[..., None]) -> Any:
    """Compile once for all sizes; Triton would compile again whenever one is 1 or a multiple of 16."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return triton.jit(function, do_not_specialize=[name for name in names if name in _SIZES])


@triton.jit
def _select_graph(starts: tl.tensor, sizes: tl.tensor, segment: tl.tensor, num_graphs: tl.tensor) -> tuple:
    return tl.load(starts + segment % num_graphs), tl.load(sizes + segment % num_graphs)


@triton.jit
def _arc_range(first_arcs: tl.tensor, nodes: tl.tensor, size: tl.tensor) -> tuple:
    """Return the first arc and the number of arcs of each node."""
    first = tl.load(first_arcs + nodes, nodes < size, 0)
    return first, tl.load(first_arcs + nodes + 1, nodes < size, 0) - first


@triton.jit
def _load_arcs(neighbours: tl.tensor, weights: tl.tensor, arcs: tl.tensor, exists: tl.tensor, size: tl.tensor) -> tuple:
    """Return the node at each arc's other end, and its weight. An arc into padding counts as none."""
    others = tl.load(neighbours + arcs, exists, 0)
    exists &= others < size
    return tl.where(exists, others, 0), tl.load(weights + arcs, exists, float("-inf"))


@triton.jit
def _emit(frame_scores: tl.tensor, tokens: tl.tensor, columns: tl.tensor) -> tl.tensor:
    """Return each token's score, or 0 for a token outside the columns."""
    return tl.load(frame_scores + tokens, (tokens >= 0) & (tokens < columns), 0.0).to(tl.float64)


@_kernel
def sweep(
    scores: tl.tensor,
    lengths: tl.tensor,
    starts: tl.tensor,
    sizes: tl.tensor,
    tokens: tl.tensor,
    first_arcs: tl.tensor,
    neighbours: tl.tensor,
    weights: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    num_nodes: int,
    rows: int,
    width: int,
    BEST: tl.constexpr,
    RESIDENT: tl.constexpr,
    NODES: tl.constexpr,
    ARCS: tl.constexpr,
) -> None:
    """Run the recursion over all frames, with a program for each segment and direction.

    Args:
        BEST: Keep the best path into each node, in place of the sum.
        RESIDENT: The graph fits one tile of `ARCS` x `NODES`, which then stays in registers.
    """
    segment, direction = tl.program_id(0).to(tl.int64), tl.program_id(1)
    start, size = _select_graph(starts, sizes, segment, num_graphs)
    length = tl.load(lengths + segment)
    first_arcs += direction * (num_nodes + 1) + start
    table += (segment * tl.num_programs(1) + direction) * rows * width
    tile_nodes, tile_arcs = tl.arange(0, NODES), tl.arange(0, ARCS)[:, None]
    narrow = weights.dtype.element_ty

    for block in range(0, size, NODES):
        nodes = block + tile_nodes
        tl.store(table + nodes, tl.where(nodes == direction * (size - 1), 0.0, float("-inf")), nodes < size)
    if RESIDENT:
        first, degrees = _arc_range(first_arcs, tile_nodes, size)
        others, arc_weights = _load_arcs(
            neighbours, weights, first[None, :] + tile_arcs, tile_arcs < degrees[None, :], size
        )
    tl.debug_barrier()

    # The step after the last frame takes the final arcs, and reads no score.
    for step in range(length + 1):
        frame = tl.where(direction == 0, step, length - 1 - step)
        readable = tl.where(step < length, columns, 0)
        frame_scores = scores + segment * segment_stride + frame * frame_stride
        for block in range(0, size, NODES):
            nodes = block + tile_nodes
            emitted = _emit(frame_scores, tl.load(tokens + start + nodes, nodes < size, -1), readable)
            top, mass = tl.full([NODES], float("-inf"), tl.float64), tl.zeros([NODES], narrow)
            if RESIDENT:
                top, mass = _absorb(top, mass, tl.load(table + others) + arc_weights, BEST)
            else:
                first, degrees = _arc_range(first_arcs, nodes, size)
                for offset in range(0, tl.max(degrees), ARCS):
                    arcs = offset + tile_arcs
                    others, arc_weights = _load_arcs(
                        neighbours, weights, first[None, :] + arcs, arcs < degrees[None, :], size
                    )
                    top, mass = _absorb(top, mass, tl.load(table + others) + arc_weights, BEST)
            if not BEST:
                top += tl.log(tl.maximum(mass, 1.0))
            tl.store(table + width + nodes, top + emitted, nodes < size)
        table += width
        tl.debug_barrier()
    tl.store(totals + segment, tl.load(table + size - 1), direction == 0)


@triton.jit
def _absorb(top: tl.tensor, mass: tl.tensor, arriving: tl.tensor, BEST: tl.constexpr) -> tuple:
    """Add a tile of arriving scores to each node's running sum, which is `mass * exp(top)`."""
    new_top = tl.maximum(top, tl.max(arriving, 0))
    if not BEST:
        shift = tl.where(new_top == float("-inf"), 0.0, new_top)
        added = tl.sum(tl.exp((arriving - shift[None, :]).to(mass.dtype)), 0)
        mass = mass * tl.exp((top - shift).to(mass.dtype)) + added
    return new_top, mass


@triton.jit
def _holds_nan(values: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> tl.tensor:
    """Tell whether any value is NaN or +inf."""
    is_sound = tl.full([BLOCK], 1, tl.int32)
    for block in range(0, count, BLOCK):
        places = block + tl.arange(0, BLOCK)
        is_sound &= (tl.load(values + places, places < count, 0.0) < float("inf")).to(tl.int32)
    return tl.min(is_sound) == 0


@_kernel
def flag_nan(
    scores: tl.tensor,
    lengths: tl.tensor,
    starts: tl.tensor,
    sizes: tl.tensor,
    first_arcs: tl.tensor,
    weights: tl.tensor,
    totals: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    rows: int,
    BLOCK: tl.constexpr,
) -> None:
    """Make a total NaN if its input is unsound, with a program for each frame and one for the graph.

    Several programs may store to one total, but all store the same value and none loads it.
    """
    segment, frame = tl.program_id(0).to(tl.int64) // rows, tl.program_id(0).to(tl.int64) % rows
    if frame < tl.load(lengths + segment):
        is_broken = _holds_nan(scores + segment * segment_stride + frame * frame_stride, columns, BLOCK)
        tl.store(totals + segment, float("nan"), is_broken)
    if frame == rows - 1:
        start, size = _select_graph(starts, sizes, segment, num_graphs)
        first = tl.load(first_arcs + start)
        is_broken = _holds_nan(weights + first, tl.load(first_arcs + start + size) - first, BLOCK)
        tl.store(totals + segment, float("nan"), is_broken)


@triton.jit
def _probability(log_value: tl.tensor, narrow: tl.constexpr) -> tl.tensor:
    """Rounding may leave the log of a posterior above 0, and far above where scores are masked with huge numbers."""
    return tl.exp(tl.minimum(log_value, 0.0).to(narrow))


@_kernel
def add_posteriors(
    scores: tl.tensor,
    lengths: tl.tensor,
    starts: tl.tensor,
    sizes: tl.tensor,
    tokens: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    posteriors: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    rows: int,
    width: int,
    BLOCK: tl.constexpr,
) -> None:
    """Add each node's posterior to its token's, with a program for each frame. They have the scores' strides."""
    segment, frame = tl.program_id(0).to(tl.int64) // rows, tl.program_id(0).to(tl.int64) % rows
    length, total = tl.load(lengths + segment), tl.load(totals + segment)
    if (frame < length) & (total > float("-inf")):
        start, size = _select_graph(starts, sizes, segment, num_graphs)
        forward = table + (2 * segment * rows + frame + 1) * width
        backward = table + ((2 * segment + 1) * rows + length - frame) * width
        offset = segment * segment_stride + frame * frame_stride
        for block in range(0, size, BLOCK):
            nodes = block + tl.arange(0, BLOCK)
            through = tl.load(forward + nodes, nodes < size, float("-inf")) + tl.load(
                backward + nodes, nodes < size, 0.0
            )
            is_passed = through > float("-inf")
            node_tokens = tl.load(tokens + start + nodes, is_passed, -1)
            # Both directions include this frame's score.
            log_posteriors = through - _emit(scores + offset, node_tokens, columns) - total
            shares = _probability(log_posteriors, posteriors.dtype.element_ty)
            tl.atomic_add(posteriors + offset + node_tokens, shares, shares > 0, sem="relaxed")


@_kernel
def count_arcs(
    lengths: tl.tensor,
    starts: tl.tensor,
    sizes: tl.tensor,
    first_arcs: tl.tensor,
    neighbours: tl.tensor,
    destinations: tl.tensor,
    weights: tl.tensor,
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
    start, size = _select_graph(starts, sizes, segment, num_graphs)
    arcs = tl.load(first_arcs + start) + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    exists = arcs < tl.load(first_arcs + start + size)
    if total > float("-inf"):
        sources, arc_weights = _load_arcs(neighbours, weights, arcs, exists, size)
        forward = table + 2 * segment * rows * width + sources
        backward = table + ((2 * segment + 1) * rows + length) * width + tl.load(destinations + arcs, exists, 0)
        sums = tl.zeros([BLOCK], tl.float64)
        for _ in range(length + 1):
            sums += _probability(tl.load(forward) + arc_weights + tl.load(backward) - total, weights.dtype.element_ty)
            forward += width
            backward -= width
        tl.store(counts + segment // num_graphs * num_arcs + arcs, sums, exists)


@_kernel
def trace_back(
    lengths: tl.tensor,
    starts: tl.tensor,
    sizes: tl.tensor,
    first_arcs: tl.tensor,
    neighbours: tl.tensor,
    weights: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    path_arcs: tl.tensor,
    path_nodes: tl.tensor,
    num_graphs: int,
    rows: int,
    width: int,
    BLOCK: tl.constexpr,
) -> None:
    """Follow the best arcs back from the final node, with a program for each segment. Of equals, the first wins."""
    segment = tl.program_id(0).to(tl.int64)
    length = tl.load(lengths + segment)
    start, size = _select_graph(starts, sizes, segment, num_graphs)
    if tl.load(totals + segment) > float("-inf"):
        node = size - 1
        for steps_back in range(length + 1):
            step = length - steps_back
            row = table + (segment * rows + step) * width
            best_arc, stop = tl.load(first_arcs + start + node), tl.load(first_arcs + start + node + 1)
            best = tl.full([], float("-inf"), tl.float64)
            for block in range(best_arc, stop, BLOCK):
                arcs = block + tl.arange(0, BLOCK)
                sources, arc_weights = _load_arcs(neighbours, weights, arcs, arcs < stop, size)
                top, place = tl.max(tl.load(row + sources) + arc_weights, 0, return_indices=True)
                best_arc, best = tl.where(top > best, block + place, best_arc), tl.maximum(best, top)
            tl.store(path_arcs + segment * (rows - 1) + step, best_arc)
            tl.store(path_nodes + segment * (rows - 1) + step, start + node)
            node = tl.load(neighbours + best_arc).to(tl.int64)
