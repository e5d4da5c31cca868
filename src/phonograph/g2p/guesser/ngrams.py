"""The guesser's n-gram model, in a small file, and followed without Numba, whose import outlasts most jobs."""

from bisect import bisect_left
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from phonograph.lm import NgramModel

_STEPS_PER_NAT = 8


def save_ngrams(model: "NgramModel", path: Path) -> None:
    """Store the automaton with a byte for each score."""
    automaton = model.automaton
    # An arc leads either to itself as a context, which need not be stored, or to a shorter one.
    is_context = automaton.destinations == np.arange(1, len(automaton.labels) + 1)
    np.savez_compressed(
        path,
        degrees=np.diff(automaton.offsets).astype(np.min_scalar_type(len(model.words))),
        labels=automaton.labels.astype(np.min_scalar_type(len(model.words))),
        costs=_quantize(automaton.scores),
        backoff_costs=_quantize(automaton.backoffs),
        destinations=np.where(is_context, -1, automaton.destinations).astype(np.int32),
        fallbacks=automaton.fallbacks,
    )


def _quantize(scores: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(-scores * _STEPS_PER_NAT), 0, 255).astype(np.uint8)


class Ngrams:
    """A back-off automaton. Its state 0 is the empty context."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._offsets = np.append(0, arrays["degrees"].cumsum(dtype=np.int64)).data
            self._labels, self._costs, self._backoff_costs, self._destinations, self._fallbacks = (
                arrays[name].data for name in ("labels", "costs", "backoff_costs", "destinations", "fallbacks")
            )

    def follow(self, state: int, label: int) -> tuple[int, float]:
        """Return the state that `label` leads to, and its log probability."""
        offsets, labels, cost = self._offsets, self._labels, 0
        while state:
            stop = offsets[state + 1]
            arc = bisect_left(labels, label, offsets[state], stop)
            if arc < stop and labels[arc] == label:
                break
            cost += self._backoff_costs[state]
            state = self._fallbacks[state]
        else:
            arc = label
        destination = self._destinations[arc]
        return arc + 1 if destination < 0 else destination, (cost + self._costs[arc]) / -_STEPS_PER_NAT
