"""Vectors of graphs, and the wrapper that lets an operation on one graph take them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from itertools import cycle
from typing import Any, Literal, Protocol, Self, TypeVar, cast, overload

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.arc_values import ArcMap
from phonograph.fsa.graph import Fsa
from phonograph.fsa.methods import Methods
from phonograph.fsa.ragged import Offsets, Ragged, offsets_of


class FsaVec(Methods, Sequence[Fsa]):
    """Several graphs, such as one for each utterance of a batch. A graph that repeats is held once.

    As in k2, `scores`, `labels` and the other values of arcs are read and set for all the graphs end to end. After
    an edit of what was read, set it again.
    """

    graphs: tuple[Fsa, ...]
    scores: arc_values.ArcValues

    def __init__(self, graphs: Iterable[Fsa]) -> None:
        vars(self)["graphs"] = tuple(graphs)
        for graph in self.graphs:
            if not isinstance(graph, Fsa):
                raise InputError(f"A vector holds graphs, not a {type(graph).__name__}.")

    def __len__(self) -> int:
        return len(self.graphs)

    def __iter__(self) -> Iterator[Fsa]:
        return iter(self.graphs)

    @overload
    def __getitem__(self, index: int) -> Fsa: ...
    @overload
    def __getitem__(self, index: slice) -> "FsaVec": ...
    def __getitem__(self, index: int | slice) -> "Fsa | FsaVec":
        return FsaVec(self.graphs[index]) if isinstance(index, slice) else self.graphs[index]

    def __getattr__(self, name: str) -> Any:
        graphs = vars(self).get("graphs")
        if not graphs or name.startswith("_"):
            raise AttributeError(f"This vector has no attribute {name!r}.")
        if name in graphs[0].extras:
            return graphs[0].extras[name]
        if name in ("sources", "destinations", "labels", "scores", "weights", *graphs[0].attributes):
            return arc_values.tensor_like(arc_values.concatenate([getattr(graph, name) for graph in graphs]))
        raise AttributeError(f"This vector has no attribute {name!r}.")

    def __setattr__(self, name: str, value: Any) -> None:
        parts = [value] * len(self)
        if arc_values.is_per_arc(value):
            value = arc_values.checked(name, value, self.num_arcs)
            arcs = np.split(np.arange(self.num_arcs, dtype=np.int32), self.arc_offsets[1:-1])
            parts = [arc_values.follow(value, own) for own in arcs]
        vars(self)["graphs"] = tuple(graph.replace(**{name: part}) for graph, part in zip(self, parts, strict=False))
        vars(self).pop(name, None)
        if arc_values.is_tensor(value):
            vars(self)[name] = value  # Reading it back must give the tensor that collects the gradient.

    def __repr__(self) -> str:
        return f"<FsaVec: {len(self)} graphs, {self.num_arcs} arcs>"

    @property
    def shape(self) -> tuple[int, None, None]:
        return len(self), None, None

    @property
    def arc_offsets(self) -> Offsets:
        """Where each graph's arcs start among those of all the graphs."""
        return offsets_of([graph.num_arcs for graph in self])

    @property
    def num_arcs(self) -> int:
        return sum(graph.num_arcs for graph in self)

    @property
    def grad(self) -> Any:
        return getattr(vars(self).get("scores"), "grad", None)

    @property
    def requires_grad(self) -> bool:
        return any(graph.requires_grad for graph in self)

    def requires_grad_(self, wanted: bool = True) -> Self:
        if wanted != self.requires_grad:
            self.scores = arc_values.leaf(self.scores, wanted)
        return self

    def map(self, change: Callable[[Fsa], Fsa]) -> "FsaVec":
        """Apply `change` once to each distinct graph."""
        changed = {graph: change(graph) for graph in dict.fromkeys(self)}
        return FsaVec(changed[graph] for graph in self)

    def to(self, device: Any) -> "FsaVec":
        return self.map(lambda graph: graph.to(device))

    def detach(self) -> "FsaVec":
        return self.map(Fsa.detach)

    def clone(self) -> "FsaVec":
        return FsaVec(map(Fsa.clone, self))

    def join_arc_maps(self, arc_maps: Sequence[ArcMap]) -> ArcMap:
        """Turn an arc map into each of these graphs, or several into the only one, into one map into all their arcs."""
        shifted = list(map(_shift, arc_maps, cycle(self.arc_offsets[:-1].tolist())))
        return arc_values.concatenate(shifted) if shifted else np.zeros(0, np.int32)


def _shift(arc_map: ArcMap, start: int) -> ArcMap:
    if isinstance(arc_map, Ragged):
        return Ragged(arc_map.offsets, arc_map.values + start)
    return np.where(arc_map < 0, arc_map, arc_map + start)


def create_fsa_vec(fsas: Iterable[Fsa]) -> FsaVec:
    """Return a vector of these graphs, which it shares rather than copies."""
    return FsaVec(fsas)


Graphs = TypeVar("Graphs", Fsa, FsaVec)


class Operation(Protocol):
    @overload
    def __call__(self, fsa: Graphs, *args: Any, ret_arc_map: Literal[True], **options: Any) -> tuple[Graphs, Any]: ...
    @overload
    def __call__(self, fsa: Graphs, *args: Any, **options: Any) -> Graphs: ...


def operation(function: Callable[..., tuple[Fsa, ArcMap]]) -> Operation:
    """Give k2's interface to a function from a graph to a graph and its arc map.

    The result takes a vector too, and returns the arc map only if called with `ret_arc_map=True`.
    """

    @wraps(function)
    def apply(fsa: Fsa | FsaVec, *args: Any, ret_arc_map: bool = False, **options: Any) -> Any:
        if isinstance(fsa, Fsa):
            graph, arc_map = function(fsa, *args, **options)
            return (graph, arc_map) if ret_arc_map else graph
        vector = FsaVec(fsa)
        results = [function(graph, *args, **options) for graph in vector]
        graphs = FsaVec(graph for graph, _ in results)
        return (graphs, vector.join_arc_maps([arc_map for _, arc_map in results])) if ret_arc_map else graphs

    return cast(Operation, apply)
