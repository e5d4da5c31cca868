"""Other speakers, rooms and channels, simulated on mel band powers, where it costs far less than on samples."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from phonograph.models.native.features import TINY, Filterbank, Floats
from phonograph.train.config import Config

NOISE_FRAMES = 3000


class Version(NamedTuple):
    """An utterance as the network hears it, and the same frames undamaged, on which its boundaries are judged."""

    heard: Floats
    clean: Floats | None


class Augmenter:
    """Varies the pace, the voice and the silence of every utterance, and damages some of them.

    Args:
        draw_speech: Returns the power of some other utterance, for babble.
    """

    def __init__(self, filterbank: Filterbank, config: Config, draw_speech: Callable[[Generator], Floats]) -> None:
        self._filterbank, self._config, self._draw_speech = filterbank, config, draw_speech
        self._hertz = filterbank.edges[1:-1]

    def __call__(self, power: Floats, rng: Generator) -> Version:
        if rng.random() < 0.15:
            power = _trim(power)
        if rng.random() < 0.6:
            pace = rng.uniform(0.9, 1.25)
            power = _resample(power, np.arange(0, len(power), pace), axis=0)
        level = np.quantile(power.sum(axis=1), 0.9)
        heard = _resample(power, self._warped_bands(rng), axis=1) if rng.random() < 0.6 else power
        if rng.random() < 0.05:  # A noise gate, or synthetic speech.
            heard = heard * (heard.sum(axis=1, keepdims=True) > level * 10 ** rng.uniform(-5, -3.5))
        heard, clean = _add_silence(heard, power, rng) if rng.random() < 0.15 else (heard, power)
        if self._config.uneven and rng.random() < self._config.uneven:
            heard, quietest = _turn_down(heard, rng)
            level *= quietest
        if rng.random() < self._config.augment:
            heard = self._damage(heard, level, rng)
        return Version(heard.astype(np.float32), clean)

    def noise_alone(self, rng: Generator) -> Floats:
        """Return a room in which nobody speaks, which features that are measured against their mean make loud."""
        return self._noise(int(rng.integers(100, 250)), rng).astype(np.float32)

    def _damage(self, power: Floats, level: float, rng: Generator) -> Floats:
        if rng.random() < 0.35:
            power = _reverberate(power, self._filterbank.step, rng)
        if rng.random() < 0.75:
            babble = rng.random() < 0.2
            noise = self._babble(len(power), rng) if babble else self._noise(len(power), rng)
            decibels = rng.uniform(14, 35) if babble else rng.uniform(0, 30)
            power = power + noise * (level / (noise.sum(axis=1).mean() + TINY) * 10 ** (-decibels / 10))
        if rng.random() < 0.3:  # A telephone, or a low sample rate.
            low, high = rng.choice([1, 300]), rng.choice([3400, 3800, 3800, 5200])
            power = power / (1 + (low / self._hertz) ** 8) / (1 + (self._hertz / high) ** 120)
        if rng.random() < 0.2:  # A codec starved of bits rounds the spectrum, and leaves holes where it is faint.
            holes = (power < power.max(axis=1, keepdims=True) * 1e-2) & (rng.random(power.shape) < 0.15)
            power = power * np.where(holes, 0.03, rng.lognormal(0, 0.4, power.shape))
        return power

    def _warped_bands(self, rng: Generator) -> np.ndarray:
        """Return the band at which to read each band, for a longer or shorter vocal tract."""
        return np.interp(self._hertz * rng.uniform(0.88, 1.12), self._hertz, np.arange(len(self._hertz)))

    @cached_property
    def _white(self) -> Floats:
        samples = np.random.default_rng(0).standard_normal(NOISE_FRAMES * self._filterbank.hop, np.float32)
        return self._filterbank(samples)[2:-2]

    def _noise(self, frames: int, rng: Generator) -> Floats:
        """Return noise from white to brown, with a ragged spectrum, whose loudness may wander."""
        colour = self._hertz ** -max(rng.uniform(-0.6, 2.2), 0) * _wander(len(self._hertz), 5, rng.uniform(0, 1), rng)
        loudness = _wander(frames, 60, max(rng.uniform(-0.8, 0.8), 0), rng)
        return _loop(self._white, frames, rng) * colour * loudness[:, None]

    def _babble(self, frames: int, rng: Generator) -> Floats:
        voices = [_loop(self._draw_speech(rng), frames, rng) for _ in range(4)]
        return np.sum([voice / (voice.mean() + TINY) for voice in voices], axis=0)


def _resample(power: Floats, places: np.ndarray, axis: int) -> Floats:
    below = places.astype(np.intp)
    share = np.expand_dims(places - below, 1 - axis).astype(np.float32)
    logs = np.log(power + TINY)
    return np.exp(logs.take(below, axis) * (1 - share) + logs.take(below + 1, axis, mode="clip") * share)


def _trim(power: Floats) -> Floats:
    energy = power.sum(axis=1)
    loud = np.flatnonzero(energy >= 1e-3 * np.quantile(energy, 0.9))
    return power[max(loud[0] - 2, 0) : loud[-1] + 3]


def _add_silence(heard: Floats, clean: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """Add digital silence to what is heard, and to the clean version as much of its own quietest sound."""
    before, after = rng.integers(0, 80, 2)
    quiet = np.quantile(clean, 0.05, axis=0, keepdims=True).astype(np.float32)
    padded = np.concatenate([quiet.repeat(before, axis=0), clean, quiet.repeat(after, axis=0)])
    return np.pad(heard, ((before, after), (0, 0))), padded


def _turn_down(power: Floats, rng: Generator) -> tuple[Floats, float]:
    """Make all but the start or the end of an utterance quieter, from a lull on, and return it with the factor."""
    factor, forwards = 10 ** (-rng.uniform(8, 32) / 10), rng.random() < 0.5
    energy = power.sum(axis=1)[:: 1 if forwards else -1]
    earliest = int(len(energy) * rng.uniform(0.2, 0.45))
    lull = earliest + energy[earliest : earliest + 40].argmin()
    gains = factor ** np.clip((np.arange(len(energy)) - lull) / 6 + 0.5, 0, 1)
    return power * gains[:: 1 if forwards else -1, None].astype(np.float32), factor


def _reverberate(power: Floats, step: float, rng: Generator) -> Floats:
    """Add a tail that falls by 60 dB in the room's time, and sooner in the high bands."""
    lags = np.arange(1, 60)[:, None] * step
    tail = 10 ** (-6 * lags / (rng.uniform(0.15, 0.9) * np.linspace(1, rng.uniform(0.5, 1), power.shape[1])))
    tail *= 10 ** rng.uniform(-1.5, 0.2) / tail.sum(axis=0)
    size = 2 ** (len(power) + len(tail)).bit_length()
    spectrum = np.fft.rfft(power.astype(np.float64), size, axis=0) * np.fft.rfft(tail, size, axis=0)
    echo = np.maximum(np.fft.irfft(spectrum, size, axis=0)[: len(power) - 1], 0)
    return power + np.pad(echo * rng.gamma(4, 1 / 4, echo.shape), ((1, 0), (0, 0))).astype(np.float32)


def _wander(length: int, period: int, depth: float, rng: Generator) -> np.ndarray:
    """Return factors around 1 that change smoothly, once in each `period`."""
    knots = rng.normal(0, depth, length // period + 2)
    return np.exp(np.interp(np.arange(length) / period, np.arange(len(knots)), knots))


def _loop(power: Floats, frames: int, rng: Generator) -> Floats:
    return power.take(np.arange(frames) + rng.integers(len(power)), axis=0, mode="wrap")
