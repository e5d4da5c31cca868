"""Joining examples of unequal length into a batch."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from phonograph.errors import InputError
from phonograph.runtime.tensors import import_torch, is_tensor

if TYPE_CHECKING:
    from torch import Tensor


class PaddedData(NamedTuple):
    """Padded tensors, and the share of the padded length that each one fills."""

    data: "Tensor"
    lengths: "Tensor"


def batch_pad_right(tensors: Sequence["Tensor"], mode: str = "constant", value: float = 0) -> PaddedData:
    """Stack tensors that differ only along their first axis, padded at its end as `torch.nn.functional.pad` does."""
    torch = import_torch()
    if len({(tensor.ndim, tensor.shape[1:]) for tensor in tensors}) != 1:
        raise InputError(
            f"To be padded, shapes may differ only in the first axis: {[tuple(t.shape) for t in tensors]}."
        )
    if not tensors[0].ndim:
        return PaddedData(torch.stack(list(tensors)), torch.ones(len(tensors)))
    sizes = [tensor.shape[0] for tensor in tensors]
    longest = max(sizes)
    if mode == "constant" and len({tensor.dtype for tensor in tensors}) == 1:
        data = torch.nn.utils.rnn.pad_sequence(list(tensors), batch_first=True, padding_value=value)
    else:
        data = torch.stack([_pad(tensor, longest, mode, value) for tensor in tensors])
    return PaddedData(data, torch.tensor([size / longest if longest else 1.0 for size in sizes]))


class PaddedBatch:
    """A `collate_fn` for examples that are dicts. Each key's values are found as `batch.key` or `batch["key"]`.

    Tensors and arrays become `PaddedData`, numbers become a tensor, and anything else stays a list.

    Args:
        padded_keys: Pad only these; other tensors are stacked if their shapes agree.
        device_prep_keys: Move only these in `to` and `pin_memory`, rather than all that were tensors.
        padding_func: Gives the padded data and the lengths of a list of tensors.
        padding_kwargs, per_key_padding_kwargs: Its options: for all keys, and for some keys instead.
        apply_default_convert: Whether arrays become tensors.
        nonpadded_stack: Whether to stack the numbers and tensors that are not padded.
    """

    def __init__(
        self,
        examples: Sequence[Mapping[str, Any]],
        padded_keys: Collection[str] | None = None,
        device_prep_keys: Collection[str] | None = None,
        padding_func: Callable[..., tuple["Tensor", "Tensor"]] = batch_pad_right,
        padding_kwargs: Mapping[str, Any] | None = None,
        per_key_padding_kwargs: Mapping[str, Mapping[str, Any]] | None = None,
        apply_default_convert: bool = True,
        nonpadded_stack: bool = True,
    ) -> None:
        convert = import_torch().utils.data.default_convert
        self._size, self._keys, self._movable = len(examples), list(examples[0]), []
        for key in self._keys:
            values = [example[key] for example in examples]
            if apply_default_convert and not (is_tensor(values[0]) or type(values[0]) in (str, int, float)):
                values = convert(values)
            if is_tensor(values[0]) if padded_keys is None else key in padded_keys:
                options = (per_key_padding_kwargs or {}).get(key, padding_kwargs or {})
                vars(self)[key] = PaddedData(*padding_func(values, **options))
            else:
                vars(self)[key] = _stack(values) if nonpadded_stack else values
            if is_tensor(values[0]) if device_prep_keys is None else key in device_prep_keys:
                self._movable.append(key)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys:
            raise KeyError(f'This batch has no "{key}", but {", ".join(self._keys)}.')
        return vars(self)[key]

    def __iter__(self) -> Iterator[Any]:
        return (self[key] for key in self._keys)

    @property
    def batchsize(self) -> int:
        """The number of examples."""
        return self._size

    def at_position(self, pos: int) -> Any:
        """Return the values of the key at this position."""
        return self[self._keys[pos]]

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Apply `Tensor.to` to the tensors, in place."""
        return self._move(lambda tensor: tensor.to(*args, **kwargs))

    def pin_memory(self) -> Self:
        """Put the tensors in pinned memory, in place."""
        return self._move(lambda tensor: tensor.pin_memory())

    def _move(self, move: Callable[["Tensor"], "Tensor"]) -> Self:
        vars(self).update({key: _map_tensors(move, self[key]) for key in self._movable})
        return self


def _pad(tensor: "Tensor", size: int, mode: str, value: float) -> "Tensor":
    rows = tensor.reshape(len(tensor), tensor.shape[1:].numel()).T
    padded = import_torch().nn.functional.pad(rows, (0, size - len(tensor)), mode, value)
    return padded.T.reshape(size, *tensor.shape[1:])


def _stack(values: list[Any]) -> Any:
    torch = import_torch()
    if all(map(is_tensor, values)) and len({value.shape for value in values}) == 1:
        return torch.stack(values)
    if all(isinstance(value, int | float) for value in values):
        return torch.tensor(values, dtype=torch.float64 if any(isinstance(value, float) for value in values) else None)
    return values


def _map_tensors(move: Callable[["Tensor"], "Tensor"], value: Any) -> Any:
    if isinstance(value, PaddedData):
        return PaddedData(*map(move, value))
    if type(value) in (list, tuple):
        return type(value)(_map_tensors(move, item) for item in value)
    if isinstance(value, Mapping):
        return {key: _map_tensors(move, item) for key, item in value.items()}
    return move(value) if is_tensor(value) else value
