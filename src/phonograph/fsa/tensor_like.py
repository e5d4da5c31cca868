"""The array in which a graph keeps labels and scores, so that code written for k2's tensors can use them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from phonograph.runtime.tensors import import_torch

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


def _as_tensors(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_as_tensors, value))
    return import_torch().from_numpy(np.asarray(value)) if isinstance(value, ArcArray) else value
