"""The stretches of a window that lie between its trusted words, and measures of what they hold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from phonograph.annotation import Interval
from phonograph.transcribe.heard import HeardWord
from phonograph.transcribe.windows import FRAME_SECONDS, Window, count_frames

SPEECH_PROBABILITY = 0.5


class Gap(NamedTuple):
    """The seconds between two trusted words, and the words that the draft has there."""

    start: float
    end: float
    words: list[HeardWord]


def split_at_trusted(words: list[HeardWord], duration: float) -> tuple[list[HeardWord], list[Gap]]:
    """Return the trusted words, and the gap before each and after the last. A lone fit among misses may be chance."""
    trusted: list[HeardWord] = []
    pending: list[HeardWord] = []
    gaps, start = [], 0.0
    for place, word in enumerate(words):
        neighbours = [*words[max(place - 1, 0) : place], *words[place + 1 : place + 2]]
        if word.fits and (not neighbours or any(each.is_placed for each in neighbours)):
            trusted.append(word)
            gaps.append(Gap(start, word.start, pending))
            pending, start = [], word.end
        else:
            pending.append(word)
    return trusted, [*gaps, Gap(start, duration, pending)]


def count_letters(words: list[HeardWord]) -> int:
    """Return a measure of how long words take to say that holds in any script."""
    return sum(max(sum(map(str.isalnum, anyascii(word.word.text))), 1) for word in words)


def frames_between(start: float, end: float) -> slice:
    """Return the frames that lie wholly between two times."""
    first = int(np.ceil(start / FRAME_SECONDS - 1e-6))
    return slice(first, max(int(end / FRAME_SECONDS + 1e-6), first))


def speech_seconds(stretch: Gap | Interval, window: Window) -> float:
    """Return for how long the detector hears speech in a stretch."""
    speech = window.speech[frames_between(stretch.start, stretch.end)]
    return np.count_nonzero(speech > SPEECH_PROBABILITY) * FRAME_SECONDS


def mean_speech(words: Sequence[HeardWord], window: Window) -> float:
    """Return the detector's mean probability of speech during some words."""
    during = [window.speech[count_frames(word.start) : count_frames(word.end) + 1] for word in words]
    return float(sum(map(np.sum, during)) / max(sum(map(len, during)), 1))


def mask_of(stretches: Sequence[Gap | Interval], window: Window) -> NDArray[np.bool_]:
    """Return for each frame of a window whether it lies in one of the stretches."""
    chosen = np.zeros(len(window), bool)
    for stretch in stretches:
        chosen[frames_between(stretch.start, stretch.end)] = True
    return chosen


def runs_of(chosen: NDArray[np.bool_]) -> list[Interval]:
    """Return the stretches of the chosen frames."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)) * FRAME_SECONDS
    return [Interval(start, end) for start, end in edges.reshape(-1, 2).tolist()]
