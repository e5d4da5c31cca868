"""Operations that reorder, drop or add arcs, and leave what a graph accepts as it is."""

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.arc_values import follow
from phonograph.fsa.disjoint_union import Union, ignores_start, on_unions
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import Arcs, arcs_of, kernel, sorted_order
from phonograph.fsa.ragged import Ints, Mask, Offsets, gather, offsets_of
from phonograph.fsa.vector import operation


def select(fsa: Fsa, arcs: NDArray[np.integer], numbers: Ints | None = None) -> tuple[Fsa, Ints]:
    """Return the graph of the chosen arcs, with its states given new `numbers`, and its arc map."""
    arcs, num_states = arcs.astype(np.int32, copy=False), fsa.num_states
    sources, destinations, labels = (gather(values, arcs) for values in (fsa.sources, fsa.destinations, fsa.labels))
    if numbers is not None and num_states:
        num_states, sources, destinations = numbers[-1] + 1, gather(numbers, sources), gather(numbers, destinations)
    return fsa.derive(num_states, sources, destinations, labels, arcs), arcs


@operation
@ignores_start
def arc_sort(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Order each state's arcs by label, with -1 last, and then by destination."""
    graph = fsa.replace(sources=fsa.sources.copy())
    return graph, arc_sort_(graph)


def arc_sort_(fsa: Fsa) -> Ints:
    """Sort a graph itself, one array at a time so that it is never held twice, and return the arc map."""
    order = sorted_order(arcs_of(fsa))
    for name in ("destinations", "labels", "scores", *fsa.attributes):
        setattr(fsa, name, follow(getattr(fsa, name), order))
    return order


def _connect_union(union: Union) -> tuple[Union, Ints]:
    useful = accessible(union.graph, union.starts[:-1]) & coaccessible(union.graph)
    graph, arcs = _keep_states(union.graph, useful)
    return Union(graph, offsets_of(useful)[union.starts]), arcs


@operation
@on_unions(_connect_union)
def connect(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Drop the states that lie on no path from the start to the end. A graph with no path becomes empty."""
    return _keep_states(fsa, accessible(fsa) & coaccessible(fsa))


def _keep_states(fsa: Fsa, useful: Mask) -> tuple[Fsa, Ints]:
    if useful.all():
        return fsa.clone(), np.arange(fsa.num_arcs, dtype=np.int32)
    arcs = np.flatnonzero(gather(useful, fsa.sources) & gather(useful, fsa.destinations))
    return select(fsa, arcs, np.cumsum(useful, dtype=np.int32) - 1)


@operation
def top_sort(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Drop the states that cannot be reached, and number the rest so that no arc leads to a lower one.

    Raises:
        InputError: If the graph has a cycle other than a self-loop.
    """
    order = topological_order(fsa)
    if order is None:
        raise InputError("This graph has a cycle, so its states cannot be put in order.")
    numbers = np.full(fsa.num_states, -1, np.int32)
    numbers[order] = np.arange(len(order))
    arcs = np.flatnonzero(numbers[fsa.sources] >= 0)
    return select(fsa, arcs[np.argsort(numbers[fsa.sources[arcs]], kind="stable")], numbers)


@operation
@ignores_start
def add_epsilon_self_loops(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Give each state but the final one a first arc to itself, with label and score 0."""
    states = np.arange(max(fsa.num_states - 1, 0), dtype=np.int32)
    counts = np.bincount(fsa.sources, minlength=len(states)) + 1
    sources, loops = np.repeat(states, counts), offsets_of(counts)[:-1]
    arc_map = np.arange(-1, len(sources) - 1, dtype=np.int32) - sources
    arc_map[loops] = -1
    destinations = follow(fsa.destinations, arc_map)
    destinations[loops] = states
    return fsa.derive(fsa.num_states, sources, destinations, follow(fsa.labels, arc_map), arc_map), arc_map


@operation
@ignores_start
def remove_epsilon_self_loops(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Drop the arcs with label 0 from a state to itself."""
    return select(fsa, np.flatnonzero((fsa.labels != 0) | (fsa.sources != fsa.destinations)))


def accessible(fsa: Fsa, starts: Offsets | None = None) -> Mask:
    """Tell which states can be reached from the start, or from any of a union's."""
    arcs = arcs_of(fsa)
    return _reach(arcs.offsets, arcs.destinations, np.array([0]) if starts is None else starts)


def coaccessible(fsa: Fsa) -> Mask:
    """Tell from which states the final one can be reached."""
    fsa.check()
    return _reach(*_predecessors(fsa.sources, fsa.destinations, fsa.num_states), np.array([fsa.num_states - 1]))


def topological_order(fsa: Fsa) -> Ints | None:
    """Return the accessible states, each after all that lead to it and the final one last; None if they form a cycle.

    Self-loops do not count as cycles.
    """
    if fsa.num_states < 2:
        return np.arange(fsa.num_states, dtype=np.int32)
    reached = accessible(fsa)
    counted = gather(reached, fsa.sources) & (fsa.sources != fsa.destinations)
    waiting = np.bincount(fsa.destinations[counted], minlength=fsa.num_states)
    if waiting[0]:
        return None
    order = _release(arcs_of(fsa), waiting)
    return order if len(order) == reached[:-1].sum() + 1 else None


@kernel
def _predecessors(sources: Ints, destinations: Ints, num_states: int) -> tuple[Offsets, Ints]:
    """Group the arcs' sources by destination, with a counting sort."""
    offsets, grouped = np.zeros(num_states + 1, np.int64), np.empty(len(sources), np.int32)
    for destination in destinations:
        offsets[destination] += 1
    for state in range(num_states):
        offsets[state + 1] += offsets[state]
    for arc in range(len(sources)):
        offsets[destinations[arc]] -= 1
        grouped[offsets[destinations[arc]]] = sources[arc]
    return offsets, grouped


@kernel
def _reach(offsets: Offsets, neighbours: Ints, origins: Offsets) -> Mask:
    reached = np.zeros(len(offsets) - 1, np.bool_)
    if not len(reached):
        return reached
    queue = np.empty(len(reached), np.int32)
    for place, origin in enumerate(origins):
        queue[place], reached[origin] = origin, True
    done, queued = 0, len(origins)
    while done < queued:
        for arc in range(offsets[queue[done]], offsets[queue[done] + 1]):
            if not reached[neighbours[arc]]:
                reached[neighbours[arc]] = True
                queue[queued] = neighbours[arc]
                queued += 1
        done += 1
    return reached


@kernel
def _release(arcs: Arcs, waiting: Offsets) -> Ints:
    """Kahn's algorithm: a state is released when no arc into it is still `waiting`."""
    final = len(waiting) - 1
    order = np.empty(len(waiting), np.int32)
    order[0] = 0
    done, released = 0, 1
    while done < released:
        state = order[done]
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            destination = arcs.destinations[arc]
            if destination != state and destination != final:
                waiting[destination] -= 1
                if not waiting[destination]:
                    order[released] = destination
                    released += 1
        done += 1
    order[released] = final
    return order[: released + 1]
