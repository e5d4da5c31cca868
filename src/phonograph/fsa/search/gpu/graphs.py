"""A trellis on the GPU: its arcs in both directions, uploaded once for as long as the trellis lives."""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Array, beside
from phonograph.fsa.search.trellis import Trellis

_Value = TypeVar("_Value")


class Arcs(NamedTuple):
    """Every arc twice: first grouped by the node that it enters, then by the node that it leaves.

    Attributes:
        first_arcs: The trellis's own, then the same for the second grouping.
        neighbours: The node at each arc's other end, numbered from its graph's start.
        destinations: For the first grouping, the node that each arc enters, numbered likewise.
        order: Which arc of the trellis each is.
        degree: The most arcs that a node has in either direction.
    """

    first_arcs: Tensor
    neighbours: Tensor
    destinations: Tensor
    order: Tensor
    degree: int


class DeviceTrellis(NamedTuple):
    """A trellis as the kernels take it. The weights follow `arcs`, in the type of the scores."""

    starts: Tensor
    sizes: Tensor
    tokens: Tensor
    arcs: Arcs
    weights: Tensor


def upload(trellis: Trellis, scores: Tensor) -> DeviceTrellis:
    """Return the trellis beside the scores."""

    def copy(values: Array) -> Tensor:
        return _once(values, scores, lambda: beside(scores, values))

    def order_weights() -> Tensor:
        return beside(scores, trellis.weights).detach().to(scores.dtype)[arcs.order]

    arcs = _once(trellis.hops, scores, lambda: _both_directions(trellis, scores))
    weights = _once(trellis.weights, scores, order_weights)
    return DeviceTrellis(copy(trellis.starts), copy(trellis.sizes), copy(trellis.tokens), arcs, weights)


def _both_directions(trellis: Trellis, scores: Tensor) -> Arcs:
    nodes, count = len(trellis.first_arcs) - 1, len(trellis.hops)
    entering = np.diff(trellis.first_arcs)
    destinations = np.repeat(np.arange(nodes), entering)
    sources = destinations - trellis.hops
    leaving, by_source = np.bincount(sources, minlength=nodes), np.argsort(sources, kind="stable")
    graph_starts = np.repeat(np.repeat(trellis.starts, np.diff(trellis.starts, append=nodes)), entering)
    local_destinations = (destinations - graph_starts).astype(np.int32)
    columns = (
        np.concatenate([trellis.first_arcs, count + offsets_of(leaving)]),
        np.concatenate([local_destinations - trellis.hops, local_destinations[by_source]]),
        local_destinations,
        np.concatenate([np.arange(count), by_source]),
    )
    first_arcs, neighbours, entered, order = (beside(scores, column) for column in columns)
    return Arcs(first_arcs, neighbours, entered, order, int(max(entering.max(), leaving.max())))


_uploads: dict[tuple[int, Any, torch.dtype], Any] = {}


def _once(source: Array, scores: Tensor, make: Callable[[], _Value]) -> _Value:
    """Keep what was made of a host array while that array lives; the arrays of a trellis never change."""
    if not isinstance(source, np.ndarray) or not scores.is_cuda:
        return make()
    key = id(source), torch.cuda.current_stream(scores.device), scores.dtype
    if key not in _uploads:
        _uploads[key] = make()
        weakref.finalize(source, _uploads.pop, key)
    return _uploads[key]
