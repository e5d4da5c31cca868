"""The guesser's n-gram model, in a small file, and followed without Numba, whose import outlasts most jobs."""

from bisect import bisect_left
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from phonograph.lm import NgramModel

# In the n-gram model, as in every model of `lm`, the markers come before the first pair.
START, END, FIRST_PAIR = 0, 1, 3

_STEPS_PER_NAT = 8


def save_ngrams(model: "NgramModel", path: Path) -> None:
    """Store the automaton with a byte for each score. Its links, which would double the file, follow from the rest."""
    automaton = model.automaton
    np.savez_compressed(
        path,
        degrees=np.diff(automaton.offsets).astype(np.min_scalar_type(len(model.words))),
        labels=automaton.labels.astype(np.min_scalar_type(len(model.words))),
        costs=_quantize(automaton.scores),
        backoff_costs=_quantize(automaton.backoffs),
    )


def _quantize(scores: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(-scores * _STEPS_PER_NAT), 0, 255).astype(np.uint8)


def _link(offsets: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Return each arc's destination and each state's fallback. State `i + 1` is arc `i` as a context."""
    degrees, size = np.diff(offsets), int(offsets[1])
    sources = np.repeat(np.arange(len(degrees)), degrees)
    keys = sources * size + labels
    states = np.arange(len(labels) + 1)
    is_context = np.isin(states, np.flatnonzero(degrees), kind="table")
    # For each n-gram: the same without its first label, and its longest end that is a context.
    shorter, contexts = np.zeros_like(states), states * is_context
    first, stop = size, int(offsets[min(size + 1, len(degrees))])
    while first < stop:
        arcs, ngrams = slice(first, stop), slice(first + 1, stop + 1)
        shorter[ngrams] = 1 + keys.searchsorted(shorter[sources[arcs]] * size + labels[arcs])
        contexts[ngrams] = np.where(is_context[ngrams], states[ngrams], contexts[shorter[ngrams]])
        first, stop = stop, int(offsets[min(stop + 1, len(degrees))])
    return {"destinations": contexts[1:], "fallbacks": contexts[shorter]}


class Ngrams:
    """A back-off automaton. Its state 0 is the empty context."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            arrays = dict(file)
        offsets = np.append(0, arrays["degrees"].cumsum(dtype=np.int64))
        # A file may hold its links, with -1 for an arc that leads to itself as a context.
        arrays |= {} if "fallbacks" in arrays else _link(offsets, arrays["labels"])
        self._offsets = offsets.data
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

    def follow_each(self, state: int, labels: range) -> list[tuple[float, int, int]]:
        """Return the log probability, the label and the next state for each of a run of labels, the likeliest first."""
        found: dict[int, tuple[int, int]] = {}
        backoff_cost = 0
        while state:
            stop = self._offsets[state + 1]
            first = bisect_left(self._labels, labels.start, self._offsets[state], stop)
            for arc in range(first, bisect_left(self._labels, labels.stop, first, stop)):
                found.setdefault(self._labels[arc], (arc, backoff_cost))
            backoff_cost += self._backoff_costs[state]
            state = self._fallbacks[state]
        steps = []
        for label in labels:
            arc, cost = found.get(label) or (label, backoff_cost)
            destination = self._destinations[arc]
            steps.append(
                ((cost + self._costs[arc]) / -_STEPS_PER_NAT, label, arc + 1 if destination < 0 else destination)
            )
        return sorted(steps, reverse=True)
