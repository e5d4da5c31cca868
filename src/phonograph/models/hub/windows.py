"""Cut audio of any length into windows that a network can take, and tell those that hold nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

LONGEST = 30.0  # Seconds that are scored whole. Models are seldom trained on more.
# A network adapts to its whole window, so it errs more in one that has two voices. Short ones seldom do.
_CUT_BETWEEN = (4.0, 12.0)
_LONGEST_REST = 15.0
_CONTEXT = 0.5
_PAUSE_SECONDS = 0.5
_SHORTEST = 0.05
_INAUDIBLE = 1e-5
_STEADY = 1.5  # Over a tenth of a second, the energy of hiss varies by less than this factor.


class Window(NamedTuple):
    """Audio to score, of whose frames `kept` are wanted, from `first` on. The others are context."""

    samples: Samples
    first: int
    kept: int


class Cutter:
    """Takes samples as they come. The cuts fall in pauses, on a frame's edge, wherever the blocks ended."""

    def __init__(self, sample_rate: int, hop: int) -> None:
        self._hop, self._frame_rate = hop, sample_rate / hop
        self._blocks, self._length, self._first = [np.zeros(0, np.float32)], 0, 0

    def feed(self, block: Samples) -> Iterator[Window]:
        self._blocks.append(np.array(block, np.float32))
        self._length += len(block)
        while self._length > self._frames(_LONGEST_REST if self._first else LONGEST) * self._hop:
            samples = self._joined()
            cut, context = self._quietest(samples), self._frames(_CONTEXT)
            yield Window(samples[: (cut + context) * self._hop], self._first, cut - self._first)
            self._blocks, self._first = [samples[(cut - context) * self._hop :]], context
            self._length = len(self._blocks[0])

    def finish(self) -> Window:
        return Window(self._joined(), self._first, self._length // self._hop - self._first)

    def _joined(self) -> Samples:
        return np.concatenate(self._blocks) if len(self._blocks) > 1 else self._blocks[0]

    def _frames(self, seconds: float) -> int:
        return max(round(seconds * self._frame_rate), 1)

    def _quietest(self, samples: Samples) -> int:
        first, last, width = *map(self._frames, _CUT_BETWEEN), self._frames(_PAUSE_SECONDS)
        energies = _energies(samples[first * self._hop : last * self._hop], self._hop)
        return first + int(np.convolve(energies, np.ones(width), "valid").argmin()) + width // 2


def is_silent(samples: Samples, sample_rate: int) -> bool:
    """Tell audio that is too short for a word, or blank, or a steady hum or hiss, in which a network imagines words."""
    if len(samples) < _SHORTEST * sample_rate or np.ptp(samples) < _INAUDIBLE:
        return True
    if len(samples) < sample_rate:  # One vowel may be steady too.
        return False
    # Speech under a hum shows in the differences of the samples, and speech under hiss in the samples themselves.
    levels = (_energies(signal, sample_rate // 10) for signal in (samples, np.diff(samples)))
    return all(level.max() <= _STEADY * np.quantile(level, 0.1) for level in levels)


def _energies(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size).var(axis=1)
