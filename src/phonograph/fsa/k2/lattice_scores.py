"""The scores of a lattice whose arcs are never listed."""

from dataclasses import dataclass, field
from functools import reduce
from numbers import Real
from typing import Any, NoReturn

from phonograph.fsa import arc_values
from phonograph.fsa.graph import Fsa
from phonograph.fsa.k2.absent import refuse


@dataclass(frozen=True)
class LatticeScores:
    """A number for each arc of a lattice, as a weighted sum of its frame's score and its graph arc's numbers.

    These can be added, subtracted and scaled, which is all that trying out weights for a language model takes.

    Attributes:
        frames: The factor on the frame's score.
        columns: The factor on the graph's `scores`, and on attributes such as `lm_scores`, by name.
    """

    frames: float = 0.0
    columns: dict[str, float] = field(default_factory=dict)

    def __add__(self, other: Any) -> "LatticeScores":
        if not isinstance(other, LatticeScores):
            refuse_arcs(f"Adding a {type(other).__name__} to a lattice's scores")
        columns = {name: self.columns.get(name, 0.0) + factor for name, factor in other.columns.items()}
        return LatticeScores(self.frames + other.frames, self.columns | columns)

    def __mul__(self, scale: Any) -> "LatticeScores":
        if not isinstance(scale, Real):
            refuse_arcs(f"Multiplying a lattice's scores by a {type(scale).__name__}")
        factor = float(scale)
        return LatticeScores(self.frames * factor, {name: own * factor for name, own in self.columns.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "LatticeScores":
        return self * -1

    def __sub__(self, other: Any) -> "LatticeScores":
        return self + -other

    def __truediv__(self, divisor: float) -> "LatticeScores":
        return self * (1 / divisor)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse_arcs(f"The {name} of a lattice's scores")

    def clone(self) -> "LatticeScores":
        return self

    def weigh_graph(self, graph: Fsa) -> Fsa:
        """Return the graph with its share of these scores."""
        if self.columns == {"scores": 1.0}:
            return graph
        terms = [graph.columns[name] * factor for name, factor in self.columns.items() if factor]
        return graph.replace(scores=reduce(arc_values.add, terms) if terms else [0.0] * graph.num_arcs)

    def weigh_frames(self, scores: Any) -> Any:
        """Return the frames' share of these scores."""
        if self.frames == 1:
            return scores
        return scores * self.frames if self.frames else scores.new_zeros(scores.shape)


def refuse_arcs(what: str) -> NoReturn:
    refuse(what, "the arcs of a lattice, only its get_tot_scores and its shortest_path")
