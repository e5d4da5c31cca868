"""Where a pause begins and ends, as phoneticians mark it: after a word has died away, and when the next is heard.

Left alone, a network gives the dying away to the pause, and the silent closure of a first stop to the word.
"""

import numpy as np

from phonograph.models.native.features import FLOOR, TINY, Floats
from phonograph.train.data.spectra import speech_level

AUDIBLE_DECIBELS = 9  # Above the quietest frames, in the bands that stand out most.
FALL_DECIBELS = 3  # Over 70 ms. A sound that falls by so much is dying away.
SILENCE_BONUS = 0.7
DECAY_PENALTY = 3.0


def pause_scores(power: Floats) -> Floats:
    """Return frames x 1: what to add to the pause's score."""
    decibels = 10 * np.log10(power + FLOOR * speech_level(power) + TINY)
    rises = np.sort(np.maximum(decibels - np.quantile(decibels, 0.1, axis=0), 0), axis=1)
    loudness = rises[:, power.shape[1] * 7 // 10 :].mean(axis=1)
    padded = np.pad(loudness, 4, "edge")
    fall = (padded[:-8] + padded[1:-7] - padded[7:-1] - padded[8:]) / 2
    silent, audible = np.clip((AUDIBLE_DECIBELS - loudness) / 3, 0, 1), np.clip((loudness - AUDIBLE_DECIBELS) / 6, 0, 1)
    return (SILENCE_BONUS * silent - DECAY_PENALTY * audible * np.clip(fall / FALL_DECIBELS, 0, 1))[:, None]
