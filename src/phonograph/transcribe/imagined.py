"""Dropping what Whisper imagined in music or noise that passed for speech.

There are three witnesses, and each errs alone. The detector is unsure of singing. The aligner can lay any word over
music, and may reject a real one in a strong accent. Whisper is unsure between languages that are alike. So the
detector's probability is lowered by the doubts of the other two, but only so far that plain speech always stands.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from phonograph.transcribe.gaps import mean_speech
from phonograph.transcribe.heard import HeardWord
from phonograph.transcribe.windows import Window

LEAST_FIT = 0.6
LEAST_BELIEF = 0.35
MIN_EVIDENCE = 0.14


def drop_imagined(words: Sequence[HeardWord], window: Window, belief: float) -> Iterator[HeardWord]:
    """Yield the words of each unbroken stretch of a window's audio, unless that stretch holds no speech.

    Args:
        belief: The recogniser's probability that the window holds speech.
    """
    for _, grouped in groupby(words, lambda heard: window.shift_of(heard.word)):
        stretch = list(grouped)
        fit = fmean([heard.word.confidence or 0.0 for heard in stretch])
        if mean_speech(stretch, window) * max(fit, LEAST_FIT) * max(belief, LEAST_BELIEF) >= MIN_EVIDENCE:
            yield from stretch
