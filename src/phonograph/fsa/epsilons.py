"""Removing epsilon arcs, by joining each run of them to the arc before it or the arc after it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.arc_values import follow
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints, Offsets, Ragged, offsets_of, spread
from phonograph.fsa.vector import operation

Mask = NDArray[np.bool_]

MAX_RUN_STEPS = 30_000_000
MAX_ARCS = 500_000_000


class _Runs(NamedTuple):
    """The paths of epsilons, grouped by the state they leave. The empty ones count."""

    offsets: Offsets
    ends: Ints
    arcs: Ragged


@operation
def remove_epsilon(fsa: Fsa, *, best_only: bool = False) -> tuple[Fsa, Ragged]:
    """Return the graph without arcs of label 0. Attributes that are labels become ragged, and lose their zeros.

    Every path stays a path of its own, so both best paths and total scores are kept. The exception is a cycle of
    epsilons, which no path goes round. Some states may be left unreachable, which `connect` drops.

    Args:
        best_only: Of the runs of epsilons between two states keep the best alone, as k2 does.

    Raises:
        InputError: If a cycle of epsilons raises the score, or the runs are too many to list.
    """
    fsa.check()
    is_epsilon = fsa.labels == 0
    early = _cheaper_to_join_early(fsa, is_epsilon)
    if not early.any():
        return join_forward(fsa, best_only)
    partial, first_map = _join_backward(fsa, early, best_only)
    if partial.labels.all():
        return partial, first_map
    graph, second_map = join_forward(partial, best_only)
    steps = first_map.take(second_map.values)
    return graph, Ragged(steps.offsets[second_map.offsets], steps.values)


def join_forward(fsa: Fsa, best_only: bool = False) -> tuple[Fsa, Ragged]:
    """Remove all epsilons by joining them to the arcs after them, so that no arc changes its destination."""
    is_epsilon = fsa.labels == 0
    runs = _find_runs(fsa, is_epsilon, best_only)
    kept = np.flatnonzero(~is_epsilon).astype(np.int32)
    counts, positions = _spread_within_limit(_offsets_among(fsa, kept), runs.ends)
    arcs, run_of = kept[positions], np.repeat(np.arange(len(runs.ends)), counts)
    sources = np.repeat(np.arange(fsa.num_states), np.diff(runs.offsets))[run_of]
    before = runs.arcs.take(run_of)
    arc_map = _insert(before, before.offsets[1:], arcs)
    return fsa.derive(fsa.num_states, sources, fsa.destinations[arcs], fsa.labels[arcs], arc_map), arc_map


def _join_backward(fsa: Fsa, chosen: Mask, best_only: bool) -> tuple[Fsa, Ragged]:
    """Remove the chosen epsilons, none of which leaves the start, by joining them to the arcs before them."""
    runs = _find_runs(fsa, chosen, best_only)
    kept = np.flatnonzero(~chosen).astype(np.int32)
    counts, run_of = _spread_within_limit(runs.offsets, fsa.destinations[kept])
    arcs = np.repeat(kept, counts)
    after = runs.arcs.take(run_of)
    arc_map = _insert(after, after.offsets[:-1], arcs)
    return fsa.derive(fsa.num_states, fsa.sources[arcs], runs.ends[run_of], fsa.labels[arcs], arc_map), arc_map


def _cheaper_to_join_early(fsa: Fsa, is_epsilon: Mask) -> Mask:
    """Choose the epsilons that have fewer arcs before them than after them, such as those of back-off."""
    early = is_epsilon & (fsa.sources > 0) & (fsa.sources != fsa.destinations)
    if early.any():
        arriving, leaving = (np.bincount(ends, minlength=fsa.num_states) for ends in (fsa.destinations, fsa.sources))
        early[early] = arriving[fsa.sources[early]] <= leaving[fsa.destinations[early]]
    return early


def _find_runs(fsa: Fsa, usable: Mask, best_only: bool) -> _Runs:
    """List the paths of usable arcs that visit no state twice, all those of one length at a time."""
    epsilons = np.flatnonzero(usable).astype(np.int32)
    offsets = _offsets_among(fsa, epsilons)
    states = np.arange(fsa.num_states, dtype=np.int32)
    origins, ends, paths = [states], [states], [np.empty((fsa.num_states, 0), np.int32)]
    steps = 0
    while len(ends[-1]):
        steps += int(np.diff(offsets)[ends[-1]].sum()) * len(paths)
        if steps > MAX_RUN_STEPS:
            raise InputError(
                f"The runs of epsilons in this graph take over {MAX_RUN_STEPS:,} steps to list. "
                "If the best run between two states is enough, use best_only=True."
            )
        counts, positions = spread(offsets, ends[-1])
        longer = _drop_cycles(fsa, np.column_stack([np.repeat(paths[-1], counts, axis=0), epsilons[positions]]))
        if best_only:
            longer = longer[_find_best(fsa, fsa.sources[longer[:, 0]], fsa.destinations[longer[:, -1]], _rows(longer))]
        origins.append(fsa.sources[longer[:, 0]])
        ends.append(fsa.destinations[longer[:, -1]])
        paths.append(longer)

    origin, end, arcs = np.concatenate(origins), np.concatenate(ends), Ragged.join(map(_rows, paths))
    order = _find_best(fsa, origin, end, arcs) if best_only else np.argsort(origin, kind="stable")
    return _Runs(offsets_of(np.bincount(origin[order], minlength=fsa.num_states)), end[order], arcs.take(order))


def _drop_cycles(fsa: Fsa, paths: Ints) -> Ints:
    revisits = fsa.sources[paths] == fsa.destinations[paths[:, -1:]]
    if not revisits.any():
        return paths
    cycle_scores = np.where(revisits.cumsum(axis=1) > 0, fsa.weights[paths], 0).sum(axis=1)
    if cycle_scores.max() > 1e-5:
        state = fsa.destinations[paths[cycle_scores.argmax(), -1]]
        raise InputError(f"A cycle of epsilons through state {state} raises the score, so that no path is the best.")
    return paths[~revisits.any(axis=1)]


def _find_best(fsa: Fsa, origins: Ints, ends: Ints, paths: Ragged) -> Offsets:
    """Return the best path between each two states, in order of origin."""
    keys = origins.astype(np.int64) * fsa.num_states + ends
    order = np.lexsort([-follow(fsa.weights, paths), keys])
    return order[np.unique(keys[order], return_index=True)[1]]


def _rows(paths: Ints) -> Ragged:
    return Ragged(np.arange(len(paths) + 1) * paths.shape[1], paths.ravel())


def _offsets_among(fsa: Fsa, arcs: Ints) -> Offsets:
    return offsets_of(np.bincount(fsa.sources[arcs], minlength=fsa.num_states))


def _spread_within_limit(offsets: Offsets, rows: Ints) -> tuple[Offsets, Offsets]:
    if (num_arcs := np.diff(offsets)[rows].sum()) > MAX_ARCS:
        raise InputError(f"Without epsilons this graph would have {num_arcs:,} arcs; the limit is {MAX_ARCS:,}.")
    return spread(offsets, rows)


def _insert(paths: Ragged, positions: Offsets, arcs: Ints) -> Ragged:
    """Add one arc to each path, before the given position among all their values."""
    added = np.arange(len(paths) + 1)
    values, is_old = np.empty(len(paths.values) + len(arcs), np.int32), np.ones(len(paths.values) + len(arcs), bool)
    is_old[positions + added[:-1]] = False
    values[is_old], values[~is_old] = paths.values, arcs
    return Ragged(paths.offsets + added, values)
