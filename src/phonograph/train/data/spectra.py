"""Stretching, looping and roughening mel band powers."""

from functools import cache

import numpy as np
from numpy.random import Generator

from phonograph.models.native.features import TINY, Filterbank, Floats

WHITE_FRAMES = 3000


def resample(power: Floats, places: np.ndarray, axis: int) -> Floats:
    """Return the frames or bands at these fractional places, interpolated in decibels."""
    below = places.astype(np.intp)
    share = np.expand_dims(places - below, 1 - axis).astype(np.float32)
    logs = np.log(power + TINY)
    return np.exp(logs.take(below, axis) * (1 - share) + logs.take(below + 1, axis, mode="clip") * share)


def scale_frequencies(power: Floats, filterbank: Filterbank, factor: float) -> Floats:
    """Return the power with every frequency multiplied by `factor`, as by a shorter or longer vocal tract."""
    hertz = filterbank.centres
    return resample(power, np.interp(hertz / factor, hertz, np.arange(len(hertz))), axis=1)


def wander(length: int, period: int, depth: float, rng: Generator) -> Floats:
    """Return factors around 1 that change smoothly, once in each `period`."""
    knots = rng.normal(0, depth, length // period + 2)
    return np.exp(np.interp(np.arange(length) / period, np.arange(len(knots)), knots)).astype(np.float32)


def loop(power: Floats, frames: int, rng: Generator) -> Floats:
    """Return so many frames from a random place on, going round at the end."""
    return power.take(np.arange(frames) + rng.integers(len(power)), axis=0, mode="wrap")


def speech_level(power: Floats) -> float:
    """Return the energy of an utterance's louder frames."""
    return float(np.quantile(power.sum(axis=1), 0.9))


def flutter(filterbank: Filterbank, frames: int, rng: Generator) -> Floats:
    """Return factors around 1, by which the power of a noise varies from frame to frame and from band to band."""
    white = white_noise(filterbank)
    return loop(white, frames, rng) / white_spectrum(filterbank)


@cache
def white_noise(filterbank: Filterbank) -> Floats:
    """Return half a minute of white noise."""
    return filterbank(np.random.default_rng(0).standard_normal(WHITE_FRAMES * filterbank.hop, np.float32))[2:-2]


@cache
def white_spectrum(filterbank: Filterbank) -> Floats:
    """Return the mean power of white noise in each band."""
    return white_noise(filterbank).mean(axis=0)
