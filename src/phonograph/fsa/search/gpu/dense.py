"""The sums of `sweep` for a large, dense graph that a batch shares: each frame is a product of matrices.

The product is in float64 probabilities, scaled by the row's best. A node whose sum comes near underflow takes its arcs
one by one, in the log domain, so the result is exact.

Several programs share a group of segments, each taking some blocks of nodes, and meet after each row. The launch is
cooperative, so all of them run at once. The meeting is CUDA's grid barrier: the program's own barrier, a release by one
thread, which then waits with acquiring loads, and the program's barrier again. They pass a row on in one of two
buffers, by turns, so none is overwritten before all have left it and met again.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from phonograph.fsa.search.gpu.arcs import Graphs, arc_range, kernel, load_scores, load_tokens, select_graph
from phonograph.fsa.search.gpu.sweep import absorb, load_tile, ratio

SEGMENTS = tl.constexpr(16)
BLOCK = tl.constexpr(64)
MOST_BLOCKS = tl.constexpr(128)
FAINT = tl.constexpr(1e-280)
"""Underflow takes under 1e-307 from each term, which is nothing to a sum of this size."""


class Matrices(NamedTuple):
    """A graph's weights as probabilities.

    Attributes:
        probabilities: Directions x nodes x nodes, from a row's node to a column's, padded to a multiple of `BLOCK`.
        peak: The log weight that stands as 1.
    """

    probabilities: Tensor
    peak: Tensor


@kernel
def sweep_dense(
    graphs: Graphs,
    matrices: Matrices,
    scores: tl.tensor,
    lengths: tl.tensor,
    table: tl.tensor,
    totals: tl.tensor,
    shares: tl.tensor,
    tops: tl.tensor,
    arrivals: tl.tensor,
    segment_stride: int,
    frame_stride: int,
    columns: int,
    num_segments: int,
    rows: int,
    width: int,
) -> None:
    """Fill the table. The grid is groups of segments x directions x the programs that share the nodes.

    Args:
        shares: Groups x directions x `SEGMENTS` x 2 buffers x padded nodes: each probability over its block's best.
        tops: The same, but x `MOST_BLOCKS`: the log of that best.
        arrivals: A zero for each group and direction.
    """
    direction, directions, sharers = tl.program_id(1), tl.num_programs(1), tl.num_programs(2)
    team, members = tl.program_id(0).to(tl.int64) * directions + direction, tl.arange(0, SEGMENTS)[:, None]
    # The last group is filled up with copies of the last segment, and a short segment runs on past its end.
    segments = tl.minimum(tl.program_id(0) * SEGMENTS + members, num_segments - 1).to(tl.int64)
    graph, length = select_graph(graphs, 0), tl.load(lengths + segments).to(tl.int32)
    size, places = graph[1], tl.arange(0, BLOCK)[None, :]
    row, padded = table + (segments * directions + direction) * rows * width, tl.cdiv(size, BLOCK) * BLOCK
    shares += (team * SEGMENTS + members) * 2 * padded
    tops += (team * SEGMENTS + members) * 2 * MOST_BLOCKS
    matrix = matrices.probabilities + (direction * padded + tl.arange(0, BLOCK)[:, None]) * padded

    for first in range(tl.program_id(2) * BLOCK, size, sharers * BLOCK):
        started = tl.where(first + places == direction * (size - 1), 0.0, float("-inf"))
        _publish(tl.zeros([SEGMENTS, BLOCK], tl.float64) + started, first, size, row, shares, tops)
    for step in range(tl.max(length) + 1):
        frame = tl.where(direction == 0, step, length - 1 - step).to(tl.int64)
        frame_scores, now, then = scores + segments * segment_stride + frame * frame_stride, step % 2, 1 - step % 2
        _meet(arrivals + team, (step + 1) * sharers)
        for first in range(tl.program_id(2) * BLOCK, size, sharers * BLOCK):
            nodes = first + places
            emitted = load_scores(frame_scores, load_tokens(graphs, graph, nodes), columns * (step < length))
            top, mass = _multiply(shares + now * padded, tops + now * MOST_BLOCKS, matrix + nodes, padded)
            is_faint = mass < FAINT
            arrived = top + tl.load(matrices.peak) + tl.log(tl.where(is_faint, 1.0, mass))
            exact = _sum_arcs(graphs, graph, nodes, is_faint, row, direction, scores.dtype.element_ty)
            arrived = tl.where(is_faint, exact, arrived) + emitted
            _publish(arrived, first, size, row + width, shares + then * padded, tops + then * MOST_BLOCKS)
            is_total = (nodes == tl.where(direction == 0, size - 1, -1)) & (step == length)
            tl.store(totals + segments + 0 * nodes, arrived, is_total)
        row += width


@triton.jit
def _publish(
    values: tl.tensor, first: tl.tensor, size: tl.tensor, row: tl.tensor, shares: tl.tensor, tops: tl.tensor
) -> None:
    """Store a block's scores in the table, and as probabilities for the next product."""
    nodes = first + tl.arange(0, BLOCK)[None, :]
    top = tl.max(values, 1, keep_dims=True)
    tl.store(row + nodes, values, nodes < size)
    tl.store(shares + nodes, ratio(values, top, tl.float64))
    tl.store(tops + first // BLOCK, top)


@triton.jit
def _meet(arrivals: tl.tensor, expected: tl.tensor) -> None:
    """Wait until this many programs have arrived, and see all that they stored before."""
    tl.debug_barrier()
    tl.atomic_add(arrivals, 1, sem="release")
    while tl.atomic_add(arrivals, 0, sem="acquire") < expected:
        pass
    tl.debug_barrier()


@triton.jit
def _multiply(shares: tl.tensor, tops: tl.tensor, matrix: tl.tensor, padded: tl.tensor) -> tuple:
    """Return a row times some columns of the matrix, as `mass * exp(top)`."""
    blocks = tl.arange(0, MOST_BLOCKS)[None, :]
    top = tl.max(tl.load(tops + blocks, blocks * BLOCK < padded, float("-inf")), 1, keep_dims=True)
    mass = tl.zeros([SEGMENTS, BLOCK], tl.float64)
    for first in tl.range(0, padded, BLOCK, num_stages=3):
        scales = ratio(tl.load(tops + first // BLOCK), top, tl.float64)
        before = tl.load(shares + first + tl.arange(0, BLOCK)[None, :])
        mass += scales * tl.dot(before, tl.load(matrix + first * padded), out_dtype=tl.float64)
    return top, mass


@triton.jit
def _sum_arcs(
    graphs: Graphs,
    graph: tl.tuple,
    nodes: tl.tensor,
    wanted: tl.tensor,
    row: tl.tensor,
    direction: tl.tensor,
    narrow: tl.constexpr,
) -> tl.tensor:
    """Return the log of what its arcs bring to each wanted node."""
    first, stop = arc_range(graphs, graph, nodes, direction)
    top, mass = tl.full([SEGMENTS, BLOCK], float("-inf"), tl.float64), tl.zeros([SEGMENTS, BLOCK], narrow)
    for done in range(0, tl.max(tl.where(wanted, stop - first, 0)), 2):
        tile = load_tile(graphs, graph, nodes, first + done, stop - first - done, direction, 1, 2)
        top, mass = absorb(top, mass, row, tile, 2)
    return top + tl.log(tl.maximum(mass, 1.0))
