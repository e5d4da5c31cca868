"""The few things that the searches do alike to NumPy arrays and to tensors, without importing torch."""

import sys
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.arc_values import is_tensor

Indices = NDArray[np.int64]
Array = Any
"""A NumPy array or a torch tensor. Importing torch to say so would cost the aligner a second."""

_Value = TypeVar("_Value")
_kept: dict[Hashable, Any] = {}


def as_numpy(values: Array) -> NDArray[Any]:
    """Return an array or a tensor as an array; 16-bit floats, which the kernels lack, are widened."""
    if is_tensor(values):
        return (values.float() if values.itemsize == 2 and values.is_floating_point() else values).numpy(force=True)
    values = np.asarray(values)
    return values.astype(np.float32) if values.dtype.char == "e" else values


def is_on_gpu(values: Array) -> bool:
    return getattr(values, "is_cuda", False)


def namespace(values: Array) -> Any:
    """Return NumPy or torch, whichever `values` belongs to."""
    return np if isinstance(values, np.ndarray) else sys.modules["torch"]


def beside(model: Array, values: Array) -> Array:
    """Return `values` as the kind of array that `model` is, on its device, without waiting for that device."""
    if isinstance(model, np.ndarray):
        return values if isinstance(values, np.ndarray) else as_numpy(values)
    values = sys.modules["torch"].from_numpy(values) if isinstance(values, np.ndarray) else values
    if values.is_cpu and model.is_cpu:
        return values
    # A copy from pageable memory may wait for the stream; one from pinned memory does not.
    if model.is_cuda and values.is_cpu:
        return values.pin_memory().to(model.device, non_blocking=True)
    # Apple's GPUs have no float64, so there totals and counts stay on the host.
    return values if model.is_mps and values.dtype == namespace(model).float64 else values.to(model.device)


def keep_while_alive(source: np.ndarray, key: Hashable, make: Callable[[], _Value]) -> _Value:
    """Return what `make` made of an array that never changes, and keep it for as long as that array lives."""
    key = id(source), key
    if key not in _kept:
        _kept[key] = make()
        weakref.finalize(source, _kept.pop, key, None)
    return _kept[key]


def add_up(values: Array, bins: Indices, size: int) -> Array:
    """Return, for each of `size` bins, the sum of the values that fall in it."""
    if is_tensor(values):
        return values.new_zeros(size).index_add_(0, beside(values, bins), values)
    return np.bincount(bins, values, size)
