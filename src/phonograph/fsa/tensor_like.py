"""The array in which a graph keeps labels and scores, and its device, so that code written for k2 can use them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from phonograph.runtime.tensors import import_torch, is_tensor

# Not `requires_grad_`: it would mark a passing tensor, and the graph would get no gradient.
_TENSOR_METHODS = frozenset({
    "abs", "clamp", "clone", "contiguous", "copy_", "cpu", "cuda", "detach", "dim", "double", "eq", "exp", "fill_",
    "float", "int", "log", "log_softmax", "logsumexp", "long", "ne", "numel", "numpy", "softmax", "to", "unique",
    "unsqueeze", "zero_",
})  # fmt: skip


class ArcArray(np.ndarray):
    """A NumPy array that torch's functions and a tensor's common methods take for a tensor of the same memory."""

    __slots__ = ()
    requires_grad = False
    grad = None

    def __getattr__(self, name: str) -> Any:
        if name in _TENSOR_METHODS:
            return getattr(_as_tensors(self), name)
        if name == "requires_grad_":
            raise AttributeError("To learn a graph's scores, call requires_grad_() on the graph itself.")
        raise AttributeError(f"This NumPy array has no attribute {name!r}; torch.as_tensor gives a whole tensor.")

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        """Let a reduction give a number rather than an array of no dimensions."""
        return array[()] if return_scalar else array.view(ArcArray)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    @classmethod
    def __torch_function__(
        cls, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        return function(*_as_tensors(args), **{name: _as_tensors(value) for name, value in (kwargs or {}).items()})


class _Host(str):
    """The device of NumPy arrays: "cpu", which torch's own device of that name equals too."""

    __slots__ = ()
    __hash__ = str.__hash__
    type = "cpu"
    index = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return str(other) == "cpu"

    def __ne__(self, other: object) -> bool:
        return not self == other


HOST = _Host("cpu")


def as_device(device: Any) -> Any:
    """Return a device as a tensor on it names it, so "cuda" as "cuda:0". The CPU needs no torch."""
    return HOST if device is None or device == HOST else import_torch().empty(0, device=device).device


def on_host(values: Any) -> np.ndarray:
    """Return a tensor or any other array as plain NumPy."""
    return np.asarray(values.detach().cpu() if is_tensor(values) else values)


def _as_tensors(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_as_tensors, value))
    return import_torch().from_numpy(np.asarray(value)) if isinstance(value, ArcArray) else value
