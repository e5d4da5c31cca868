"""Anchors in a text that repeats itself, such as a list that is read ten times over.

No short run can tell one repetition from the next; only counting them from both ends can. So all the units that were
heard are aligned with all that are written, by the best path through the text with a heard unit for each "frame".
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.fsa import Fsa
from phonograph.fsa.search import best_path
from phonograph.fsa.search.arrays import Indices

MOST_PAIRS = 4e9  # Of a heard and a written unit: about an hour and a half of speech.
MISMATCH_SCORE = -2.0
GAP_SCORE = -1.0  # Of a unit that is only heard, or only written.
# Speech that the text lacks, such as a retake, may stand after every so many units. It scores more than a mismatch.
UNITS_PER_DETOUR = 8
DETOUR_SCORE = -16.0
DETOUR_UNIT_SCORE = -1.2
SIDE_UNITS = 15
SIDE_MATCH_SHARE = 0.45  # Of so many units on each side of a seed, which must match.
# Where the audio stands still for most of so many units, something was said again. Which of several like phrases that
# was is left to the acoustic search, so no seed lies within the margin.
RETAKE_UNITS = 12
RETAKE_SHARE = 0.6
RETAKE_MARGIN_UNITS = 60


def match_refrains(heard: Indices, written: Indices) -> NDArray[np.int64]:
    """Return pairs of a position in `heard` and one in `written` that surely belong together, in order."""
    if len(written) > 2 * len(heard) or len(heard) * len(written) > MOST_PAIRS:
        return np.zeros((0, 2), np.int64)
    places = _align_units(heard, written)
    advances = np.diff(places, prepend=-1)
    is_match = (heard == written[places]) & (advances > 0)
    matches_before = _sums(is_match, SIDE_UNITS, 0)
    matches_after = _sums(is_match, 0, SIDE_UNITS)
    is_retake = _sums(advances == 0, 0, RETAKE_UNITS) >= RETAKE_SHARE * RETAKE_UNITS
    is_seed = (_sums(is_match & (advances == 1), 0, 3) == 3) & (
        np.minimum(matches_before, matches_after) >= SIDE_MATCH_SHARE * SIDE_UNITS
    )
    seeds = np.flatnonzero(is_seed & (_sums(is_retake, RETAKE_MARGIN_UNITS, RETAKE_MARGIN_UNITS) == 0))
    return np.stack([seeds, places[seeds]], axis=1)


def _align_units(heard: Indices, written: Indices) -> NDArray[np.int64]:
    """Return for each heard unit the position of the written one that it stands for, or follows."""
    units, labels = np.unique(written, return_inverse=True)
    # `states[i]` has read `i` written units. Some have a state for a detour right after them.
    read = np.arange(len(written) + 1)
    states = read - (-read // UNITS_PER_DETOUR)
    forks = read[::UNITS_PER_DETOUR]
    detours, goes_on, any_unit = states[forks] + 1, forks < len(written), len(units)
    final = states[-1] + 2
    arcs: list[tuple[ArrayLike, ...]] = [
        (states[:-1], states[1:], labels, 0.0),
        (states[1:], states[1:], labels, GAP_SCORE),
        (states[:-2], states[2:], labels[1:], GAP_SCORE),
        (states[forks], detours, any_unit, DETOUR_SCORE),
        (detours, detours, any_unit, 0.0),
        (detours[goes_on], states[forks[goes_on] + 1], labels[forks[goes_on]], 0.0),
        (np.array([states[-1], detours[-1]]), final, -1, 0.0),
    ]
    graph = Fsa.from_arcs(
        final + 1, *map(np.concatenate, zip(*(np.broadcast_arrays(*arc) for arc in arcs), strict=True))
    )[0]
    scores = np.full((len(heard), any_unit + 1), DETOUR_UNIT_SCORE, np.float32)
    scores[:, :any_unit] = MISMATCH_SCORE * (heard[:, None] != units)
    reached = graph.destinations[best_path(graph, scores).arcs]
    return np.searchsorted(states, reached, side="right") - 2


def _sums(marks: NDArray[np.bool_], before: int, after: int) -> NDArray[np.int64]:
    """Return for each position how many are marked from `before` positions back to just short of `after` ahead."""
    totals, positions = np.append(0, marks.cumsum()), np.arange(len(marks))
    return totals.take(positions + after, mode="clip") - totals.take(positions - before, mode="clip")
