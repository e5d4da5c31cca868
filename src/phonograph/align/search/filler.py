"""The unit that stands for any sound, and the scores with which it competes against a text's words."""

import numpy as np
from numpy.typing import NDArray

from phonograph.emissions import Unit

Scores = NDArray[np.float32]

FLOOR = -10.0  # No one frame may veto a word: speakers do not say what dictionaries list.
# A frame of right words scores under 1 below its best token, and one of wrong words 2 or more. The filler lies between.
# Right words may fit badly for a moment, but seldom for long, so a long filler costs less for each frame.
BRIEF, LONG, LENGTHEN = -3.4, -1.4, -80.0
BLOCK = 12  # Frames. Speech seldom holds a sound for three blocks.
IN_SILENCE = -0.3  # Silence is left to the pause.


def detour_units(num_tokens: int) -> tuple[Unit, Unit]:
    """Return the filler, and the skip of one frame. They read the columns that `relative_scores` adds."""
    brief, long = num_tokens, num_tokens + 1
    moves = ((0, 0, 0.0), (0, 2, 0.0), (0, 1, LENGTHEN), (1, 1, 0.0), (1, 2, 0.0))
    return Unit("<filler>", (brief, long, brief), moves), Unit("<skip>", (brief,), ())


def relative_scores(scores: Scores, silence: int) -> Scores:
    """Measure each frame's scores from its best, and add the filler's two columns."""
    relative = np.empty((len(scores), scores.shape[1] + 2), np.float32)
    np.subtract(scores, scores.max(axis=1, keepdims=True), out=relative[:, :-2])
    relative[:, -2:] = FLOOR
    relative.clip(FLOOR, 0, out=relative)
    relative[:, -2:] = np.maximum(_held(relative, silence)[:, None], [BRIEF, LONG])
    return relative


def _held(relative: Scores, silence: int) -> Scores:
    """Return for each frame the best mean score that one token keeps up around it.

    In music all phones fit about alike, so unless the filler does as well as a held one, words are drawn out over it.
    """
    held, count = np.full(len(relative), FLOOR, np.float32), len(relative) // BLOCK
    if count >= 3:
        blocks = relative[: count * BLOCK].reshape(count, BLOCK, -1).sum(axis=1)
        means = (blocks[:-2] + blocks[1:-1] + blocks[2:]) / (3 * BLOCK)
        means[:, silence] += IN_SILENCE
        held[BLOCK : (count - 1) * BLOCK] = means.max(axis=1).repeat(BLOCK)
    return held


def filler_lead(relative: Scores, tokens: NDArray[np.int32]) -> float:
    """Return the most by which the filler beats a path's tokens over any stretch."""
    lead = np.cumsum(np.append(0.0, relative[:, -1] - relative[np.arange(len(tokens)), tokens]))
    return (lead - np.minimum.accumulate(lead)).max()
