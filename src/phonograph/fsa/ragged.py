"""A list of integers for each arc, in two flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]


def offsets_of(lengths: ArrayLike) -> Offsets:
    """Return where each row starts when rows of these lengths lie end to end, and then where the last one ends."""
    lengths = np.asarray(lengths)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spread(offsets: Offsets, rows: NDArray[np.integer]) -> tuple[Offsets, Offsets]:
    """Return the lengths of the chosen rows, and the positions of all their items, row after row."""
    starts = offsets[rows]
    lengths = offsets[1:][rows] - starts
    positions = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    positions += np.arange(len(positions))
    return lengths, positions


@dataclass(eq=False)
class Ragged:
    """Rows of unequal length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Offsets
    values: Ints

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls(offsets_of([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def of(cls, values: "Ints | Ragged") -> "Ragged":
        """Give each value of a flat array a row of its own."""
        return values if isinstance(values, Ragged) else cls(np.arange(len(values) + 1), values)

    @classmethod
    def join(cls, parts: Iterable["Ragged"]) -> Self:
        """Return the rows of all the parts."""
        parts = list(parts)
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(offsets_of(lengths), np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Offsets:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def tolist(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def copy(self) -> "Ragged":
        return Ragged(self.offsets.copy(), self.values.copy())

    def take(self, rows: NDArray[np.integer]) -> "Ragged":
        """Return the chosen rows; -1 chooses an empty one."""
        lengths, positions = spread(np.append(self.offsets, self.offsets[-1]), np.where(rows < 0, len(self), rows))
        return Ragged(offsets_of(lengths), self.values[positions])

    def keep(self, wanted: NDArray[np.bool_]) -> "Ragged":
        """Return the same rows with only the wanted values."""
        return Ragged(offsets_of(wanted)[self.offsets], self.values[wanted])

    def remove_values_eq(self, value: int) -> "Ragged":
        return self.keep(self.values != value)

    def remove_values_leq(self, value: int) -> "Ragged":
        return self.keep(self.values > value)

    def narrow(self) -> "Ints | Ragged":
        """Return a flat array, with 0 for an empty row, unless some row has several values."""
        lengths = self.lengths
        if lengths.max(initial=0) > 1:
            return self
        flat = np.zeros(len(self), np.int32)
        flat[lengths == 1] = self.values
        return flat
