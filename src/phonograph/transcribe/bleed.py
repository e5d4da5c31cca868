"""Muting what a speaker's microphone hears of the others.

Levels alone cannot tell, since microphones differ in gain. But the difference between two microphones' levels has one
value while the first speaker talks and another while the second does, and the recording's loudest moments show both.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from phonograph.audio import Samples
from phonograph.transcribe.windows import count_frames, widen

Levels = NDArray[np.floating]
Mask = NDArray[np.bool_]

SMOOTHED_FRAMES = 3
LOUDEST_SHARE = 0.02
SHORTEST_LOUDEST_SECONDS = 0.5
FLOOR_SHARE = 0.05
MIN_SPEECH_DB = 8.0  # Over a microphone's floor.
SPEECH_RANGE_DB = 30.0  # Under a microphone's loudest moments.
MIN_SEPARATION_DB = 6.0  # If the two differences are closer, both microphones hear one voice.
BLEED_SHARE = 1 / 3  # Of the way from the other's difference to one's own. In between, both speak.
REVERBERATION_SECONDS = 0.1  # The far microphone hears a voice for longer.
OWN_MARGIN_SECONDS = 0.2  # Around a speaker's own voice, nothing is muted.
BLEED_MARGIN_SECONDS = 0.4


def measure_levels(blocks: Iterable[Samples]) -> Levels:
    """Return the level of each frame in decibels, given blocks of frames x samples."""
    powers = np.concatenate([block.var(axis=1) for block in blocks])
    sums = np.convolve(np.append(powers, 0), np.ones(SMOOTHED_FRAMES))[SMOOTHED_FRAMES // 2 :][: len(powers)]
    return 10 * np.log10(sums / SMOOTHED_FRAMES + 1e-12)


def find_bleed(levels: Sequence[Levels]) -> list[Mask]:
    """Return for each microphone the frames in which it hears only other speakers."""
    if not len(levels[0]):
        return [np.zeros(0, bool) for _ in levels]
    active = [
        level > max(float(np.quantile(level, FLOOR_SHARE)) + MIN_SPEECH_DB, _peak(level) - SPEECH_RANGE_DB)
        for level in levels
    ]
    muted = []
    for own, level in enumerate(levels):
        bleed = np.zeros(len(level), bool)
        for other, rival in enumerate(levels):
            if other != own:
                is_fainter = level - widen(rival, REVERBERATION_SECONDS) < _threshold(level, rival, own < other)
                bleed |= is_fainter & widen(active[other], REVERBERATION_SECONDS)
        muted.append(widen(bleed, BLEED_MARGIN_SECONDS) & ~widen(active[own] & ~bleed, OWN_MARGIN_SECONDS))
    return muted


def mute(blocks: Iterable[Samples], muted: Mask) -> Iterator[Samples]:
    """Yield blocks of frames x samples with silence in the muted frames."""
    first = 0
    for block in blocks:
        yield block * ~muted[first : first + len(block), None]
        first += len(block)


def _threshold(level: Levels, rival: Levels, wins_ties: bool) -> float:
    """Return the difference in level under which a microphone hears only its rival's speaker."""
    own, foreign = (float(np.median((level - rival)[_loudest(each)])) for each in (level, rival))
    if own - foreign >= MIN_SEPARATION_DB:
        return foreign + BLEED_SHARE * (own - foreign)
    is_nearer = own + foreign > 0 or (own + foreign == 0 and wins_ties)
    return -np.inf if is_nearer else np.inf


def _loudest(level: Levels) -> NDArray[np.intp]:
    return np.argsort(level)[-max(round(LOUDEST_SHARE * len(level)), count_frames(SHORTEST_LOUDEST_SECONDS)) :]


def _peak(level: Levels) -> float:
    return float(np.median(level[_loudest(level)]))
