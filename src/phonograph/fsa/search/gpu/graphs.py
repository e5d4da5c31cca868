"""Bringing graphs to the GPU. A trellis is uploaded once for as long as it lives, and turned round there."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from phonograph.fsa.search.arrays import Array, Indices, beside, keep_while_alive
from phonograph.fsa.search.ctc import Chains
from phonograph.fsa.search.gpu.arcs import Graphs
from phonograph.fsa.search.gpu.dense import BLOCK, Matrices
from phonograph.fsa.search.trellis import Trellis

_Value = TypeVar("_Value")


class Structure(NamedTuple):
    """A trellis on the GPU, but for its weights.

    Attributes:
        order: Which arc of the trellis each arc of `graphs` is.
        sources, destinations: The nodes of each arc of the trellis.
        degree: The most arcs that enter a node.
    """

    graphs: Graphs
    order: Tensor
    sources: Tensor
    destinations: Tensor
    degree: int


def upload_chains(chains: Chains, scores: Tensor, lengths: Indices) -> tuple[Graphs, Tensor]:
    """Return the chains and the segments' lengths beside the scores. A copy costs the same however small it is."""
    targets = beside(scores, chains.targets).long().contiguous()
    starts, sizes, own_lengths = beside(scores, np.array([chains.offsets, chains.sizes, lengths])).unbind()
    return Graphs(starts, sizes, targets, blank=chains.blank), own_lengths


def upload_structure(trellis: Trellis, scores: Tensor) -> Structure:
    return _once("structure", trellis.hops, scores, lambda: _both_directions(trellis, scores))


def upload_trellis(trellis: Trellis, structure: Structure, scores: Tensor) -> Graphs:
    """Return the whole trellis, with its weights in the type of the scores."""

    def add_weights() -> Graphs:
        weights = beside(scores, trellis.weights).detach().to(scores.dtype)
        return structure.graphs._replace(weights=weights[structure.order])

    return _once("weights", trellis.weights, scores, add_weights)


def upload_matrices(trellis: Trellis, structure: Structure, graphs: Graphs) -> Matrices:
    """Return the only graph of a trellis as matrices."""

    def fill() -> Matrices:
        weights, size = graphs.weights[: len(trellis.hops)].double(), len(trellis.tokens)
        size += -size % BLOCK.value
        peak = weights.max().nan_to_num(neginf=0.0)
        places = structure.sources * size + structure.destinations
        values = weights.new_zeros(size * size).index_add_(0, places, (weights - peak).exp()).view(size, size)
        return Matrices(torch.stack([values, values.T]), peak)

    return _once("matrices", trellis.weights, graphs.weights, fill)


def _both_directions(trellis: Trellis, scores: Tensor) -> Structure:
    count, nodes = len(trellis.hops), len(trellis.tokens)
    parts = trellis.starts, trellis.sizes, trellis.tokens, trellis.first_arcs, trellis.hops
    starts, sizes, tokens, first_arcs, hops = (beside(scores, part) for part in parts)
    arcs = torch.arange(count, device=scores.device)
    destinations = torch.searchsorted(first_arcs, arcs, right=True) - 1
    sources = destinations - hops
    sorted_sources, by_source = sources.sort(stable=True)
    first_leaving = count + torch.searchsorted(sorted_sources, torch.arange(nodes + 1, device=scores.device))
    graphs = Graphs(
        starts, sizes, tokens, torch.stack([first_arcs, first_leaving], 1), torch.cat([hops, -hops[by_source]])
    )
    return Structure(
        graphs, torch.cat([arcs, by_source]), sources, destinations, int(np.diff(trellis.first_arcs).max())
    )


def _once(name: str, source: Array, scores: Tensor, make: Callable[[], _Value]) -> _Value:
    """Keep what was made of a host array while that array lives; the arrays of a trellis never change."""
    if not isinstance(source, np.ndarray) or not scores.is_cuda:
        return make()
    return keep_while_alive(source, (name, torch.cuda.current_stream(scores.device), scores.dtype), make)
