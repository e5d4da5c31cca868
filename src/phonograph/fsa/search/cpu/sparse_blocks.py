"""Sparse matrices, and their products with a vector of lanes.

In a denominator most nodes are entered from the same sources. So long rows are taken in blocks of six, where one load
of a column's value serves them all. Six sums of eight lanes are as many as the registers of AVX2 hold.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from phonograph.fsa.ragged import Doubles, Ints, offsets_of
from phonograph.fsa.search.arrays import Indices
from phonograph.fsa.search.cpu.extended_float import kernel
from phonograph.fsa.search.cpu.simd import load, splat, store

_BLOCK_ROWS = 6
_MIN_BLOCKED_ENTRIES = 8


class Rows(NamedTuple):
    """A sparse matrix by rows: row `i` has the entries from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Indices
    columns: Ints
    weights: Doubles


class Blocks(NamedTuple):
    """Rows in blocks. A block has an entry for each column of any of its rows.

    Attributes:
        rows: Blocks x 6. The last row is repeated to fill up the last block.
        offsets: For each block, and one past the last, where its entries begin.
        weights: Entries x 6: the weight of the entry's column in each of the block's rows.
    """

    rows: Indices
    offsets: Indices
    columns: Ints
    weights: Doubles


class Matrix(NamedTuple):
    """A sparse matrix that is ready to multiply: its short rows as they are, and the others in blocks."""

    entries: Rows
    short_rows: Indices
    blocks: Blocks


def group_in_blocks(entries: Rows, num_columns: int) -> Matrix:
    """Group long rows that have equally many entries, since those tend to share their columns."""
    lengths = np.diff(entries.offsets)
    is_long = lengths >= _MIN_BLOCKED_ENTRIES
    short_rows, long_rows = np.flatnonzero(~is_long), np.flatnonzero(is_long)
    long_rows = long_rows[np.argsort(lengths[long_rows], kind="stable")]
    rows = np.append(long_rows, long_rows[-1:].repeat(-len(long_rows) % _BLOCK_ROWS)).reshape(-1, _BLOCK_ROWS)
    offsets, columns = np.zeros(len(rows) + 1, np.int64), np.empty(lengths[long_rows].sum(), np.int32)
    _list_columns(entries, rows, offsets, columns, np.full(num_columns, -1))
    blocks = Blocks(rows, offsets, columns[: offsets[-1]].copy(), np.zeros((offsets[-1], _BLOCK_ROWS)))
    _fill_weights(entries, blocks, np.empty(num_columns, np.int64))
    return Matrix(entries, short_rows, blocks)


def transpose(entries: Rows, num_columns: int) -> Rows:
    """Return the matrix by columns."""
    offsets = offsets_of(np.bincount(entries.columns, minlength=num_columns))
    transposed = Rows(offsets, np.empty_like(entries.columns), np.empty_like(entries.weights))
    _scatter(entries, offsets.copy(), transposed)
    return transposed


@kernel
def _scatter(entries: Rows, places: Indices, transposed: Rows) -> None:
    for row in range(len(entries.offsets) - 1):
        for entry in range(entries.offsets[row], entries.offsets[row + 1]):
            place = places[entries.columns[entry]]
            transposed.columns[place], transposed.weights[place] = row, entries.weights[entry]
            places[entries.columns[entry]] += 1


@kernel
def _list_columns(entries: Rows, rows: Indices, offsets: Indices, columns: Ints, latest_blocks: Indices) -> None:
    count = 0
    for block in range(len(rows)):
        for row in rows[block]:
            for column in entries.columns[entries.offsets[row] : entries.offsets[row + 1]]:
                if latest_blocks[column] != block:
                    latest_blocks[column], columns[count] = block, column
                    count += 1
        offsets[block + 1] = count


@kernel
def _fill_weights(entries: Rows, blocks: Blocks, places: Indices) -> None:
    for block in range(len(blocks.rows)):
        for place in range(blocks.offsets[block], blocks.offsets[block + 1]):
            places[blocks.columns[place]] = place
        for member, row in enumerate(blocks.rows[block]):
            for entry in range(entries.offsets[row], entries.offsets[row + 1]):
                blocks.weights[places[entries.columns[entry]], member] += entries.weights[entry]


@kernel
def multiply(matrix: Matrix, values: Doubles, sums: Doubles) -> None:
    """Set each row's sum to the weighted values of its columns."""
    entries = matrix.entries
    for row in matrix.short_rows:
        total = splat(0.0)
        for entry in range(uint64(entries.offsets[row]), uint64(entries.offsets[row + 1])):
            total = total + splat(entries.weights[entry]) * load(values, entries.columns[entry])
        store(sums, row, total)

    rows, offsets, columns, weights = matrix.blocks
    for block in range(len(rows)):
        first = second = third = fourth = fifth = sixth = splat(0.0)
        for entry in range(uint64(offsets[block]), uint64(offsets[block + 1])):
            value = load(values, columns[entry])
            first = first + splat(weights[entry, 0]) * value
            second = second + splat(weights[entry, 1]) * value
            third = third + splat(weights[entry, 2]) * value
            fourth = fourth + splat(weights[entry, 3]) * value
            fifth = fifth + splat(weights[entry, 4]) * value
            sixth = sixth + splat(weights[entry, 5]) * value
        store(sums, rows[block, 0], first)
        store(sums, rows[block, 1], second)
        store(sums, rows[block, 2], third)
        store(sums, rows[block, 3], fourth)
        store(sums, rows[block, 4], fifth)
        store(sums, rows[block, 5], sixth)
