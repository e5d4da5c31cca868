"""Placing phones inside a word whose start and end a person has set."""

import math
from collections.abc import Sequence

import numpy as np

from phonograph.align.long_audio.score_buffer import ScoreBuffer
from phonograph.align.results.words import Clock
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import PATH_STEP, Choice, UnitPath

FRAMES_PER_UNIT = 3  # Enough for any unit.
LONGEST_WORD_SECONDS = 30.0  # A longer interval holds more than a word, and is aligned as any other.


def align_pinned(search: ChunkSearch, words: Sequence[Sequence[Choice]], scores: ScoreBuffer, clock: Clock) -> UnitPath:
    """Return a path that starts and ends, once `clock` has clipped it, exactly where the clock does."""
    first = min(round(clock.start / clock.step), scores.frames - 1)
    stop = min(max(round(clock.end / clock.step), first + 1), scores.frames)
    if not words or clock.end <= clock.start:
        return np.zeros(0, PATH_STEP)
    own, slowing = scores.read(first, stop), 1
    if not len(steps := search.align(words, own, edge_pauses=False)):
        # The word was said faster than the model's units can be, so its frames are each taken several times.
        slowing = math.ceil(FRAMES_PER_UNIT * sum(len(choices[0].units) for choices in words) / len(own))
        steps = search.align(words, own.repeat(slowing, axis=0), edge_pauses=False)
    scale = (clock.end - clock.start) / clock.step / (len(own) * slowing)
    for edge in ("start", "end"):
        steps[edge] = clock.start / clock.step + scale * steps[edge]
    if len(steps):  # The clock rounds before it clips.
        steps["start"][0], steps["end"][-1] = steps["start"][0] - 0.1, steps["end"][-1] + 0.1
    return steps
