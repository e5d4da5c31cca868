"""Running the two searches over a vector of graphs, in which the copies of one denominator are searched as one."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phonograph.errors import InputError, NoPathError
from phonograph.fsa.beam import BeamSearch, Network
from phonograph.fsa.graph import Fsa
from phonograph.fsa.search import best_paths
from phonograph.fsa.search.arrays import Indices, as_numpy, beside
from phonograph.fsa.search.checks import check_columns
from phonograph.fsa.search.layout_cache import LayoutCache, have_same_arcs
from phonograph.fsa.search.segments import Segments
from phonograph.fsa.search.trellis import lay_out
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor

MIN_SHARED_ARCS = 1_000
"""Copies of a smaller graph cost less to lay out again than to search apart from the other graphs."""

MAX_EXACT_ARCS = 20_000
"""The best path through a graph of at most this size is exact, whatever the beam."""

MIN_BEAM = 20.0
"""k2 widens a narrow beam until `min_active_states` are alive. Our search has no such floor, so it starts wide."""

BEAM_ATTEMPTS = 3
"""How often a search is tried, each time twice as wide, until some path reaches the final state."""

# Scripts copy their denominator at every step. The second place is for the numerator of a batch of one.
_layouts = LayoutCache(size=2)


class Pruning(NamedTuple):
    """How the best path through a large graph is searched for."""

    beam: float
    max_active: int
    allow_partial: bool


def sum_over_paths(graphs: Sequence[Fsa], segments: Segments, rows: Indices) -> "Tensor":
    """Return the float64 total of each graph over the segment at its place in `rows`, with gradients."""
    from phonograph.fsa.search.autograd import total_scores

    totals, order = [], []
    for members, distinct in _group_copies(graphs):
        layout = _layouts.get(distinct[0]) if len(distinct) == 1 else lay_out(distinct)
        scores, lengths = segments.select(rows[members])
        check_columns(layout.num_tokens, scores)
        totals.append(total_scores(layout.trellis, scores, lengths, None)[0])
        order += members
    return totals[0] if len(totals) == 1 else import_torch().cat(totals)[beside(totals[0], np.argsort(order))]


def find_best_arcs(
    graphs: Sequence[Fsa], segments: Segments, rows: Indices, pruning: Pruning | None
) -> list[Indices | None]:
    """Return for each graph its best path's arc at each frame, or None if no path fits."""
    found: list[Indices | None] = [None] * len(graphs)
    networks: dict[Fsa, Network] = {}

    def search_with_beam(member: int, pruning: Pruning) -> Indices | None:
        graph, row = graphs[member], rows[member]
        frames = as_numpy(segments.scores[row, : segments.lengths[row]])
        if graph not in networks:
            graph.check()
            check_columns(graph.labels.max(initial=0) + 1, frames)
            networks[graph] = Network(graph.offsets, graph.destinations, graph.labels, graph.weights)
        _check_is_number(frames.max(initial=0.0), row)
        return _beam_arcs(networks[graph], frames, pruning) if graph.num_arcs else None

    for members, distinct in _group_copies(graphs):
        if pruning and max(graph.num_arcs for graph in distinct) > MAX_EXACT_ARCS:
            for member in members:
                found[member] = search_with_beam(member, pruning)
            continue
        scores, lengths = segments.select(rows[members])
        detached = [graph.detach() for graph in distinct]
        paths = best_paths(detached, scores.detach(), lengths, threads=import_torch().get_num_threads())
        for member, arcs, score, length in zip(members, *map(as_numpy, paths), lengths, strict=True):
            _check_is_number(score, rows[member])
            if score > -math.inf:
                found[member] = arcs[:length]
            elif pruning and pruning.allow_partial:
                found[member] = search_with_beam(member, pruning)
    return found


def _beam_arcs(network: Network, frames: np.ndarray, pruning: Pruning) -> Indices | None:
    partial = None
    for attempt in range(BEAM_ATTEMPTS):
        beam, max_active = max(pruning.beam, MIN_BEAM) * 2**attempt, pruning.max_active * 2**attempt
        search = BeamSearch(network, beam=beam, max_active=max_active)
        try:
            search.feed(frames)
            partial = search.best().arcs.astype(np.int64) if pruning.allow_partial else None
            return search.finish()[0].arcs.astype(np.int64)
        except NoPathError:
            continue
    return partial


def _check_is_number(score: float, row: int) -> None:
    if not score < math.inf:
        raise InputError(f"Segment {row} or its graph holds NaN or +inf, so no path is the best.")


def _group_copies(graphs: Sequence[Fsa]) -> Iterator[tuple[list[int], list[Fsa]]]:
    """Yield the places of graphs to search at once, with the one graph that they share or with a graph for each."""
    copies: dict[Fsa, list[int]] = {}
    for place, graph in enumerate(graphs):
        if graph not in copies and graph.num_arcs >= MIN_SHARED_ARCS:
            graph = next((known for known in copies if _are_copies(known, graph)), graph)
        copies.setdefault(graph, []).append(place)
    others: list[int] = []
    for graph, places in copies.items():
        if len(places) == len(graphs) or (len(places) > 1 and graph.num_arcs >= MIN_SHARED_ARCS):
            yield places, [graph]
        else:
            others += places
    if others := sorted(others):
        yield others, [graphs[place] for place in others]


def _are_copies(first: Fsa, second: Fsa) -> bool:
    """Learnable scores must be the very same, for each tensor is owed its own gradient."""
    if not have_same_arcs(first, second):
        return False
    is_learnable = first.requires_grad or second.requires_grad
    return first.scores is second.scores or (not is_learnable and np.array_equal(first.weights, second.weights))
