"""What k2 calls `fsa.arcs`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from phonograph.fsa.ragged import Ints, offsets_of
from phonograph.fsa.tensor_like import ArcArray

if TYPE_CHECKING:
    from phonograph.fsa.graph import Fsa


class ArcTable:
    """Arcs as k2 lists them: by graph, if they are a vector's, then by state. The arrays are read-only copies."""

    def __init__(self, graphs: Sequence["Fsa"], *, is_vector: bool) -> None:
        self._graphs, self._is_vector = graphs, is_vector

    def values(self) -> Ints:
        """Return a row for each arc: its source, destination, label and the bits of its float32 score."""
        table = np.empty((self.num_elements(), 4), np.int32)
        for graph, start in zip(self._graphs, offsets_of([graph.num_arcs for graph in self._graphs]), strict=False):
            columns = graph.sources, graph.destinations, graph.labels, graph.weights.view(np.int32)
            np.stack(columns, axis=1, out=table[start : start + graph.num_arcs])
        return _frozen(table)

    def num_elements(self) -> int:
        """Return the number of arcs."""
        return sum(graph.num_arcs for graph in self._graphs)

    def dim0(self) -> int:
        """Return the number of a vector's graphs, or of a graph's states."""
        return len(self._graphs) if self._is_vector else self._graphs[0].num_states

    def tot_size(self, axis: int) -> int:
        """Return how many things there are on an axis: a vector's graphs, then states, then arcs."""
        return int(self.row_splits(axis)[-1]) if axis else self.dim0()

    def row_splits(self, axis: int) -> Ints:
        """Return where the arcs of each state start; on axis 1 of a vector, where the states of each graph do."""
        states = np.array([graph.num_states for graph in self._graphs])
        arcs = np.concatenate([[], *(np.diff(graph.offsets) for graph in self._graphs)])
        return _frozen(offsets_of(({1: states, 2: arcs} if self._is_vector else {1: arcs})[axis]))

    def row_ids(self, axis: int) -> Ints:
        """Return the state of each arc; on axis 1 of a vector, the graph of each state."""
        lengths = np.diff(self.row_splits(axis))
        return _frozen(np.repeat(np.arange(len(lengths)), lengths))


def _frozen(values: np.ndarray) -> Ints:
    """An edit would not reach the graph, so it must fail."""
    frozen = values.astype(np.int32, copy=False).view(ArcArray)
    frozen.flags.writeable = False
    return frozen
