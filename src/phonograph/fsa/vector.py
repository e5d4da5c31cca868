"""Vectors of graphs, and the wrapper that lets an operation on one graph take them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import wraps
from operator import is_not
from typing import Any, Literal, Protocol, Self, TypeVar, cast, overload

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.arc_values import ArcMap
from phonograph.fsa.disjoint_union import Union
from phonograph.fsa.graph import STRUCTURE, Fsa
from phonograph.fsa.joined import Joined, join_values
from phonograph.fsa.methods import Methods
from phonograph.fsa.ragged import Offsets, Ragged, offsets_of
from phonograph.fsa.tensor_like import HOST
from phonograph.runtime.tensors import to_list


class FsaVec(Methods, Sequence[Fsa]):
    """Several graphs, such as one for each utterance of a batch.

    As in k2, `scores`, `labels` and the other values of arcs are read, set and edited for all the graphs end to end.
    Until then a graph that repeats is held once.
    """

    graphs: tuple[Fsa, ...]
    scores: arc_values.ArcValues
    # For each name, the values of all the arcs, and the views of them that the graphs were given.
    _joined: dict[str, tuple[arc_values.ArcValues, list[arc_values.ArcValues]]]

    def __init__(self, graphs: Iterable[Fsa]) -> None:
        vars(self).update(graphs=tuple(graphs), _joined={})
        for graph in self.graphs:
            if not isinstance(graph, Fsa):
                raise InputError(f"A vector holds graphs, not a {type(graph).__name__}.")

    @classmethod
    def from_joined(cls, joined: Joined) -> Self:
        """Return the vector of graphs that already lie end to end, without copying them."""
        vector = cls(joined.split())
        for name, values in joined.arrays.items():
            vector._remember(name, values)
        return vector

    def __reduce__(self) -> tuple[type, tuple[tuple[Fsa, ...]]]:
        return type(self), (self.graphs,)  # A copy of a view is no view.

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
        if name.startswith("__") or not vars(self).get("graphs"):
            raise AttributeError(f"This vector has no attribute {name!r}.")
        if name in self.graphs[0].extras:
            return self.graphs[0].extras[name]
        if name not in (*STRUCTURE, *self.graphs[0].columns):
            raise AttributeError(f"This vector has no attribute {name!r}.")
        if name not in self._joined or any(map(is_not, self._joined[name][1], self._parts(name))):
            # The graphs get views of what is returned, so that an edit reaches them. They must keep their gradients.
            with arc_values.keeping_gradients(self._parts(name)):
                setattr(self, name, join_values(self, name))
        return self._joined[name][0]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "requires_grad":
            self.requires_grad_(value)
            return
        if is_per_arc := arc_values.is_per_arc(value):
            value = arc_values.checked(name, value, self.num_arcs)
        parts = arc_values.split(value, self.arc_offsets) if is_per_arc else [value] * len(self)
        vars(self)["graphs"] = tuple(graph.replace(**{name: part}) for graph, part in zip(self, parts, strict=True))
        if is_per_arc:
            self._remember(name, value)

    def __delattr__(self, name: str) -> None:
        vars(self)["graphs"] = self.map(Fsa.replace).graphs
        for graph in set(self):
            delattr(graph, name)

    def _parts(self, name: str) -> list[arc_values.ArcValues]:
        return [getattr(graph, name, None) for graph in self]

    def _remember(self, name: str, values: arc_values.ArcValues) -> None:
        self._joined[name] = values, self._parts(name)

    def __repr__(self) -> str:
        return f"<FsaVec: {len(self)} graphs, {self.num_arcs} arcs>"

    @property
    def device(self) -> Any:
        """That of the first graph."""
        return self.graphs[0].device if self.graphs else HOST

    @property
    def shape(self) -> tuple[int, None, None]:
        """The number of graphs, None and None."""
        return len(self), None, None

    @property
    def arc_offsets(self) -> Offsets:
        """Where each graph's arcs start among those of all the graphs."""
        return offsets_of([graph.num_arcs for graph in self])

    @property
    def num_arcs(self) -> int:
        """How many arcs all the graphs have."""
        return sum(graph.num_arcs for graph in self)

    @property
    def grad(self) -> Any:
        """The gradient that the scores have collected, or None."""
        return getattr(self.scores, "grad", None) if self.requires_grad else None

    @property
    def requires_grad(self) -> bool:
        """Whether gradients reach any scores."""
        return any(graph.requires_grad for graph in self)

    def requires_grad_(self, wanted: bool = True) -> Self:
        """Make the scores one tensor that collects gradients, or stop it collecting them."""
        if wanted != self.requires_grad:
            self.scores = arc_values.leaf(self.scores, wanted)
        return self

    def map(self, change: Callable[[Fsa], Fsa]) -> "FsaVec":
        """Apply `change` once to each distinct graph."""
        changed = {graph: change(graph) for graph in dict.fromkeys(self)}
        return FsaVec(changed[graph] for graph in self)

    def to(self, device: Any) -> "FsaVec":
        """Return the vector with its tensors on `device`."""
        moved = self.map(lambda graph: graph.to(device))
        return self if moved.graphs == self.graphs else moved

    def detach(self) -> "FsaVec":
        """Return a vector that shares these arrays, but passes no gradient back."""
        return self.map(Fsa.detach)

    def clone(self) -> "FsaVec":
        """Return a vector with arrays of its own, which still passes gradients back."""
        return FsaVec(map(Fsa.clone, self))

    def join_arc_maps(self, arc_maps: Sequence[ArcMap]) -> ArcMap:
        """Turn an arc map into each of these graphs into one map into all their arcs."""
        shifted = list(map(_shift, arc_maps, self.arc_offsets.tolist()))
        return arc_values.concatenate(shifted) if shifted else np.zeros(0, np.int32)


def _shift(arc_map: ArcMap, start: int) -> ArcMap:
    if isinstance(arc_map, Ragged):
        return Ragged(arc_map.offsets, arc_map.values + start)
    return np.where(arc_map < 0, arc_map, arc_map + start)


def create_fsa_vec(fsas: Iterable[Fsa]) -> FsaVec:
    """Return a vector of copies of these graphs, which pass their gradients back."""
    return FsaVec(fsas).map(Fsa.clone)


def index_fsa(src: FsaVec, indexes: Iterable[int]) -> FsaVec:
    """Return the vector of the graphs at these places."""
    return FsaVec(src[index] for index in to_list(indexes))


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
        # An error is raised again below, where it is about one graph and has that graph's numbers.
        with suppress(InputError):
            union = Union.of(vector.graphs) if "on_union" in vars(function) else None
            if result := union and vars(function)["on_union"](union, *args, **options):
                graphs = FsaVec.from_joined(result[0].separate())
                return (graphs, result[1]) if ret_arc_map else graphs
        results = [function(graph, *args, **options) for graph in vector]
        graphs = FsaVec(graph for graph, _ in results)
        return (graphs, vector.join_arc_maps([arc_map for _, arc_map in results])) if ret_arc_map else graphs

    return cast(Operation, apply)
