"""Carrying scores and attributes through an arc map, alike for NumPy arrays and for tensors with gradients.

An arc map says where each arc of a result came from. A flat one names one arc, or -1 for none. A ragged one names a
path, along which numbers add up and labels line up.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.ragged import Ints, Offsets, Ragged, RaggedTensor, gather
from phonograph.fsa.tensor_like import ArcArray, on_host
from phonograph.runtime.tensors import import_torch, is_tensor

# A NumPy array, a Ragged or a torch tensor; torch is optional, so its type cannot be named here.
ArcValues = Any
ArcMap = Ints | Ragged

_LABELS = ("sources", "destinations", "labels", "aux_labels")


def is_real(values: ArcValues) -> bool:
    """Tell numbers, such as scores, from labels."""
    return is_tensor(values) or (isinstance(values, np.ndarray) and values.dtype.kind == "f")


def is_per_arc(value: object) -> bool:
    return isinstance(value, np.ndarray | Ragged | list | tuple | range) or is_tensor(value)


def checked(name: str, values: ArcValues, num_arcs: int) -> ArcValues:
    """Return labels as int32 and numbers as float32, but leave a tensor of numbers as it is."""
    if isinstance(values, Ragged):
        if name in ("sources", "destinations", "labels", "scores"):
            raise InputError(f"{name} cannot be ragged: give one number for each arc.")
        if getattr(values, "num_axes", 2) != 2:
            raise InputError(f"{name} needs a list of labels for each arc, but has lists of lists.")
        if is_tensor(values.values):
            values = Ragged(values.offsets, _as_array("aux_labels", values.values))
        values = stored(name, values)
    elif name in _LABELS or not (is_tensor(values) and values.is_floating_point()):
        values = stored(name, _as_array(name, values))
    shape = (len(values),) if isinstance(values, Ragged) else tuple(values.shape)
    if shape != (num_arcs,):
        raise InputError(f"{name} needs one value for each of {num_arcs} arcs, but has the shape {shape}.")
    return values


def stored(name: str, values: ArcValues) -> ArcValues:
    """Return labels or scores in NumPy as an array that torch takes too, lists as k2's, and all else as it is."""
    if type(values) is Ragged:
        return RaggedTensor(values.offsets, values.values)
    return values.view(ArcArray) if type(values) is np.ndarray and name not in ("sources", "destinations") else values


def _as_array(name: str, values: ArcValues) -> np.ndarray:
    given = on_host(values)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers, but has the type {given.dtype}.")
    if name == "scores" or (given.dtype.kind == "f" and name not in _LABELS):
        return np.ascontiguousarray(given, np.float32)
    labels = np.ascontiguousarray(given, np.int32)
    if given.dtype != np.int32 and (labels != given).any():
        raise InputError(f"{name} must be whole numbers that fit in 32 bits.")
    return labels


def leaf(values: ArcValues, requires_grad: bool) -> ArcValues:
    """Return a copy of some numbers as a tensor with no history."""
    return import_torch().as_tensor(values).detach().clone().requires_grad_(requires_grad)


def keeping_gradients(parts: Sequence[ArcValues]) -> AbstractContextManager:
    """Return a context in which what is computed from these values passes gradients back, even under `no_grad`."""
    return import_torch().enable_grad() if any(map(is_tensor, parts)) else nullcontext()


def detached(values: ArcValues) -> NDArray[np.float32]:
    """Return numbers as float32 NumPy, sharing their memory where possible."""
    return values.detach().float().cpu().contiguous().numpy() if is_tensor(values) else np.asarray(values)


def follow(values: ArcValues, arc_map: ArcMap) -> ArcValues:
    """Return the values of a result's arcs. An arc that came from nowhere has 0, or an empty list."""
    if isinstance(arc_map, Ragged):
        along = _sum_paths if is_real(values) else _join_paths
        return concatenate([along(values, paths) for paths in arc_map.blocks()])
    if isinstance(values, Ragged):
        return values.take(arc_map)
    if len(arc_map) and arc_map.min() < 0:
        values = concatenate([values, np.zeros(1, np.float32 if is_real(values) else np.int32)])
    return values[arc_map] if is_tensor(values) else gather(values, arc_map)


def add(first: ArcValues, second: ArcValues) -> ArcValues:
    first, second = _alike([first, second])
    return first + second


def concatenate(parts: Sequence[ArcValues]) -> ArcValues:
    if len(parts) == 1:
        return parts[0]
    kinds = set(map(type, parts))
    if any(issubclass(kind, Ragged) for kind in kinds):
        return Ragged.join(map(Ragged.of, parts))
    if all(issubclass(kind, np.ndarray) for kind in kinds):
        return np.concatenate(parts)
    return import_torch().cat(_alike(parts))


def split(values: ArcValues, offsets: Offsets) -> list[ArcValues]:
    """Return views of the stretches between these offsets."""
    if len(offsets) == 2:
        return [values]
    return [values[start:end] for start, end in pairwise(offsets.tolist())]


def sum_groups(values: ArcValues, groups: Ints, num_groups: int) -> ArcValues:
    if not is_tensor(values):
        return np.bincount(groups, values, num_groups).astype(np.float32)
    return values.new_zeros(num_groups).index_add(0, import_torch().as_tensor(groups, device=values.device), values)


def log_softmax(values: ArcValues, groups: Ints, num_groups: int) -> ArcValues:
    """Normalise log weights within each group."""
    peaks = np.full(num_groups, -np.inf, np.float32)
    np.maximum.at(peaks, groups, detached(values))
    shifted = add(values, -peaks[groups])
    library = import_torch() if is_tensor(values) else np
    return shifted - library.log(sum_groups(library.exp(shifted), groups, num_groups)[groups])


def _alike(parts: Sequence[ArcValues]) -> list[ArcValues]:
    """Make tensors of all the parts if one of them is."""
    model = next(filter(is_tensor, parts), None)
    return [part if model is None or is_tensor(part) else model.new_tensor(part) for part in parts]


def _sum_paths(values: ArcValues, paths: Ragged) -> ArcValues:
    return sum_groups(follow(values, paths.values), paths.rows, len(paths))


def _join_paths(labels: Ints | Ragged, paths: Ragged) -> Ragged:
    if isinstance(labels, Ragged):
        steps = labels.take(paths.values)
        return Ragged(steps.offsets[paths.offsets], steps.values).remove_values_eq(0)
    return Ragged(paths.offsets, gather(labels, paths.values)).remove_values_eq(0)
