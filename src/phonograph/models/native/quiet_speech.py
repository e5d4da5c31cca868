"""A second hearing for speech that its surroundings drowned.

Features are measured against the half minute around them, so loud music, a bang or a far nearer speaker makes speech
sound like silence. Wherever the scores hold no speech, each two seconds are therefore measured against themselves and
scored again, and the clearer scores are kept.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from phonograph.models.native.features import Floats, is_steady, long_runs

# In frames: what features are measured against, and how far on either side of it they are tried.
BASIS, REACH = 200, 180
EVERY, SAMPLES = 5, 17  # Clarity is a mean over so many frames, so far apart.
DEEPEST = -10.0
UNCLEAR, SHORTEST = 1.0, 200  # Speech has a clarity of about 5, and music under 1. So many frames are no mere pause.
CLEARER = 0.6  # By less, a basis so short does more harm than good.

Run = Callable[[Floats, range, range], Floats]
"""Scores some frames of band powers, measured against some others."""


def rehear(scores: Floats, silence: int, power: Floats, offset: int, run: Run) -> None:
    """Replace scores with clearer ones, in and around the stretches that seem to hold no speech.

    Args:
        silence: The token of a pause.
        power, offset: The band powers, and the frame of them at which the scores start.
    """
    if len(scores) < 1.5 * BASIS:
        return
    clarity = _clarity(scores, silence)
    unclear = [(start - REACH, stop + REACH) for start, stop in long_runs(clarity < UNCLEAR, SHORTEST)]
    frames, count = range(offset, offset + len(scores)), round(len(scores) / BASIS)
    for first, last in pairwise(len(scores) * number // count for number in range(count + 1)):
        if any(start < last and first < stop for start, stop in unclear) and not is_steady(power[offset:][first:last]):
            tried = slice(max(first - REACH, 0), last + REACH)
            anew = run(power, frames[tried], frames[first:last])
            _keep_clearer(scores[tried], clarity[tried], anew, _clarity(anew, silence))


def _clarity(scores: Floats, silence: int) -> Floats:
    """Return for each frame how badly silence and any one token explain the second around it."""
    sampled = scores[::EVERY]
    floors = np.maximum(sampled[:, silence], (best := sampled.max(axis=1)) + DEEPEST)
    shortfalls = best[:, None] - np.maximum(sampled, floors[:, None])
    sums = shortfalls.cumsum(axis=0)
    clarity = (sums[SAMPLES:] - sums[:-SAMPLES]).min(axis=1) / SAMPLES
    return clarity.take(np.arange(len(scores)) // EVERY - SAMPLES // 2 - 1, mode="clip")


def _keep_clearer(scores: Floats, clarity: Floats, new_scores: Floats, new_clarity: Floats) -> None:
    clearer = new_clarity > clarity + CLEARER
    scores[clearer], clarity[clearer] = new_scores[clearer], new_clarity[clearer]
