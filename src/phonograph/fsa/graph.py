"""The automaton type."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.arc_values import ArcMap, ArcValues
from phonograph.fsa.methods import Methods
from phonograph.fsa.ragged import Ints, Offsets, sorted_offsets
from phonograph.fsa.tensor_like import HOST, as_device
from phonograph.runtime.tensors import is_tensor

STRUCTURE = ("sources", "destinations", "labels")


class Fsa(Methods):
    """A weighted automaton or transducer, as flat arrays with one entry for each arc.

    State 0 starts. The last state is the only final one: the arcs into it, and no others, have the label -1. Arcs are
    grouped by source. Label 0 is epsilon, except where labels are columns of a network's scores.

    Attributes:
        sources, destinations, labels: int32.
        scores: Log weights, higher is better: float32, or a torch tensor, which gradients reach through every
            operation.
        attributes: Further values for each arc, such as a transducer's outputs, `aux_labels`. Each is also read and
            set by its name, and follows its arc through operations.
        extras: What else was set by name, such as the symbol tables `labels_sym` and `aux_labels_sym`.
    """

    num_states: int
    sources: Ints
    destinations: Ints
    labels: Ints
    scores: ArcValues
    attributes: dict[str, ArcValues]
    extras: dict[str, Any]

    def __init__(
        self,
        num_states: int,
        sources: ArrayLike,
        destinations: ArrayLike,
        labels: ArrayLike,
        scores: ArcValues = None,
        **attributes: Any,
    ) -> None:
        sources = arc_values.checked("sources", sources, len(sources))  # type: ignore[arg-type]
        vars(self).update(num_states=int(num_states), sources=sources, attributes={}, extras={})
        scores = np.zeros(len(sources), np.float32) if scores is None else scores
        for name, values in {"destinations": destinations, "labels": labels, "scores": scores, **attributes}.items():
            setattr(self, name, values)
        self.check()

    @classmethod
    def from_arcs(
        cls,
        num_states: int,
        sources: ArrayLike,
        destinations: ArrayLike,
        labels: ArrayLike,
        scores: ArcValues = None,
        **attributes: Any,
    ) -> tuple[Self, Ints]:
        """Build a graph from arcs in any order, and return it with the position that each of its arcs had."""
        order = np.argsort(np.asarray(sources), kind="stable").astype(np.int32)
        columns = {"sources": sources, "destinations": destinations, "labels": labels, "scores": scores, **attributes}
        for name, values in columns.items():
            if arc_values.is_per_arc(values):
                columns[name] = arc_values.follow(arc_values.checked(name, values, len(order)), order)
        return cls(num_states, **columns), order

    @classmethod
    def unchecked(cls, num_states: int, arrays: dict[str, ArcValues], extras: dict[str, Any]) -> Self:
        """Return the graph of arrays that already have the types and the conventions of a graph's own."""
        graph = object.__new__(cls)
        own = {name: arrays.pop(name) for name in (*STRUCTURE, "scores")}
        vars(graph).update(own, num_states=num_states, attributes=arrays, extras=dict(extras))
        return graph

    @classmethod
    def empty(cls) -> Self:
        """Return the graph with no states, which accepts nothing."""
        return cls(0, [], [], [])

    def derive(
        self, num_states: int, sources: ArrayLike, destinations: ArrayLike, labels: ArrayLike, arc_map: ArcMap
    ) -> "Fsa":
        """Return a graph of these arcs, whose scores and attributes come from ours through `arc_map`."""
        structure = (np.ascontiguousarray(values, np.int32) for values in (sources, destinations, labels))
        arrays = dict(zip(STRUCTURE, structure, strict=True))
        arrays |= {name: arc_values.follow(values, arc_map) for name, values in self.columns.items()}
        stored = {name: arc_values.stored(name, values) for name, values in arrays.items()}
        return self.unchecked(int(num_states), stored, self.extras)

    def check(self) -> None:
        """Raise InputError if the arrays break the conventions, as they may after an edit in place."""
        if not self.num_arcs:
            return
        final, labels = self.num_states - 1, np.asarray(self.labels)
        if (self.sources[1:] < self.sources[:-1]).any():
            raise InputError("Arcs must be grouped by source state, in rising order; Fsa.from_arcs takes any order.")
        if min(self.sources[0], self.destinations.min()) < 0 or self.destinations.max() > final:
            raise InputError(f"An arc joins a state that is not among the graph's {self.num_states}.")
        if self.sources[-1] >= final:
            raise InputError(f"An arc leaves state {self.sources[-1]}, but the last state, {final}, must be final.")
        if labels.min() < -1 or ((labels == -1) != (self.destinations == final)).any():
            raise InputError(
                f"The arcs into the final state, {final}, must have the label -1, and all others 0 or more."
            )

    def __getattr__(self, name: str) -> Any:
        for store in ("attributes", "extras"):
            if name in vars(self).get(store, ()):
                return vars(self)[store][name]
        raise AttributeError(f"This graph has no attribute {name!r}.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in STRUCTURE or name == "scores":
            vars(self)[name] = arc_values.checked(name, value, self.num_arcs)
        elif hasattr(type(self), name) or name in vars(self):
            super().__setattr__(name, value)
        elif arc_values.is_per_arc(value):
            self.attributes[name] = arc_values.checked(name, value, self.num_arcs)
        else:
            self.attributes.pop(name, None)
            self.extras[name] = value

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        self.attributes.pop(name, None)
        self.extras.pop(name, None)

    def __repr__(self) -> str:
        return f"<Fsa: {', '.join([f'{self.num_states} states', f'{self.num_arcs} arcs', *self.attributes])}>"

    def __str__(self) -> str:
        return f"{self!r}\n{self.to_str()}" if self.num_arcs <= 100 else repr(self)

    @property
    def num_arcs(self) -> int:
        """How many arcs there are."""
        return len(self.sources)

    @property
    def shape(self) -> tuple[int, None]:
        """The number of states, and None."""
        return self.num_states, None

    @property
    def offsets(self) -> Offsets:
        """The arcs of state `s` are those from `offsets[s]` up to `offsets[s + 1]`. Computed on each use."""
        return sorted_offsets(self.sources, self.num_states)

    @property
    def weights(self) -> NDArray[np.float32]:
        """The scores as NumPy, without their gradient."""
        return arc_values.detached(self.scores)

    @property
    def columns(self) -> dict[str, ArcValues]:
        """All that follows an arc through operations: its score and its attributes."""
        return {"scores": self.scores, **self.attributes}

    @property
    def device(self) -> Any:
        """Where `to` last put the graph, or else where its scores are."""
        return self.extras.get("device") or (self.scores.device if is_tensor(self.scores) else HOST)

    @property
    def grad(self) -> Any:
        """The gradient that the scores have collected, or None."""
        return getattr(self.scores, "grad", None)

    @property
    def requires_grad(self) -> bool:
        """Whether gradients reach the scores."""
        return getattr(self.scores, "requires_grad", False)

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        self.requires_grad_(wanted)

    def requires_grad_(self, wanted: bool = True) -> Self:
        """Make the scores a tensor that collects gradients, or stop it collecting them."""
        if wanted != self.requires_grad:
            self.scores = arc_values.leaf(self.scores, wanted)
        return self

    def to(self, device: Any) -> "Fsa":
        """Return the graph with its tensors on `device`. NumPy arrays stay: a search moves what it needs."""
        device = as_device(device)
        moved = {name: values.to(device) for name, values in self.columns.items() if is_tensor(values)}
        if device == self.device and all(values is self.columns[name] for name, values in moved.items()):
            return self
        graph = self.replace(**moved)
        graph.extras.pop("device", None)
        if device is not HOST:
            graph.extras["device"] = device
        return graph

    def detach(self) -> "Fsa":
        """Return a graph that shares these arrays, but passes no gradient back."""
        return self._mapped(lambda values: values.detach() if is_tensor(values) else values)

    def clone(self) -> "Fsa":
        """Return a graph with arrays of its own, which still passes gradients back."""
        return self._mapped(lambda values: values.clone() if is_tensor(values) else values.copy())

    def replace(self, **values: Any) -> "Fsa":
        """Return a graph that shares these arrays, except those given."""
        graph = self._mapped(lambda same: same)
        for name, value in values.items():
            setattr(graph, name, value)
        return graph

    def set_scores_stochastic_(self, scores: ArcValues) -> None:
        """Set the scores to the log-softmax of `scores` over each state's arcs. A tensor gets the gradient."""
        self.scores = scores
        # A validation without gradients may come first, and the graph must be known as learnable from then on.
        with arc_values.keeping_gradients([self.scores]):
            self.scores = arc_values.log_softmax(self.scores, self.sources, self.num_states)

    def _mapped(self, change: Callable[[ArcValues], ArcValues]) -> "Fsa":
        arrays = {name: vars(self)[name] for name in STRUCTURE} | self.columns
        return self.unchecked(self.num_states, {name: change(values) for name, values in arrays.items()}, self.extras)
