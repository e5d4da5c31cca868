"""The small graphs of a batch as one graph, so that an operation on them pays Python's overhead once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from phonograph.fsa.arc_values import ArcMap
from phonograph.fsa.graph import Fsa
from phonograph.fsa.joined import Joined
from phonograph.fsa.ragged import Offsets, offsets_of

MAX_UNION_ARCS = 1_000_000
"""Past this the overhead is nothing, and one graph at a time takes less memory."""

_Function = TypeVar("_Function", bound=Callable[..., tuple[Fsa, ArcMap]])


class Union(NamedTuple):
    """Graphs side by side, which share their final state and nothing else. Its arcs are theirs, in order.

    Attributes:
        starts: The state at which each graph starts, and then the final state.
    """

    graph: Fsa
    starts: Offsets

    @classmethod
    def of(cls, graphs: Sequence[Fsa]) -> Self | None:
        """Return the union, or None unless there are several small graphs that have arcs and the same attributes."""
        sizes = [graph.num_arcs for graph in graphs]
        if len(graphs) < 2 or not all(sizes) or sum(sizes) > MAX_UNION_ARCS:
            return None
        kinds = [({name: type(values) for name, values in graph.columns.items()}, graph.extras) for graph in graphs]
        if any(kind != kinds[0] for kind in kinds):
            return None
        joined = Joined.of(graphs)
        starts = joined.state_offsets - np.arange(len(graphs) + 1)
        shifts = np.repeat(starts[:-1].astype(np.int32), sizes)
        destinations = np.where(joined.labels < 0, np.int32(starts[-1]), joined.destinations + shifts)
        arrays = joined.arrays | {"sources": joined.sources + shifts, "destinations": destinations}
        return cls(Fsa.unchecked(int(starts[-1]) + 1, arrays, joined.extras), starts)

    def separate(self) -> Joined:
        """Return the graphs, each with a final state of its own again. One that has no other state is empty."""
        graph, labels, finals = self.graph, np.asarray(self.graph.labels), np.diff(self.starts).astype(np.int32)
        arc_offsets = np.searchsorted(graph.sources, self.starts.astype(np.int32))
        sizes = np.diff(arc_offsets)
        shifts = np.repeat(self.starts[:-1].astype(np.int32), sizes)
        destinations = np.where(labels < 0, np.repeat(finals, sizes), graph.destinations - shifts)
        structure = graph.sources - shifts, destinations, labels
        return Joined(offsets_of(finals + (finals > 0)), arc_offsets, *structure, graph.columns, graph.extras)


def on_unions(variant: Callable[..., tuple[Union, ArcMap] | None]) -> Callable[[_Function], _Function]:
    """Give an operation a variant that takes a whole vector as a union, and returns None where it cannot."""

    def decorate(function: _Function) -> _Function:
        vars(function)["on_union"] = variant
        return function

    return decorate


def ignores_start(function: _Function) -> _Function:
    """Mark an operation that treats the start like any state, and so serves a union as long as it adds no states."""

    def variant(union: Union, *args: Any, **options: Any) -> tuple[Union, ArcMap] | None:
        graph, arc_map = function(union.graph, *args, **options)
        return (Union(graph, union.starts), arc_map) if graph.num_states == union.graph.num_states else None

    return on_unions(variant)(function)
