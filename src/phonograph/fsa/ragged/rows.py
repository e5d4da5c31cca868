"""A list of integers for each arc, in two flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]

_BLOCK = 1 << 14


def offsets_of(lengths: ArrayLike) -> Offsets:
    """Return where each row starts when rows of these lengths lie end to end, and then where the last one ends."""
    offsets = np.concatenate([[0], lengths], dtype=np.int64, casting="unsafe")
    return np.cumsum(offsets, out=offsets)


def gather(values: NDArray, positions: NDArray[np.integer]) -> NDArray:
    """Return `values[positions]`. `take` is several times as fast, but copies the positions, so it gets blocks."""
    values = np.ascontiguousarray(values)
    if len(positions) <= _BLOCK:
        return values.take(positions)
    gathered = np.empty(len(positions), values.dtype)
    for start in range(0, len(positions), _BLOCK):
        values.take(positions[start : start + _BLOCK], out=gathered[start : start + _BLOCK], mode="wrap")
    return gathered


def sorted_offsets(rows: Ints, num_rows: int) -> Offsets:
    """Return where each row starts among items that are sorted by row, and then where the last one ends."""
    return np.searchsorted(rows, np.arange(num_rows + 1, dtype=rows.dtype))


@dataclass(eq=False)
class Ragged:
    """Rows of unequal length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Offsets
    values: Ints

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> Self:
        """Return the rows that these lists hold."""
        return cls(offsets_of([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def of(cls, values: "Ints | Ragged") -> "Ragged":
        """Give each value of a flat array a row of its own."""
        return values if isinstance(values, Ragged) else cls(np.arange(len(values) + 1), values)

    @classmethod
    def of_nonzero(cls, values: Ints) -> Self:
        """Give each value of a flat array a row of its own, which is empty for 0."""
        rows = np.flatnonzero(values != 0)
        return cls(
            np.repeat(np.arange(len(rows) + 1), np.diff(rows, prepend=-1, append=len(values))), values.take(rows)
        )

    @classmethod
    def join(cls, parts: Iterable["Ragged"]) -> Self:
        """Return the rows of all the parts."""
        parts = list(parts)
        starts = offsets_of([len(part.values) for part in parts])
        offsets = np.concatenate([starts[:1], *(part.offsets[1:] for part in parts)])
        for start, (first, last) in zip(starts, pairwise(offsets_of(list(map(len, parts))) + 1), strict=False):
            offsets[first:last] += start
        return cls(offsets, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int | slice) -> Any:
        if isinstance(row, slice):
            start, stop, step = row.indices(len(self))
            if step != 1 or stop < start:
                return self.take(np.arange(start, stop, step))
            first, last = self.offsets[start], self.offsets[stop]
            return Ragged(self.offsets[start : stop + 1] - first, self.values[first:last])
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Offsets:
        """How many values each row has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def tolist(self) -> list[list[int]]:
        """Return a list for each row."""
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def copy(self) -> "Ragged":
        """Return the same rows in arrays of their own."""
        return Ragged(self.offsets.copy(), self.values.copy())

    def take(self, rows: NDArray[np.integer]) -> "Ragged":
        """Return the chosen rows; -1 chooses an empty one."""
        starts = gather(self.offsets, rows)
        lengths = gather(self.offsets, rows + (rows >= 0)) - starts
        offsets = offsets_of(lengths)
        return Ragged(offsets, self.values.take(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])))

    def blocks(self, size: int = 1 << 17) -> Iterator["Ragged"]:
        """Yield the rows some at a time, so that what is computed from them stays small."""
        return (self[first : first + size] for first in range(0, max(len(self), 1), size))

    def keep(self, wanted: NDArray[np.bool_]) -> "Ragged":
        """Return the same rows with only the wanted values."""
        return Ragged(offsets_of(wanted)[self.offsets], self.values[wanted])

    def remove_values_eq(self, value: int) -> "Ragged":
        """Return the rows without this value."""
        return self.keep(self.values != value)

    def remove_values_leq(self, value: int) -> "Ragged":
        """Return the rows without this value and those below it."""
        return self.keep(self.values > value)

    def narrow(self) -> "Ints | Ragged":
        """Return a flat array, with 0 for an empty row, unless some row has several values."""
        lengths = self.lengths
        if lengths.max(initial=0) > 1:
            return self
        flat = np.zeros(len(self), np.int32)
        flat[lengths == 1] = self.values
        return flat
