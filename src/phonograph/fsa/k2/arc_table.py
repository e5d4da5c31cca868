"""What k2 calls `fsa.arcs`."""

from collections.abc import Sequence

import numpy as np

from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints, RaggedShape, offsets_of
from phonograph.fsa.tensor_like import ArcArray
from phonograph.fsa.vector import FsaVec


class ArcTable:
    """Arcs as k2 lists them: by graph, if they are a vector's, then by state. The arrays are read-only copies."""

    def __init__(self, graphs: Sequence[Fsa], *, is_vector: bool) -> None:
        self._graphs, self._is_vector = graphs, is_vector

    def shape(self) -> RaggedShape:
        """Return how the arcs are nested in states, and those of a vector in graphs."""
        states = offsets_of([graph.num_states for graph in self._graphs])
        arcs = offsets_of(np.concatenate([[], *(np.diff(graph.offsets) for graph in self._graphs)]))
        return RaggedShape([states, arcs] if self._is_vector else [arcs], FsaVec(self._graphs).device)

    def num_axes(self) -> int:
        """Return 3 for a vector, and 2 for a graph."""
        return 2 + self._is_vector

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
        return self.shape().tot_size(axis)

    def row_splits(self, axis: int) -> Ints:
        """Return where the arcs of each state start; on axis 1 of a vector, where the states of each graph do."""
        return _frozen(self.shape().offsets(axis))

    def row_ids(self, axis: int) -> Ints:
        """Return the state of each arc; on axis 1 of a vector, the graph of each state."""
        return _frozen(self.shape().owners(axis))


def _frozen(values: np.ndarray) -> Ints:
    """An edit would not reach the graph, so it must fail."""
    frozen = values.astype(np.int32, copy=False).view(ArcArray)
    frozen.flags.writeable = False
    return frozen
