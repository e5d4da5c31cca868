"""k2's ragged tensor: nested lists of any depth, whose values may be a torch tensor."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.ragged.rows import Mask, Offsets, Ragged, offsets_of
from phonograph.fsa.ragged.shape import RaggedShape, check_positions, regular_ragged_shape
from phonograph.fsa.tensor_like import HOST, ArcArray, on_host
from phonograph.runtime.tensors import import_torch, is_tensor

if TYPE_CHECKING:
    from torch import Tensor


class RaggedTensor(Ragged):
    """Nested lists of numbers, with k2's methods. As a `Ragged`, it is its innermost lists.

    It is made of lists, of a tensor, or of a `RaggedShape` and a flat `value`, which it shares. A graph keeps its
    ragged attributes as these, with values in NumPy.

    >>> words = RaggedTensor([[[7, 0], [8]], [[9]]])
    >>> words.remove_axis(1).remove_values_eq(0).tolist()
    [[7, 8], [9]]
    """

    values: Any
    _outer: list[Offsets]

    def __init__(self, data: Any, value: Any = None, device: Any = None, *, dtype: Any = None) -> None:
        if not hasattr(value, "ndim"):  # k2 takes the type of the values in second place too.
            data, value = _flatten(data, dtype or value, device)
        *self._outer, self.offsets = data.layers if isinstance(data, RaggedShape) else [data]
        self.values = value.view(ArcArray) if type(value) is np.ndarray else value
        if value.shape != (self.offsets[-1],):
            raise InputError(f"This shape holds {self.offsets[-1]} values, not {tuple(value.shape)}.")

    def __len__(self) -> int:
        return len(self._outer[0] if self._outer else self.offsets) - 1

    def __getitem__(self, row: Any) -> Any:
        if not isinstance(row, slice) and np.ndim(row):
            return self.index(row, axis=0)[0]
        if not self._outer and getattr(row, "step", None) is None:
            part = super().__getitem__(row)
            return RaggedTensor(part.offsets, part.values) if isinstance(part, Ragged) else part
        chosen = self.index(np.atleast_1d(range(len(self))[row]), axis=0)[0]
        return chosen if isinstance(row, slice) else chosen.remove_axis(0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RaggedTensor) and self.shape == other.shape and self.tolist() == other.tolist()

    def __repr__(self) -> str:
        return f"RaggedTensor({self.tolist()})" if self.numel() <= 1000 else f"RaggedTensor({self.shape})"

    @property
    def shape(self) -> RaggedShape:
        """How the lists are nested."""
        return RaggedShape([*self._outer, self.offsets], self.device)

    @property
    def num_axes(self) -> int:
        """How deep the values lie: 2 for a list of lists."""
        return len(self._outer) + 2

    @property
    def dim0(self) -> int:
        """How many outermost lists there are."""
        return len(self)

    @property
    def device(self) -> Any:
        """That of the values."""
        return self.values.device if is_tensor(self.values) else HOST

    @property
    def dtype(self) -> Any:
        """Torch's type of the values."""
        return self._tensor.dtype

    @property
    def _tensor(self) -> "Tensor":
        return import_torch().as_tensor(self.values)

    def numel(self) -> int:
        """Return how many values there are."""
        return len(self.values)

    def tot_size(self, axis: int) -> int:
        """Return how many items an axis has."""
        return self.shape.tot_size(axis)

    def tolist(self) -> list[Any]:
        """Return the nested lists."""
        lists: list[Any] = super().tolist()
        for offsets in reversed(self._outer):
            lists = [lists[start:end] for start, end in pairwise(offsets.tolist())]
        return lists

    def to(self, *args: Any, **options: Any) -> "RaggedTensor":
        """Return the lists with `Tensor.to` applied to their values."""
        return RaggedTensor(self.shape, self._tensor.to(*args, **options))

    def copy(self) -> "RaggedTensor":
        """Return the same lists with values of their own."""
        return RaggedTensor(self.shape, self.values.clone() if is_tensor(self.values) else self.values.copy())

    def clone(self) -> "RaggedTensor":
        """Return what `copy` does."""
        return self.copy()

    def keep(self, wanted: Mask) -> "RaggedTensor":
        """Return the same lists with only the wanted values."""
        kept = super().keep(on_host(wanted))
        return RaggedTensor(RaggedShape([*self._outer, kept.offsets]), kept.values)

    def remove_axis(self, axis: int) -> "RaggedTensor":
        """Return the lists with those of one axis dissolved into the lists that hold them."""
        if axis == self.num_axes - 1:
            raise InputError(f"Axis {axis} holds the values, and cannot be removed.")
        return RaggedTensor(self.shape.remove_axis(axis), self.values)

    def index(self, indexes: Any, axis: int = 0, need_value_indexes: bool = False) -> Any:
        """Return the outermost lists at `indexes`, where -1 gives an empty one.

        Ragged indexes give those lists, nested as the indexes are. Flat ones give a pair: the lists, and the
        positions of their values if `need_value_indexes`, or else None.
        """
        if axis:
            raise InputError(f"Only axis 0 can be indexed, not axis {axis}.")
        if isinstance(indexes, RaggedTensor):
            shape, positions = self.shape.select(indexes.values)
            return RaggedTensor(indexes.shape.compose(shape), self.values[positions])
        shape, positions = self.shape.select(indexes)
        return RaggedTensor(shape, self.values[positions]), shape.as_tensor(positions) if need_value_indexes else None

    def arange(self, axis: int, begin: int, end: int) -> "RaggedTensor":
        """Return the lists of an axis from `begin` up to `end`, without the axes before it."""
        return RaggedTensor(RaggedShape(self.shape.layers[axis:]), self.values)[begin:end]

    def pad(self, mode: str = "constant", padding_value: float = 0) -> "Tensor":
        """Return a matrix of a list of lists, filled up with `padding_value`, or by "replicate" with the last value."""
        if self._outer or mode not in ("constant", "replicate"):
            raise InputError(f'pad takes 2 axes and "constant" or "replicate", not {self.num_axes} and {mode!r}.')
        lengths, columns = self.lengths[:, None], np.arange(self.lengths.max(initial=0))
        is_filled = lengths > (columns if mode == "constant" else 0)
        positions = np.where(is_filled, self.offsets[:-1, None] + np.minimum(columns, lengths - 1), -1)
        return index_select(self._tensor, positions, padding_value)

    def sum(self, initial_value: float = 0) -> "Tensor":
        """Return the sum of each innermost list."""
        return self._reduce("sum", initial_value)

    def max(self, initial_value: float | None = None) -> "Tensor":
        """Return the greatest value of each innermost list; for an empty one, the least of the type."""
        return self._reduce("amax", self._limits().min if initial_value is None else initial_value)

    def min(self, initial_value: float | None = None) -> "Tensor":
        """Return the least value of each innermost list; for an empty one, the greatest of the type."""
        return self._reduce("amin", self._limits().max if initial_value is None else initial_value)

    def argmax(self, initial_value: float | None = None) -> "Tensor":
        """Return where among all values each innermost list has its greatest, the last of equals; else -1."""
        rows, found = self.rows, np.full(len(self.lengths), -1)
        greatest = np.flatnonzero(on_host(self.values) == on_host(self.max(initial_value))[rows])
        np.maximum.at(found, rows[greatest], greatest)
        return self.shape.as_tensor(found)

    def _limits(self) -> Any:
        return (import_torch().finfo if self.dtype.is_floating_point else import_torch().iinfo)(self.dtype)

    def _reduce(self, how: str, initial: float) -> "Tensor":
        values, rows = self._tensor, self.shape.row_ids(self.num_axes - 1).long()
        return values.new_full([len(self.lengths)], initial).scatter_reduce(0, rows, values, how)


def _flatten(data: Any, dtype: Any, device: Any) -> tuple[RaggedShape, "Tensor"]:
    """Return the shape and the values of nested lists or of a tensor. As in k2, lists give int32 or float32."""
    torch = import_torch()
    if getattr(data, "ndim", 0) > 1:
        sizes = [(np.prod(data.shape[:axis]), data.shape[axis]) for axis in range(1, data.ndim)]
        layers = [regular_ragged_shape(*size).offsets(1) for size in sizes]
        return RaggedShape(layers), torch.as_tensor(data, dtype=dtype, device=device).reshape(-1)
    layers, items = [], list(data)
    while (items or not layers) and all(isinstance(item, list | tuple) or np.ndim(item) for item in items):
        layers.append(offsets_of([len(item) for item in items]))
        items = list(chain.from_iterable(items))
    if not layers or any(isinstance(item, list | tuple | str) for item in items):
        raise InputError(f"A ragged tensor takes lists of lists whose numbers lie equally deep, not {data!r:.60}.")
    is_real = bool(items) and torch.tensor(items).is_floating_point()
    dtype = dtype or (torch.float32 if is_real else torch.int32)
    return RaggedShape(layers), torch.tensor(items, dtype=dtype, device=device)


def create_ragged_tensor(data: Any, dtype: Any = None, device: Any = None) -> RaggedTensor:
    """Return the `RaggedTensor` of nested lists or of a tensor."""
    return RaggedTensor(data, dtype=dtype, device=device)


def index_select(src: "Tensor", index: ArrayLike, default_value: float = 0) -> "Tensor":
    """Return the rows of a tensor at `index`, with `default_value` where that is -1."""
    torch = import_torch()
    src = torch.as_tensor(src)
    return torch.cat([src, src.new_full([1, *src.shape[1:]], default_value)])[check_positions(index, len(src))]


def index(src: "Tensor", indexes: RaggedTensor, default_value: float = 0) -> RaggedTensor:
    """Return the values of a flat tensor at ragged `indexes`, with `default_value` where one is -1."""
    return RaggedTensor(indexes.shape, index_select(src, indexes.values, default_value))


def cat(srcs: Sequence[RaggedTensor], axis: int = 0) -> RaggedTensor:
    """Return the lists of all the tensors, one after another; on axis 1, joined list by list."""
    if axis not in (0, 1) or len({(src.num_axes, axis and len(src)) for src in srcs}) != 1:
        raise InputError("cat joins tensors of equally many axes on axis 0, or of equally many lists too on axis 1.")
    layers = map(_join_layers, zip(*(src.shape.layers for src in srcs), strict=True))
    joined = RaggedTensor(RaggedShape(layers), import_torch().cat([src.values for src in srcs]))
    if not axis:
        return joined
    in_turn = np.arange(len(joined)).reshape(len(srcs), -1).T
    return joined.index(RaggedTensor(in_turn)).remove_axis(1)


def _join_layers(layers: Sequence[Offsets]) -> Offsets:
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in layers]))
