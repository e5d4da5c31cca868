"""A graph as OpenFst sees it: any start, any number of final states, and costs in place of scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.formats.table import check_num_states
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ops.transducers import expand_outputs
from phonograph.fsa.ragged import Ints

Costs = NDArray[np.float32]


class Fst(NamedTuple):
    """The arcs, and for each state the cost of ending there, which is infinite unless it is final."""

    start: int
    final_costs: Costs
    sources: Ints
    destinations: Ints
    labels: Ints
    costs: Costs
    attributes: dict[str, Ints]

    @classmethod
    def from_fsa(cls, fsa: Fsa) -> "Fst":
        """Make final costs of the final arcs. A state has only one, so any further arcs become epsilons."""
        fsa = expand_outputs(fsa.detach())
        kept = fsa.weights != -np.inf
        finals = np.flatnonzero(kept & (fsa.labels == -1))
        states, firsts = np.unique(fsa.sources[finals], return_index=True)
        final_costs = np.full(fsa.num_states, np.inf, np.float32)
        final_costs[states], final_costs[-1:] = 0 - fsa.weights[finals[firsts]], 0
        kept[finals[firsts]] = False
        outputs = {"aux_labels": fsa.aux_labels[kept]} if "aux_labels" in fsa.attributes else {}
        arcs = fsa.sources[kept], fsa.destinations[kept], fsa.labels[kept], 0 - fsa.weights[kept]
        for labels in (arcs[2], *outputs.values()):
            np.maximum(labels, 0, out=labels)
        return cls(0, final_costs[:-1] if len(states) == len(finals) else final_costs, *arcs, outputs)

    def to_fsa(self) -> Fsa:
        """Swap the start with state 0, and give each final state an arc to a new last one."""
        final = len(self.final_costs)
        if not final or self.start < 0:
            return Fsa.empty()
        self._check()
        numbers = np.arange(final, dtype=np.int32)
        numbers[[0, self.start]] = self.start, 0
        finals = np.flatnonzero(self.final_costs != np.inf)
        marks = np.full(len(finals), -1, np.int32)
        return Fsa.from_arcs(
            final + 1,
            np.append(numbers[self.sources], numbers[finals]),
            np.append(numbers[self.destinations], np.full(len(finals), final, np.int32)),
            np.append(self.labels, marks),
            0 - np.append(self.costs, self.final_costs[finals]),
            **{name: np.append(labels, marks) for name, labels in self.attributes.items()},
        )[0]

    def _check(self) -> None:
        num_states = len(self.final_costs)
        check_num_states(num_states, len(self.sources))
        if max(self.start, self.destinations.max(initial=0)) >= num_states or self.destinations.min(initial=0) < 0:
            raise InputError(f"it refers to a state that is not among its {num_states:,}.")
        if any(labels.min(initial=0) < 0 for labels in (self.labels, *self.attributes.values())):
            raise InputError("it has a negative label.")
        if not ((self.costs > -np.inf).all() and (self.final_costs > -np.inf).all()):
            raise InputError("it has a cost that is NaN or minus infinity.")
