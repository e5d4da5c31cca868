"""How lists are nested, apart from what they hold."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.ragged.rows import Offsets, Ragged, offsets_of
from phonograph.fsa.tensor_like import HOST, as_device, on_host
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor


class RaggedShape:
    """The shape of nested lists, as in k2. Axis 0 counts the outermost lists, and the last axis the values.

    Attributes:
        layers: For each axis but the last, where each of its lists starts on the next axis, and where the last ends.
        device: Where the tensors that it returns are put.
    """

    def __init__(self, layers: Iterable[Offsets], device: Any = HOST) -> None:
        self.layers, self.device = tuple(layers), device
        if not self.layers:
            raise InputError("A ragged shape needs two axes or more.")
        for outer, inner in pairwise(self.layers):
            if outer[-1] != len(inner) - 1:
                raise InputError(f"Lists that hold {outer[-1]} items cannot be filled with {len(inner) - 1} lists.")

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, RaggedShape) and self.num_axes == other.num_axes
        return is_alike and all(map(np.array_equal, self.layers, other.layers))  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return f"<RaggedShape: {' x '.join(map(str, self.tot_sizes()))} in all>"

    @property
    def num_axes(self) -> int:
        """How deep the values lie: 2 for a list of lists."""
        return len(self.layers) + 1

    @property
    def dim0(self) -> int:
        """How many outermost lists there are."""
        return len(self.layers[0]) - 1

    def tot_sizes(self) -> tuple[int, ...]:
        """Return how many items each axis has."""
        return self.dim0, *(int(layer[-1]) for layer in self.layers)

    def tot_size(self, axis: int) -> int:
        """Return how many items an axis has."""
        return self.tot_sizes()[axis]

    def numel(self) -> int:
        """Return how many values there are."""
        return int(self.layers[-1][-1])

    def max_size(self, axis: int) -> int:
        """Return the most items of an axis that one list holds."""
        return int(np.diff(self.offsets(axis)).max(initial=0))

    def offsets(self, axis: int) -> Offsets:
        """Return, in NumPy, where each list of the axis before starts on this axis, and then where the last ends."""
        if not 0 < axis < self.num_axes:
            raise InputError(f"The axis must lie between 1 and {self.num_axes - 1}, not {axis}.")
        return self.layers[axis - 1]

    def owners(self, axis: int) -> Offsets:
        """Return, in NumPy, the list that holds each item of this axis."""
        lengths = np.diff(self.offsets(axis))
        return np.repeat(np.arange(len(lengths)), lengths)

    def row_splits(self, axis: int) -> "Tensor":
        """Return `offsets` as an int32 tensor."""
        return self.as_tensor(self.offsets(axis))

    def row_ids(self, axis: int) -> "Tensor":
        """Return `owners` as an int32 tensor."""
        return self.as_tensor(self.owners(axis))

    def as_tensor(self, positions: Offsets) -> "Tensor":
        """Return positions as k2 does: as an int32 tensor on this shape's device."""
        return import_torch().as_tensor(positions.astype(np.int32), device=self.device)

    def compose(self, other: "RaggedShape") -> "RaggedShape":
        """Return the shape in which each of these values is one of the outermost lists of `other`."""
        return RaggedShape(self.layers + other.layers, self.device)

    def get_layer(self, layer: int) -> "RaggedShape":
        """Return the shape of one axis and the next."""
        return RaggedShape([self.offsets(layer + 1)], self.device)

    def remove_axis(self, axis: int) -> "RaggedShape":
        """Return the shape in which the lists of an axis are dissolved into those that hold them."""
        layers = list(self.layers)
        if 0 < axis < len(layers):
            layers[axis - 1 : axis + 1] = [layers[axis][layers[axis - 1]]]
        elif axis in (0, len(layers)):
            del layers[-1 if axis else 0]
        else:
            raise InputError(f"The axis must lie between 0 and {len(layers)}, not {axis}.")
        return RaggedShape(layers, self.device)

    def select(self, rows: ArrayLike) -> tuple["RaggedShape", Offsets]:
        """Return the shape of these outermost lists, where -1 is an empty one, and the positions of its values."""
        positions, layers = check_positions(rows, self.dim0), []
        for layer in self.layers:
            chosen = Ragged(layer, np.arange(layer[-1])).take(positions)
            positions = chosen.values.astype(np.int64)
            layers.append(chosen.offsets)
        return RaggedShape(layers, self.device), positions

    def to(self, device: Any) -> "RaggedShape":
        """Return the same shape on another device."""
        return RaggedShape(self.layers, as_device(device))


def check_positions(positions: ArrayLike, size: int) -> Offsets:
    """Return positions among `size` items, where -1 stands for none, as NumPy."""
    given = on_host(positions)
    if given.size and (given.dtype.kind not in "iu" or given.min() < -1 or given.max() >= size):
        raise InputError(f"Indexes must be whole numbers from -1 to {size - 1}, not {given.min()} to {given.max()}.")
    return given.astype(np.int64)


def create_ragged_shape2(row_splits: Any = None, row_ids: Any = None, cached_tot_size: int = -1) -> RaggedShape:
    """Return the shape of a list of lists, from where each list starts or else from the list of each value."""
    if row_splits is None and row_ids is None:
        raise InputError("A ragged shape needs row_splits or row_ids.")
    given = row_ids if row_splits is None else row_splits
    rising = on_host(given).astype(np.int64)
    if rising.ndim != 1 or (np.diff(rising, prepend=0) < 0).any():
        raise InputError(f"row_splits and row_ids must be flat and rise from 0, unlike {rising}.")
    offsets = offsets_of(np.bincount(rising)) if row_splits is None else rising
    if not len(offsets) or offsets[0] or cached_tot_size not in (-1, offsets[-1]):
        raise InputError(f"row_splits must start at 0 and end at the number of values, unlike {offsets}.")
    return RaggedShape([offsets], getattr(given, "device", HOST))


def regular_ragged_shape(dim0: int, dim1: int) -> RaggedShape:
    """Return the shape of `dim0` lists of `dim1` values each."""
    return RaggedShape([np.arange(dim0 + 1) * dim1])
