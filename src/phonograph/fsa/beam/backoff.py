"""A deterministic automaton whose states defer to a shorter context for the labels that they lack."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.kernel_tools import bare_kernel


class BackoffAutomaton(NamedTuple):
    """Arcs grouped by source state and sorted by label. State 0 has every label, so backing off ends there.

    Attributes:
        offsets: State `s` has the arcs from `offsets[s]` to `offsets[s + 1]`.
        fallbacks: For each state, where to look for a label that it lacks.
        backoffs: For each state, the log weight of doing so.
    """

    offsets: NDArray[np.int64]
    labels: NDArray[np.int32]
    scores: NDArray[np.float32]
    destinations: NDArray[np.int32]
    fallbacks: NDArray[np.int32]
    backoffs: NDArray[np.float32]


@bare_kernel
def follow(automaton: BackoffAutomaton, state: int, label: int) -> tuple[int, float]:
    """Return the state that `label` leads to from `state`, and its score, back-offs included."""
    score = 0.0
    while state != 0:
        arc, count = automaton.offsets[state], automaton.offsets[state + 1] - automaton.offsets[state]
        while count > 1:  # A binary search without a branch to mispredict.
            half = count >> 1
            arc += half * (automaton.labels[arc + half] <= label)
            count -= half
        if count == 1 and automaton.labels[arc] == label:
            return automaton.destinations[arc], score + automaton.scores[arc]
        score += automaton.backoffs[state]
        state = automaton.fallbacks[state]
    return automaton.destinations[label], score + automaton.scores[label]
