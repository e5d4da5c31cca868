"""Several graphs in one set of arrays, so that an operation pays Python's overhead once for a whole batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.arc_values import ArcValues
from phonograph.fsa.graph import STRUCTURE, Fsa
from phonograph.fsa.ragged import Ints, Offsets, offsets_of


class Joined(NamedTuple):
    """Graphs end to end. Each keeps its own numbers for its states.

    Attributes:
        state_offsets, arc_offsets: Where each graph's states and arcs start, and then where the last one's end.
        columns: The scores and the attributes.
    """

    state_offsets: Offsets
    arc_offsets: Offsets
    sources: Ints
    destinations: Ints
    labels: Ints
    columns: dict[str, ArcValues]
    extras: dict[str, Any]

    @classmethod
    def of(cls, graphs: Fsa | Sequence[Fsa]) -> Self:
        """Check and join graphs. A single one is not copied."""
        graphs = [graphs] if isinstance(graphs, Fsa) else graphs
        full = _with_arcs(graphs)
        sources, destinations, labels = (join_values(full, name) for name in STRUCTURE)
        names = dict.fromkeys(name for graph in full for name in graph.columns)
        joined = cls(
            offsets_of([graph.num_states for graph in graphs]),
            offsets_of([graph.num_arcs for graph in graphs]),
            sources,
            destinations,
            np.asarray(labels),
            {name: join_values(full, name) for name in names},
            full[0].extras,
        )
        if len(full) == 1 or not joined._keeps_conventions():
            for graph in full:
                graph.check()
        return joined

    def _keeps_conventions(self) -> bool:
        """Tell at once whether `Fsa.check` would pass every graph."""
        sizes = np.diff(self.arc_offsets)
        finals = np.repeat(np.diff(self.state_offsets).astype(np.int32) - 1, sizes)
        is_wrong = (self.sources < 0) | (self.sources >= finals) | (self.destinations < 0)
        is_wrong |= np.where(self.labels == -1, self.destinations != finals, self.destinations >= finals)
        is_falling = np.append(False, self.sources[1:] < self.sources[:-1])
        is_falling[self.arc_offsets[:-1][sizes > 0]] = False
        return not (is_wrong | is_falling | (self.labels < -1)).any()

    @classmethod
    def chains(cls, rows: Sequence[Sequence[int]]) -> Self:
        """Return for each row the graph that accepts its labels alone."""
        arc_offsets = offsets_of([len(row) + 1 for row in rows])
        labels = np.array([label for row in rows for label in (*row, -1)])
        labels = np.asarray(arc_values.checked("labels", labels, arc_offsets[-1]))
        sources = (np.arange(len(labels)) - np.repeat(arc_offsets[:-1], np.diff(arc_offsets))).astype(np.int32)
        columns = {"scores": np.zeros(len(labels), np.float32)}
        return cls(arc_offsets + np.arange(len(rows) + 1), arc_offsets, sources, sources + 1, labels, columns, {})

    @property
    def arrays(self) -> dict[str, ArcValues]:
        """All the values of arcs by name, in the types that a graph keeps them in."""
        arrays = {name: getattr(self, name) for name in STRUCTURE} | self.columns
        return {name: arc_values.stored(name, values) for name, values in arrays.items()}

    def replace(self, **columns: ArcValues) -> Self:
        return self._replace(columns=self.columns | columns)

    def concatenate(self) -> Fsa:
        """Return the acceptor of one path of each graph after another. Its arcs are these, in this order."""
        shifts = self.state_offsets - np.arange(len(self.state_offsets))
        own = np.repeat(shifts[:-1], np.diff(self.arc_offsets))
        labels = np.where(self.destinations + own < shifts[-1], np.maximum(self.labels, 0), -1)
        return Fsa(shifts[-1] + 1, self.sources + own, self.destinations + own, labels, self.columns["scores"])

    def split(self) -> list[Fsa]:
        """Return the graphs, whose arrays are views of these."""
        parts = {name: arc_values.split(values, self.arc_offsets) for name, values in self.arrays.items()}
        return [
            Fsa.unchecked(num_states, dict(zip(parts, own, strict=True)), self.extras)
            for num_states, *own in zip(np.diff(self.state_offsets).tolist(), *parts.values(), strict=True)
        ]


def _with_arcs(graphs: Sequence[Fsa]) -> Sequence[Fsa]:
    """Return the graphs that have a say in which attributes there are; at least one."""
    return [graph for graph in graphs if graph.num_arcs] or graphs[:1] or [Fsa.empty()]


def join_values(graphs: Sequence[Fsa], name: str) -> ArcValues:
    """Return the values of this name for the arcs of all the graphs."""
    try:
        return arc_values.concatenate([getattr(graph, name) for graph in _with_arcs(graphs)])
    except AttributeError:
        raise InputError(f"Some graphs of this vector have {name}, and others do not.") from None
