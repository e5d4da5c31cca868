"""Carrying scores and attributes through an arc map, alike for NumPy arrays and for tensors with gradients.

An arc map says where each arc of a result came from. A flat one names one arc, or -1 for none. A ragged one names a
path, along which numbers add up and labels line up.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.ragged import Ints, Ragged

# A NumPy array, a Ragged or a torch tensor; torch is optional, so its type cannot be named here.
ArcValues = Any
ArcMap = Ints | Ragged


def is_tensor(values: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(values, getattr(torch, "Tensor", ()))


def is_real(values: ArcValues) -> bool:
    """Tell numbers, such as scores, from labels."""
    return is_tensor(values) or (isinstance(values, np.ndarray) and values.dtype.kind == "f")


def normalize(values: ArcValues) -> ArcValues:
    """Return labels as int32 and numbers as float32, but leave a tensor of numbers as it is."""
    if isinstance(values, Ragged) or (is_tensor(values) and values.is_floating_point()):
        return values
    array = np.asarray(values.cpu() if is_tensor(values) else values)
    return np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else np.int32)


def detached(values: ArcValues) -> NDArray[np.float32]:
    """Return numbers as float32 NumPy, sharing their memory where possible."""
    return values.detach().float().cpu().contiguous().numpy() if is_tensor(values) else values


def follow(values: ArcValues, arc_map: ArcMap) -> ArcValues:
    """Return the values of a result's arcs. An arc that came from nowhere has 0, or an empty list."""
    if isinstance(arc_map, Ragged):
        return _sum_paths(values, arc_map) if is_real(values) else _join_paths(values, arc_map)
    if isinstance(values, Ragged):
        return values.take(arc_map)
    if arc_map.min(initial=0) < 0:
        values = concatenate([values, np.zeros((1, *values.shape[1:]), np.float32 if is_real(values) else np.int32)])
    return values[arc_map]


def add(first: ArcValues, second: ArcValues) -> ArcValues:
    first, second = _alike([first, second])
    return first + second


def concatenate(parts: Sequence[ArcValues]) -> ArcValues:
    if any(isinstance(part, Ragged) for part in parts):
        return Ragged.join(map(Ragged.of, parts))
    parts = _alike(parts)
    return sys.modules["torch"].cat(parts) if is_tensor(parts[0]) else np.concatenate(parts)


def _alike(parts: Sequence[ArcValues]) -> list[ArcValues]:
    """Make tensors of all the parts if one of them is."""
    model = next(filter(is_tensor, parts), None)
    return [part if model is None or is_tensor(part) else model.new_tensor(part) for part in parts]


def _sum_paths(values: ArcValues, paths: Ragged) -> ArcValues:
    if not is_tensor(values):
        return np.bincount(paths.rows, values[paths.values], len(paths)).astype(np.float32)
    rows = sys.modules["torch"].as_tensor(paths.rows, device=values.device)
    return values.new_zeros(len(paths)).index_add(0, rows, values[paths.values])


def _join_paths(labels: Ints | Ragged, paths: Ragged) -> Ragged:
    if isinstance(labels, Ragged):
        steps = labels.take(paths.values)
        return Ragged(steps.offsets[paths.offsets], steps.values).remove_values_eq(0)
    return Ragged(paths.offsets, labels[paths.values]).remove_values_eq(0)
