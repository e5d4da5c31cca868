"""The breadth-first search over pairs of states behind `intersect` and `compose`.

A state's key packs a state of each graph with one bit. Between two matches, `a` takes all its epsilons before `b` takes
any, so that no pair of paths counts twice: the bit says that `b` has begun, and `a` must wait.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.kernel_tools import NONE, Arcs, HashTable, bare_kernel, bucket, enter, inlined, with_room
from phonograph.fsa.ragged import Ints, Offsets


class Side(NamedTuple):
    """Graphs end to end, with each state's arcs sorted by the labels to match, and the places that those arcs had."""

    state_offsets: Offsets
    arcs: Arcs
    order: Ints


class Pairs(NamedTuple):
    """The arcs of products, and the arc of each side that each takes, or -1."""

    sources: Ints
    destinations: Ints
    a_arcs: Ints
    b_arcs: Ints


class Progress(NamedTuple):
    """The product at hand, how many of its states have their arcs, how many it has, and the arcs of all products."""

    graph: int
    done: int
    num_states: int
    num_arcs: int


def pair_up(a: Side, b: Side, count: int, skip_epsilons: bool) -> tuple[Offsets, Offsets, Pairs]:
    """Return where the states and the arcs of `count` products start, and the arcs. A single graph is in them all."""
    room = 1024 + min(8 * len(b.order), 1 << 22)
    table, pairs = HashTable.of(np.zeros(0, np.int64)), Pairs._make(np.empty(room, np.int32) for _ in Pairs._fields)
    offsets, at = np.zeros((2, count + 1), np.int64), Progress(0, 0, 0, 0)
    while at.graph < count:
        at, more = _expand_all(a, b, skip_epsilons, table, pairs, offsets, at)
        table = table.with_room(at.num_states, at.num_states + more)
        pairs = Pairs._make(with_room(column, at.num_arcs + more) for column in pairs)
    return offsets[0], offsets[1], Pairs._make(column[: at.num_arcs] for column in pairs)


@inlined
def _seek(labels: NDArray[np.uint32], start: int, end: int, label: int) -> int:
    """Return the first arc whose label is at least `label`."""
    while start < end:
        middle = (start + end) >> 1
        is_below = labels[np.uint64(middle)] < label
        start, end = start + is_below * (middle + 1 - start), middle + is_below * (end - middle)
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
def _find(table: HashTable, key: int) -> int:
    state = table.heads[bucket(table, key)]
    while state != NONE and table.keys[state] != key:
        state = table.links[state]
    return state


@inlined
def _expand(
    a: Arcs, b: Arcs, skip_epsilons: bool, table: HashTable, pairs: Pairs, at: Progress
) -> tuple[Progress, int]:
    """Give a product's states their arcs; return how far that got, and the arcs of a state that did not fit, or 0."""
    final_key = (len(a.offsets) - 2) << 32 | (len(b.offsets) - 2) << 1
    graph, done, num_states, num_arcs = at
    while done < num_states:
        key = table.keys[done]
        end = _match(a, b, key, skip_epsilons, pairs, num_arcs)
        if end > len(pairs.sources) or num_states + end - num_arcs > len(table.keys):
            return Progress(graph, done, num_states, num_arcs), end - num_arcs
        for arc in range(num_arcs, end):
            next_key = _successor(a, b, key, pairs.a_arcs[arc], pairs.b_arcs[arc])
            destination = _find(table, next_key)
            if destination == NONE and next_key != final_key:
                destination = num_states
                enter(table, destination, next_key)
                num_states += 1
            pairs.sources[arc], pairs.destinations[arc] = done, destination
        done, num_arcs = done + 1, end
    return Progress(graph, done, num_states, num_arcs), 0


@inlined
def _graph(side: Side, number: int) -> Arcs:
    number %= len(side.state_offsets) - 1
    offsets = side.arcs.offsets[side.state_offsets[number] : side.state_offsets[number + 1] + 1]
    return Arcs(offsets, side.arcs.labels, side.arcs.destinations)


@inlined
def _finish(pairs: Pairs, start: int, end: int, a_order: Ints, b_order: Ints, final: int) -> None:
    for arc in range(start, end):
        if pairs.destinations[arc] == NONE:
            pairs.destinations[arc] = final
        if pairs.a_arcs[arc] != NONE:
            pairs.a_arcs[arc] = a_order[pairs.a_arcs[arc]]
        if pairs.b_arcs[arc] != NONE:
            pairs.b_arcs[arc] = b_order[pairs.b_arcs[arc]]


@bare_kernel
def _expand_all(
    a: Side, b: Side, skip_epsilons: bool, table: HashTable, pairs: Pairs, offsets: Offsets, at: Progress
) -> tuple[Progress, int]:
    """Build one product after another, until all are done or a state does not fit."""
    for graph in range(at.graph, offsets.shape[1] - 1):
        a_arcs, b_arcs = _graph(a, graph), _graph(b, graph)
        if not at.num_states and a_arcs.offsets[0] < a_arcs.offsets[-1] and b_arcs.offsets[0] < b_arcs.offsets[-1]:
            enter(table, 0, 0)
            at = Progress(graph, 0, 1, at.num_arcs)
        at, more = _expand(a_arcs, b_arcs, skip_epsilons, table, pairs, at)
        if more:
            return at, more
        _finish(pairs, offsets[1, graph], at.num_arcs, a.order, b.order, at.num_states)
        offsets[0, graph + 1] = offsets[0, graph] + at.num_states + (at.num_states > 0)
        offsets[1, graph + 1] = at.num_arcs
        for state in range(at.num_states):
            table.heads[bucket(table, table.keys[state])] = NONE
        at = Progress(graph + 1, 0, 0, at.num_arcs)
    return at, 0
