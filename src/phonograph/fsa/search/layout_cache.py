"""Laying out a denominator once, however often it is copied or given new scores."""

import numpy as np

from phonograph.fsa.graph import STRUCTURE, Fsa
from phonograph.fsa.search.trellis import Layout, gather_weights, lay_out
from phonograph.runtime.tensors import is_tensor


class LayoutCache:
    """Remembers the layouts of the last graphs. A graph is known by its content, so it may be edited in place."""

    def __init__(self, size: int = 1) -> None:
        self._size = size
        self._entries: list[tuple[Fsa, Layout]] = []

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self._size,)

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def get(self, graph: Fsa) -> Layout:
        """Return the layout of `graph`, whose weights pass gradients on if its scores do."""
        entries = self._entries
        entry = next((entry for entry in entries if have_same_arcs(entry[0], graph)), None)
        if entry is None:
            arrays = {name: getattr(graph, name).copy() for name in STRUCTURE} | {"scores": graph.weights.copy()}
            known = Fsa.unchecked(graph.num_states, arrays, {})
            entry = known, lay_out([known])
        self._entries = [entry, *(other for other in entries if other is not entry)][: self._size]
        known, layout = entry
        if not is_tensor(graph.scores) and np.array_equal(graph.scores, known.scores):
            return layout
        return layout._replace(trellis=layout.trellis._replace(weights=gather_weights([graph], layout.origins)))


def have_same_arcs(first: Fsa, second: Fsa) -> bool:
    """Tell whether two graphs differ in nothing but their scores and attributes."""
    if (first.num_states, first.num_arcs) != (second.num_states, second.num_arcs):
        return False
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in STRUCTURE)
