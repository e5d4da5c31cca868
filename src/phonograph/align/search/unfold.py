"""Turning a graph of units into a graph of frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.graph import UnitGraph
from phonograph.emissions import Topology, Unit
from phonograph.fsa import Fsa
from phonograph.fsa.kernel_tools import kernel
from phonograph.fsa.ops.product import Operand, compose_operands
from phonograph.fsa.ragged import Ints, Offsets, offsets_of
from phonograph.graphs.topologies import build_topo

MOST_PREBUILT_UNITS = 200
OUTSIDE = -1  # In place of a unit's own state, for the one before it or the one after it.


class UnitArcs(NamedTuple):
    """The arcs of each unit, one a frame, from `OUTSIDE` to `OUTSIDE`. They are indexed by the unit's id.

    Attributes:
        offsets: Unit `u` has the arcs from `offsets[u]` up to `offsets[u + 1]`.
        sizes: How many states of its own each unit has.
    """

    offsets: Offsets
    sizes: Ints
    sources: Ints
    destinations: Ints
    tokens: Ints
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, units: Sequence[Unit]) -> Self:
        """Return those of HMM units. The id 0 has a single arc with the label -1, to serve as a final arc."""
        rows = [[(OUTSIDE, OUTSIDE, -1, 0.0)], *map(_arcs_of, units)]
        sizes = np.array([1 + max(goal for _, goal, _, _ in row) for row in rows], np.int32)
        *structure, weights = zip(*(arc for row in rows for arc in row), strict=True)
        offsets, (sources, goals, tokens) = offsets_of([len(row) for row in rows]), np.array(structure, np.int32)
        return cls(offsets, sizes, sources, goals, tokens, np.array(weights, np.float32))


def _arcs_of(unit: Unit) -> list[tuple[int, int, int, float]]:
    moves, last = [(OUTSIDE, 0, 0.0), *unit.transitions], len(unit.tokens) - 1
    goes_on = any(source == last for source, _, _ in moves)
    staying = [(source, goal, unit.tokens[goal], weight) for source, goal, weight in moves if goal != last or goes_on]
    return staying + [(source, OUTSIDE, unit.tokens[last], weight) for source, goal, weight in moves if goal == last]


class Unfolder:
    """Gives each arc of a graph of units its frames.

    An HMM's states simply take the place of each arc. CTC has a rule between equal neighbours, so its topology is
    composed with the graph. That has an arc for each pair of units, so where those are many it is built for each
    graph's own.

    Attributes:
        hmm: The arcs of the units, unless the topology has a blank.
    """

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self.hmm = UnitArcs.of(topology.units) if topology.blank is None else None
        is_prebuilt = self.hmm is None and len(topology.units) <= MOST_PREBUILT_UNITS
        self._whole = Operand.on_outputs(build_topo(topology)) if is_prebuilt else None

    def __call__(self, units: UnitGraph) -> tuple[Fsa, Ints]:
        """Return the graph of frames, and for each of its arcs the arc of `units` that it starts, or -1."""
        if self.hmm is None:
            return self._compose(units)
        num_states, (sources, destinations, labels, started), scores = _substitute(units, self.hmm)
        arrays = {"sources": sources, "destinations": destinations, "labels": labels, "scores": scores}
        return Fsa.unchecked(num_states, arrays, {}), started

    def _compose(self, units: UnitGraph) -> tuple[Fsa, Ints]:
        topo, labels = self._whole, units.labels
        if topo is None:
            used = np.unique(labels[labels > 0])
            own = replace(self._topology, units=tuple(self._topology.units[unit - 1] for unit in used))
            topo, labels = Operand.on_outputs(build_topo(own)), np.where(labels > 0, used.searchsorted(labels) + 1, -1)
        acceptor, order = Fsa.from_arcs(units.num_states, units.sources, units.destinations, labels, units.scores)
        graph, _, started = compose_operands(topo, Operand.on_inputs(acceptor))
        return graph, np.where(started < 0, started, order[started])


@kernel
def _substitute(units: UnitGraph, hmm: UnitArcs) -> tuple[int, Ints, NDArray[np.float32]]:
    """Return the number of states; the arcs' sources, destinations, tokens and started arcs; and their scores."""
    final, num_arcs = units.num_states - 1, 0
    for label in units.labels:
        final += hmm.sizes[max(label, 0)]
        num_arcs += hmm.offsets[max(label, 0) + 1] - hmm.offsets[max(label, 0)]
    arcs, scores = np.empty((4, num_arcs), np.int32), np.empty(num_arcs, np.float32)
    # The arcs must stand in order of their sources. So a first pass counts each state's, and the second places them.
    places = np.zeros(final + 2, np.int64)
    for is_counting in (True, False):
        base = units.num_states - 1
        for arc in range(len(units.labels)):
            unit = max(units.labels[arc], 0)
            for move in range(hmm.offsets[unit], hmm.offsets[unit + 1]):
                enters, leaves = hmm.sources[move] == OUTSIDE, hmm.destinations[move] == OUTSIDE
                source = units.sources[arc] if enters else base + hmm.sources[move]
                if is_counting:
                    places[source + 1] += 1
                    continue
                goal = units.destinations[arc] if leaves else base + hmm.destinations[move]
                place = places[source]
                places[source] += 1
                arcs[0, place], arcs[1, place] = source, goal if unit else final
                arcs[2, place], arcs[3, place] = hmm.tokens[move], arc if enters else -1
                scores[place] = hmm.weights[move] + (units.scores[arc] if enters else 0.0)
            base += hmm.sizes[unit]
        for state in range(final + 1 if is_counting else 0):
            places[state + 1] += places[state]
    return final + 1, arcs, scores
