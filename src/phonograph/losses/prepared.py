"""Laying out a graph that many batches share only once."""

from phonograph.fsa import Fsa
from phonograph.fsa.arc_values import is_tensor
from phonograph.fsa.search.trellis import Layout, gather_weights, lay_out


class LayoutCache:
    """Remembers the layout of the last graph. A graph is known by its arrays, so it must not be edited in place."""

    def __init__(self) -> None:
        self._entry: tuple[Fsa, Layout] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    @property
    def is_empty(self) -> bool:
        return self._entry is None

    def get(self, graph: Fsa) -> Layout:
        if self._entry is None or any(
            getattr(graph, name) is not getattr(self._entry[0], name) for name in ("sources", "destinations", "labels")
        ):
            self._entry = graph.replace(), lay_out([graph])
        known, layout = self._entry
        if graph.scores is known.scores and not is_tensor(graph.scores):
            return layout
        return layout._replace(trellis=layout.trellis._replace(weights=gather_weights([graph], layout.origins)))
