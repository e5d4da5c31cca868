"""The breadth-first search over pairs of states behind `intersect` and `compose`.

A state's key packs a state of each graph with one bit. Between two matches, `a` takes all its epsilons before `b` takes
any, so that no pair of paths counts twice: the bit says that `b` has begun, and `a` must wait.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa._kernels import NONE, Arcs, Table, bare_kernel, bucket, enter, inlined, with_room
from phonograph.fsa.ragged import Ints


class Pairs(NamedTuple):
    """The arcs of a product, and the arc of each graph that each takes, or -1."""

    sources: Ints
    destinations: Ints
    a_arcs: Ints
    b_arcs: Ints


def pair_up(a: Arcs, a_order: Ints, b: Arcs, b_order: Ints, skip_epsilons: bool) -> tuple[int, Pairs]:
    """Return the count of states and the arcs of the product of two sorted graphs, whose arcs had these places."""
    table, pairs = Table.of(np.zeros(1, np.int64)), Pairs(*np.empty((4, 4096), np.int32))
    done, num_states, num_arcs = 0, 1, 0
    while done < num_states:
        done, num_states, num_arcs, more = _expand(a, b, skip_epsilons, table, pairs, done, num_states, num_arcs)
        table = table.with_room(num_states, num_states + more)
        pairs = Pairs(*(with_room(column, num_arcs + more) for column in pairs))
    pairs = Pairs(*(column[:num_arcs] for column in pairs))
    _finish(pairs, a_order, b_order, num_states)
    return num_states + 1, pairs


@inlined
def _seek(labels: NDArray[np.uint32], start: int, end: int, label: int) -> int:
    """Return the first arc whose label is at least `label`."""
    while start < end:
        middle = (start + end) >> 1
        if labels[middle] < label:
            start = middle + 1
        else:
            end = middle
    return start


@inlined
def _note(pairs: Pairs, count: int, a_arc: int, b_arc: int) -> int:
    if count < len(pairs.a_arcs):
        pairs.a_arcs[count], pairs.b_arcs[count] = a_arc, b_arc
    return count + 1


@inlined
def _match(a: Arcs, b: Arcs, key: int, skip_epsilons: bool, pairs: Pairs, count: int) -> int:
    """Note the pairs of arcs that leave a state, as far as there is room, and return the new count of all pairs."""
    a_state, b_state, a_waits = key >> 32, (key & 0xFFFFFFFF) >> 1, key & 1
    a_arc, a_end = a.offsets[a_state], a.offsets[a_state + 1]
    b_arc, b_end = b.offsets[b_state], b.offsets[b_state + 1]
    if skip_epsilons:
        while a_arc < a_end and a.labels[a_arc] == 0:
            if not a_waits:
                count = _note(pairs, count, a_arc, NONE)
            a_arc += 1
        while a_arc < a_end and b_arc < b_end and b.labels[b_arc] == 0:
            count = _note(pairs, count, NONE, b_arc)
            b_arc += 1
    while a_arc < a_end and b_arc < b_end:
        label = a.labels[a_arc]
        if label < b.labels[b_arc]:
            a_arc = _seek(a.labels, a_arc + 1, a_end, b.labels[b_arc])
        elif label > b.labels[b_arc]:
            b_arc = _seek(b.labels, b_arc + 1, b_end, label)
        else:
            partner = b_arc
            while partner < b_end and b.labels[partner] == label:
                count = _note(pairs, count, a_arc, partner)
                partner += 1
            a_arc += 1
    return count


@inlined
def _successor(a: Arcs, b: Arcs, key: int, a_arc: int, b_arc: int) -> int:
    a_state = key >> 32 if a_arc == NONE else a.destinations[a_arc]
    b_state = (key & 0xFFFFFFFF) >> 1 if b_arc == NONE else b.destinations[b_arc]
    a_waits = a_arc == NONE and a.labels[a.offsets[a_state]] == 0
    return a_state << 32 | b_state << 1 | a_waits


@inlined
def _find(table: Table, key: int) -> int:
    state = table.heads[bucket(table, key)]
    while state != NONE and table.keys[state] != key:
        state = table.links[state]
    return state


@bare_kernel
def _expand(
    a: Arcs, b: Arcs, skip_epsilons: bool, table: Table, pairs: Pairs, done: int, num_states: int, num_arcs: int
) -> tuple[int, int, int, int]:
    """Give states their arcs; return the three counts, and the arcs of the state that did not fit, if one did not."""
    final_key = (len(a.offsets) - 2) << 32 | (len(b.offsets) - 2) << 1
    while done < num_states:
        key = table.keys[done]
        end = _match(a, b, key, skip_epsilons, pairs, num_arcs)
        if end > len(pairs.sources) or num_states + end - num_arcs > len(table.keys):
            return done, num_states, num_arcs, end - num_arcs
        for arc in range(num_arcs, end):
            next_key = _successor(a, b, key, pairs.a_arcs[arc], pairs.b_arcs[arc])
            destination = _find(table, next_key)
            if destination == NONE and next_key != final_key:
                destination = num_states
                enter(table, destination, next_key)
                num_states += 1
            pairs.sources[arc], pairs.destinations[arc] = done, destination
        done, num_arcs = done + 1, end
    return done, num_states, num_arcs, 0


@bare_kernel
def _finish(pairs: Pairs, a_order: Ints, b_order: Ints, final: int) -> None:
    for arc in range(len(pairs.sources)):
        if pairs.destinations[arc] == NONE:
            pairs.destinations[arc] = final
        if pairs.a_arcs[arc] != NONE:
            pairs.a_arcs[arc] = a_order[pairs.a_arcs[arc]]
        if pairs.b_arcs[arc] != NONE:
            pairs.b_arcs[arc] = b_order[pairs.b_arcs[arc]]
