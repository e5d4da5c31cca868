"""The recursion over all frames, for any graph, in the log domain.

Path scores are float64, so that a long segment loses nothing. Only their small differences go through `exp` and
`log`, in the type of the frames' scores.

The table is segments x directions x rows x nodes. Forwards, row `r` holds the paths from the start over `r` frames.
Backwards, it holds the paths to the final node over the last `r` frames. Either way it includes the node's own frame.
The step after the last frame takes the final arcs, and reads no score.

Triton does not order a program's accesses to global memory, and the thread that stores an element need not be the one
that loads it. `tl.debug_barrier` becomes PTX's `bar.sync`, which does order them. A program reads only its own last
row, and writes no row twice, so one barrier after each row is enough.

A frame's time goes in waiting, so a thread should need no other. Hence a block of nodes is a flat vector, with `LANES`
places for each node, and each place takes `SLOTS` arcs at a time, in unrolled loops over tuples.
"""

import triton
import triton.language as tl

from phonograph.fsa.search.gpu.arcs import Graphs, arc_range, kernel, load_arcs, load_scores, load_tokens, select_graph


@kernel
def sweep(
    graphs: Graphs,
    scores: tl.tensor,
    lengths: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_graphs: int,
    rows: int,
    width: int,
    BEST: tl.constexpr,
    RESIDENT: tl.constexpr,
    NODES: tl.constexpr,
    LANES: tl.constexpr,
    SLOTS: tl.constexpr,
) -> None:
    """Fill the table, with a program for each segment and direction.

    Args:
        BEST: Keep the best path into each node, in place of the sum.
        RESIDENT: The graph fits one block of `NODES`, whose first arcs then stay in registers.
    """
    segment, direction = tl.program_id(0).to(tl.int64), tl.program_id(1)
    graph = select_graph(graphs, segment % num_graphs)
    size, length = graph[1], tl.load(lengths + segment).to(tl.int32)
    row, places = table + (segment * tl.num_programs(1) + direction) * rows * width, tl.arange(0, NODES)
    frame_scores = scores + segment * segment_stride + direction * (length - 1).to(tl.int64) * frame_stride
    onwards = (1 - 2 * direction) * frame_stride
    narrow: tl.constexpr = scores.dtype.element_ty

    for first in range(0, size, NODES):
        nodes = first + places
        tl.store(row + nodes, tl.where(nodes == direction * (size - 1), 0.0, float("-inf")), nodes < size)
    if RESIDENT:
        block = _open_block(graphs, graph, 0, direction, NODES, LANES, SLOTS)
        tokens = load_tokens(graphs, graph, places)
        upcoming = load_scores(frame_scores, tokens, columns * (length > 0))
    tl.debug_barrier()

    for step in range(length + 1):
        if RESIDENT:
            # Scores come from far memory, so they are asked for a frame ahead.
            emitted, upcoming = upcoming, load_scores(frame_scores + onwards, tokens, columns * (step + 1 < length))
            arrived = _arrive(graphs, graph, block, row, direction, narrow, BEST, NODES, LANES, SLOTS)
            tl.store(row + width + places, arrived + emitted, places < size)
        else:
            for first in range(0, size, NODES):
                nodes = first + places
                emitted = load_scores(frame_scores, load_tokens(graphs, graph, nodes), columns * (step < length))
                block = _open_block(graphs, graph, first, direction, NODES, LANES, SLOTS)
                arrived = _arrive(graphs, graph, block, row, direction, narrow, BEST, NODES, LANES, SLOTS)
                tl.store(row + width + nodes, arrived + emitted, nodes < size)
        row += width
        frame_scores += onwards
        tl.debug_barrier()
    tl.store(totals + segment, tl.load(row + size - 1), direction == 0)


@triton.jit
def _open_block(
    graphs: Graphs,
    graph: tl.tuple,
    first_node: tl.tensor,
    direction: tl.tensor,
    NODES: tl.constexpr,
    LANES: tl.constexpr,
    SLOTS: tl.constexpr,
) -> tuple:
    """Return each place's node, first arc and number of arcs from there on; the most of those; and the first tile."""
    places = tl.arange(0, NODES * LANES)
    nodes = first_node + places // LANES
    first, stop = arc_range(graphs, graph, nodes, direction)
    arcs = first + places % LANES
    left = (stop - arcs).to(tl.int32)
    return nodes, arcs, left, tl.max(left), load_tile(graphs, graph, nodes, arcs, left, direction, LANES, SLOTS)


@triton.jit
def load_tile(
    graphs: Graphs,
    graph: tl.tuple,
    nodes: tl.tensor,
    arcs: tl.tensor,
    left: tl.tensor,
    direction: tl.tensor,
    LANES: tl.constexpr,
    SLOTS: tl.constexpr,
) -> tuple:
    """Return the other node and the weight of the next `SLOTS` arcs of each place."""
    tile: tl.tuple = ()
    for slot in tl.static_range(SLOTS):
        tile += (load_arcs(graphs, graph, nodes, arcs + slot * LANES, slot * LANES < left, direction),)
    return tile


@triton.jit
def _arrive(
    graphs: Graphs,
    graph: tl.tuple,
    block: tl.tuple,
    row: tl.tensor,
    direction: tl.tensor,
    narrow: tl.constexpr,
    BEST: tl.constexpr,
    NODES: tl.constexpr,
    LANES: tl.constexpr,
    SLOTS: tl.constexpr,
) -> tl.tensor:
    """Return for each node of a block the log of the sum, or the best, of what its arcs bring from `row`."""
    nodes, arcs, left, most, tile = block
    top, mass = tl.full([NODES * LANES], float("-inf"), tl.float64), tl.zeros([NODES * LANES], narrow)
    top, mass = absorb(top, mass, row, tile, SLOTS)
    if graphs.blank is None:
        for done in range(SLOTS * LANES, most, SLOTS * LANES):
            more = load_tile(graphs, graph, nodes, arcs + done, left - done, direction, LANES, SLOTS)
            top, mass = absorb(top, mass, row, more, SLOTS)
    if LANES > 1:
        tops = tl.reshape(top, [NODES, LANES])
        top = tl.max(tops, 1)
        mass = tl.sum(tl.reshape(mass, [NODES, LANES]) * ratio(tops, top[:, None], narrow), 1)
    return top if BEST else top + tl.log(tl.maximum(mass, 1.0))


@triton.jit
def absorb(top: tl.tensor, mass: tl.tensor, row: tl.tensor, tile: tl.tuple, SLOTS: tl.constexpr) -> tuple:
    """Add a tile of arcs to each place's running sum, which is `mass * exp(top)`."""
    arriving: tl.tuple = ()
    new_top = top
    for slot in tl.static_range(SLOTS):
        arriving += (tl.load(row + tile[slot][0]) + tile[slot][1],)
        new_top = tl.where(arriving[slot] > new_top, arriving[slot], new_top)
    mass *= ratio(top, new_top, mass.dtype)
    for slot in tl.static_range(SLOTS):
        mass += ratio(arriving[slot], new_top, mass.dtype)
    return new_top, mass


@triton.jit
def ratio(log_value: tl.tensor, top: tl.tensor, narrow: tl.constexpr) -> tl.tensor:
    """Return `exp(log_value - top)`, which is 0 where both are -inf."""
    return tl.exp((log_value - tl.where(top == float("-inf"), 0.0, top)).to(narrow))
