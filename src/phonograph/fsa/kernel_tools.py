"""What the kernels of the operations share: growing arrays, sorting in place, and a table of the states made so far.

A kernel that builds a graph never allocates: it returns when it runs out of room, and is called again with more.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints, Offsets
from phonograph.runtime.jit import compiler

kernel = compiler()
# Counting references to the arrays in named tuples would take most of the time of a kernel that allocates nothing.
bare_kernel = compiler(_nrt=False)
inlined = njit(_nrt=False, forceinline=True)  # type: ignore[call-overload]

NONE = -1


class Arcs(NamedTuple):
    """A graph as kernels see it. Labels are unsigned, so that -1 sorts last."""

    offsets: Offsets
    labels: NDArray[np.uint32]
    destinations: Ints


def arcs_of(fsa: Fsa) -> Arcs:
    """Return a graph's arrays, checked, since kernels trust them."""
    fsa.check()
    offsets = first_arcs(np.array([0, fsa.num_states]), np.array([0, fsa.num_arcs]), fsa.sources)
    return Arcs(offsets, np.asarray(fsa.labels).view(np.uint32), fsa.destinations)


def with_room(array: NDArray, length: int) -> NDArray:
    """Return `array`, or if it is shorter than `length` a copy with more room, which takes no memory until used."""
    if length <= len(array):
        return array
    larger = np.empty(4 * length, array.dtype)
    larger[: len(array)] = array
    return larger


@inlined
def _rank(labels: NDArray[np.uint32], destinations: Ints, arc: int) -> np.uint64:
    return np.uint64(labels[np.uint64(arc)]) << np.uint64(32) | np.uint64(destinations[np.uint64(arc)])


@inlined
def _precedes(labels: NDArray[np.uint32], destinations: Ints, arc: int, other: int) -> bool:
    own, theirs = _rank(labels, destinations, arc), _rank(labels, destinations, other)
    return (own < theirs) | ((own == theirs) & (arc < other))


@inlined
def sort_arcs(labels: NDArray[np.uint32], destinations: Ints, order: Ints, start: int, end: int) -> None:
    """Fill `order[start:end]` with the arcs from `start` to `end`, by label and then destination.

    Shell's sort suits the short, nearly sorted runs that a state's arcs are, and allocates nothing.
    """
    for arc in range(start, end):
        order[arc] = arc
    gap = 1
    while 9 * gap < end - start:
        gap = 3 * gap + 1
    while gap:
        for position in range(start + gap, end):
            arc, hole = order[position], position
            while hole - gap >= start and _precedes(labels, destinations, arc, order[hole - gap]):
                order[hole] = order[hole - gap]
                hole -= gap
            order[hole] = arc
        gap //= 3


@kernel
def sorted_order(arcs: Arcs) -> Ints:
    """Return the arc map that sorts each state's arcs."""
    order = np.empty(len(arcs.labels), np.int32)
    for state in range(len(arcs.offsets) - 1):
        sort_arcs(arcs.labels, arcs.destinations, order, arcs.offsets[state], arcs.offsets[state + 1])
    return order


@kernel
def first_arcs(state_offsets: Offsets, arc_offsets: Offsets, sources: Ints) -> Offsets:
    """Return where the arcs of each state of some joined graphs start, and then where the last one's end."""
    offsets = np.zeros(state_offsets[-1] + 1, np.int64)
    for graph in range(len(state_offsets) - 1):
        for arc in range(arc_offsets[graph], arc_offsets[graph + 1]):
            offsets[state_offsets[graph] + sources[arc] + 1] = arc + 1
    for state in range(1, len(offsets)):
        offsets[state] = max(offsets[state], offsets[state - 1])
    return offsets


class HashTable(NamedTuple):
    """A hash table of states, chained: `heads` has a state of each bucket, and `links` the next one of each state."""

    keys: NDArray[np.int64]
    heads: Ints
    links: Ints

    @classmethod
    def of(cls, keys: NDArray[np.int64], room: int = 2048) -> "HashTable":
        """Return a table of the states that have these keys, with room for at least `room` states."""
        size = 1 << (room - 1).bit_length()
        table = cls(np.empty(size, np.int64), np.full(size, NONE, np.int32), np.empty(size, np.int32))
        _enter_all(table, keys)
        return table

    def with_room(self, num_states: int, room: int) -> "HashTable":
        return self if room <= len(self.keys) else HashTable.of(self.keys[:num_states], room)


@inlined
def bucket(table: HashTable, key: int) -> int:
    # Keys that differ by little share a cache line, and searches visit such keys in turn.
    return (key + (key >> 32) * 2654435761) & (len(table.heads) - 1)


@inlined
def enter(table: HashTable, state: int, key: int) -> None:
    table.keys[state] = key
    table.links[state] = table.heads[bucket(table, key)]
    table.heads[bucket(table, key)] = state


@bare_kernel
def _enter_all(table: HashTable, keys: NDArray[np.int64]) -> None:
    for state in range(len(keys)):
        enter(table, state, keys[state])
