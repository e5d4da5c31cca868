"""Removing epsilon arcs, by joining each run of them to the arc before it or the arc after it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.arc_values import follow
from phonograph.fsa.disjoint_union import Union, on_unions
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import kernel
from phonograph.fsa.ops.arrange import add_epsilon_self_loops
from phonograph.fsa.ragged import Ints, Mask, Offsets, Ragged, sorted_offsets
from phonograph.fsa.vector import Graphs, operation

MAX_RUN_STEPS = 30_000_000
MAX_ARCS = 500_000_000


class _Stage(NamedTuple):
    """The arcs so far, each of which stands for a path of the input, whose arcs have these weights."""

    num_states: int
    weights: NDArray[np.float32]
    sources: Ints
    destinations: Ints
    labels: Ints
    paths: Ragged

    @classmethod
    def of(cls, fsa: Fsa) -> "_Stage":
        arcs = fsa.sources.copy(), fsa.destinations.copy(), fsa.labels.copy()
        return cls(fsa.num_states, fsa.weights, *arcs, Ragged.of(np.arange(fsa.num_arcs, dtype=np.int32)))

    def scores(self, walks: Ints) -> NDArray[np.float32]:
        """Return the score of each arc in a table of arcs."""
        return follow(self.weights, self.paths.take(walks.ravel())).reshape(walks.shape)


class _Runs(NamedTuple):
    """Paths of epsilons, the empty ones included, grouped by the state that they leave."""

    offsets: Offsets
    origins: Ints
    ends: Ints
    paths: Ragged


def _remove_from_union(union: Union, *, best_only: bool = False) -> tuple[Union, Ragged]:
    stage = _join_backward(_Stage.of(union.graph), union.starts, best_only)
    graph, arc_map = _finish(union.graph, _join_forward(stage, best_only))
    return Union(graph, union.starts), arc_map


@operation
@on_unions(_remove_from_union)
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
    union, arc_map = _remove_from_union(Union(fsa, np.array([0, fsa.num_states - 1])), best_only=best_only)
    return union.graph, arc_map


def remove_epsilon_and_add_self_loops(fsa: Graphs) -> Graphs:
    """Return `add_epsilon_self_loops(remove_epsilon(fsa))`."""
    return add_epsilon_self_loops(remove_epsilon(fsa))


def remove_epsilon_forward(fsa: Fsa) -> tuple[Fsa, Ragged]:
    """Remove epsilons so that no other arc changes its destination; return the result and its arc map."""
    return _finish(fsa, _join_forward(_Stage.of(fsa), best_only=False))


def _finish(fsa: Fsa, stage: _Stage) -> tuple[Fsa, Ragged]:
    return fsa.derive(fsa.num_states, stage.sources, stage.destinations, stage.labels, stage.paths), stage.paths


def _join_backward(stage: _Stage, starts: Offsets, best_only: bool) -> _Stage:
    """Join to the arcs before them those epsilons for which that makes fewer arcs, such as those of back-off."""
    chosen = (stage.labels == 0) & (stage.sources != stage.destinations)
    chosen[chosen] = ~np.isin(stage.sources[chosen], starts)
    if not chosen.any():
        return stage
    arriving, leaving = (np.bincount(ends, minlength=stage.num_states) for ends in (stage.destinations, stage.sources))
    sources, destinations = stage.sources[chosen], stage.destinations[chosen]
    leaving_soon = leaving + np.bincount(sources, leaving[destinations], stage.num_states)  # With one more epsilon.
    chosen[chosen] = arriving[sources] <= leaving_soon[destinations]
    runs, kept = _find_runs(stage, chosen, best_only), _indices(~chosen)
    arcs, run_of = _pair_with_rows(runs.offsets, stage.destinations[kept])
    arcs = kept[arcs]
    paths = _splice(stage.paths, arcs, runs.paths, run_of)
    return _Stage(*stage[:2], stage.sources[arcs], runs.ends[run_of], stage.labels[arcs], paths)


def _join_forward(stage: _Stage, best_only: bool) -> _Stage:
    """Join all epsilons to the arcs after them."""
    if stage.labels.all():
        return stage
    runs, kept = _find_runs(stage, stage.labels == 0, best_only), _indices(stage.labels != 0)
    run_of, arcs = _pair_with_rows(_offsets_among(stage, kept), runs.ends)
    arcs = kept[arcs]
    paths = _splice(runs.paths, run_of, stage.paths, arcs)
    return _Stage(*stage[:2], runs.origins[run_of], stage.destinations[arcs], stage.labels[arcs], paths)


def _find_runs(stage: _Stage, usable: Mask, best_only: bool) -> _Runs:
    """List the paths of usable arcs that visit no state twice, all those of one length at a time."""
    epsilons, states = _indices(usable), np.arange(stage.num_states, dtype=np.int32)
    offsets = _offsets_among(stage, epsilons)
    origins, ends, paths = [states], [states], [Ragged(np.zeros(len(states) + 1, np.int64), states[:0])]
    walks, steps = np.empty((len(states), 0), np.int32), 0
    while count := _count_items(offsets, ends[-1]):
        steps += count * (walks.shape[1] + 1)
        if steps > MAX_RUN_STEPS:
            raise InputError(
                f"The runs of epsilons in this graph take over {MAX_RUN_STEPS:,} steps to list. "
                "If the best run between two states is enough, use best_only=True."
            )
        shorter, following = _pair_with_rows(offsets, ends[-1])
        walks = _drop_cycles(stage, np.column_stack([walks[shorter], epsilons[following]]))
        if best_only:
            scores = stage.scores(walks).sum(axis=1)
            walks = walks[_best(stage.sources[walks[:, 0]], stage.destinations[walks[:, -1]], scores)]
        origins.append(stage.sources[walks[:, 0]])
        ends.append(stage.destinations[walks[:, -1]])
        pieces = stage.paths.take(walks.ravel())
        paths.append(Ragged(pieces.offsets[:: walks.shape[1]], pieces.values))

    origin, end, path = np.concatenate(origins), np.concatenate(ends), Ragged.join(paths)
    order = _best(origin, end, follow(stage.weights, path)) if best_only else np.argsort(origin, kind="stable")
    return _Runs(sorted_offsets(origin[order], stage.num_states), origin[order], end[order], path.take(order))


def _drop_cycles(stage: _Stage, walks: Ints) -> Ints:
    revisits = stage.sources[walks] == stage.destinations[walks[:, -1:]]
    if not revisits.any():
        return walks
    cycle_scores = np.where(revisits.cumsum(axis=1) > 0, stage.scores(walks), 0).sum(axis=1)
    if cycle_scores.max() > 1e-5:
        state = stage.destinations[walks[cycle_scores.argmax(), -1]]
        raise InputError(f"A cycle of epsilons through state {state} raises the score, so that no path is the best.")
    return walks[~revisits.any(axis=1)]


def _best(origins: Ints, ends: Ints, scores: NDArray[np.float32]) -> Offsets:
    """Choose the best path between each two states, in order of origin."""
    keys = origins.astype(np.int64) << 32 | ends
    order = np.lexsort([-scores, keys])
    return order[np.unique(keys[order], return_index=True)[1]]


def _indices(chosen: Mask) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)


def _offsets_among(stage: _Stage, arcs: Ints) -> Offsets:
    return sorted_offsets(stage.sources[arcs], stage.num_states)


def _pair_with_rows(offsets: Offsets, rows: Ints) -> tuple[Ints, Ints]:
    """Return, for each item of each chosen row, the place of that choice and the position of the item."""
    if (count := _count_items(offsets, rows)) > MAX_ARCS:
        raise InputError(f"Without epsilons this graph would have {count:,} arcs; the limit is {MAX_ARCS:,}.")
    choices, items = np.empty(count, np.int32), np.empty(count, np.int32)
    _list_items(offsets, rows, choices, items)
    return choices, items


def _splice(heads: Ragged, head_rows: Ints, tails: Ragged, tail_rows: Ints) -> Ragged:
    """Return each chosen row of `heads` followed by the chosen row of `tails`."""
    size = _count_items(heads.offsets, head_rows) + _count_items(tails.offsets, tail_rows)
    offsets, values = np.zeros(len(head_rows) + 1, np.int64), np.empty(size, np.int32)
    _copy_rows(heads.offsets, heads.values, head_rows, tails.offsets, tails.values, tail_rows, offsets, values)
    return Ragged(offsets, values)


@kernel
def _count_items(offsets: Offsets, rows: Ints) -> int:
    count = 0
    for row in rows:
        count += offsets[row + 1] - offsets[row]
    return count


@kernel
def _list_items(offsets: Offsets, rows: Ints, choices: Ints, items: Ints) -> None:
    count = 0
    for choice, row in enumerate(rows):
        for item in range(offsets[row], offsets[row + 1]):
            choices[count], items[count] = choice, item
            count += 1


@kernel
def _copy_rows(
    head_offsets: Offsets,
    heads: Ints,
    head_rows: Ints,
    tail_offsets: Offsets,
    tails: Ints,
    tail_rows: Ints,
    offsets: Offsets,
    values: Ints,
) -> None:
    count = 0
    for row in range(len(head_rows)):
        for item in range(head_offsets[head_rows[row]], head_offsets[head_rows[row] + 1]):
            values[count], count = heads[item], count + 1
        for item in range(tail_offsets[tail_rows[row]], tail_offsets[tail_rows[row] + 1]):
            values[count], count = tails[item], count + 1
        offsets[row + 1] = count
