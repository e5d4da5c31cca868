"""Putting each boundary at its mean over all timings of the chosen units, which is finer than a frame."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.filler import Scores
from phonograph.align.search.graph import UnitPath
from phonograph.align.settings import count_frames
from phonograph.emissions import Unit
from phonograph.fsa import Fsa
from phonograph.fsa.search import total_score

# The work grows with the square of a stretch's length, so a long stretch is ended at the next long pause.
LONG_STRETCH_SECONDS = 3.0
LONG_PAUSE_SECONDS = 0.3
_FINAL_ARC = np.array([(0, 1, -1, 0.0)])


class BoundaryRefiner:
    """Refines the times of steps through HMM units, which follow one another without a blank."""

    def __init__(self, units: Sequence[Unit], pause: int | None, step: float, acoustic_scale: float) -> None:
        self._acoustic_scale = np.float32(acoustic_scale)
        self._long_stretch, self._long_pause = (
            count_frames(LONG_STRETCH_SECONDS, step),
            count_frames(LONG_PAUSE_SECONDS, step),
        )
        self._pause, self._arcs = pause, [_arcs_of(unit) for unit in units]
        self._sizes = np.array([(len(unit.tokens), len(unit.transitions) + 1) for unit in units])

    def __call__(self, steps: UnitPath, scores: Scores) -> UnitPath:
        """Return the steps with their new times. They cover all the frames."""
        edges = np.array([0, *steps["start"][1:], len(scores)], float)
        for (first, start), (last, stop) in pairwise([(0, 0), *self._cuts(steps), (len(steps) - 1, len(scores))]):
            durations = self._mean_durations(steps["unit"][first : last + 1], scores[start:stop])
            if durations is not None:
                edges[first + 1 : last + 1] = start + durations[:-1].cumsum()
        steps["start"], steps["end"] = edges[:-1], edges[1:]
        return steps

    def _cuts(self, steps: UnitPath) -> list[tuple[int, int]]:
        """Return some long pauses, each with its middle frame. The boundaries on its two sides are independent."""
        cuts = [(0, 0)]
        is_long_pause = (steps["unit"] == self._pause) & (steps["end"] - steps["start"] >= self._long_pause)
        for pause in np.flatnonzero(is_long_pause).tolist():
            middle = int(steps["start"][pause] + steps["end"][pause]) // 2
            if middle - cuts[-1][1] >= self._long_stretch and 0 < pause < len(steps) - 1:
                cuts.append((pause, middle))
        return cuts[1:]

    def _mean_durations(self, units: NDArray[np.int32], scores: Scores) -> NDArray[np.float64] | None:
        num_states, num_arcs = self._sizes[units - 1].T
        arcs = np.concatenate([self._arcs[unit - 1] for unit in units.tolist()] + [_FINAL_ARC])
        arcs[:, :2] += np.append(0, num_states).cumsum().repeat(np.append(num_arcs, 1))[:, None]
        sources, destinations, tokens = arcs[:, :3].T.astype(np.int32, order="C")
        chain = Fsa(num_states.sum() + 2, sources, destinations, tokens, arcs[:, 3])
        total = total_score(chain, scores * self._acoustic_scale, arc_counts=True)
        # Each arc takes one frame, so a unit lasts as long as its arcs are expected to be taken.
        return (
            np.add.reduceat(total.arc_counts[:-1], num_arcs.cumsum() - num_arcs) if np.isfinite(total.score) else None
        )


def _arcs_of(unit: Unit) -> NDArray[np.float64]:
    """Return the source, destination, token and weight of each arc. State 0 is the last of the unit before."""
    moves = sorted([(-1, 0, 0.0), *unit.transitions])
    return np.array([(source + 1, goal + 1, unit.tokens[goal], weight) for source, goal, weight in moves])
