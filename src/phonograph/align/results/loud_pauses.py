"""Finding loud sounds in pauses. A network takes a hum, a held "um" or applause for silence, since it is no phone."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.align.settings import Settings, count_frames
from phonograph.models.native.features import Floats, long_runs


class PowerMeter:
    """Measures the power in each `hop` samples of the audio that passes through it."""

    def __init__(self, hop: int) -> None:
        self._hop, self._powers = hop, [np.zeros(0, np.float32)]

    def tap(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Yield the blocks as they are."""
        rest = np.zeros(0, np.float32)
        for block in blocks:
            samples = np.concatenate([rest, block])
            whole, rest = np.split(samples, [len(samples) // self._hop * self._hop])
            frames = whole.reshape(-1, self._hop)
            offsets = np.einsum("ij->i", frames) / self._hop
            self._powers.append(np.einsum("ij,ij->i", frames, frames) / self._hop - offsets**2)
            yield block

    def powers(self, frames: int) -> Floats:
        """Return the power of so many frames, smoothed over the periods of a low voice."""
        padded = np.concatenate([np.zeros(1, np.float32), *self._powers, np.zeros(frames + 1, np.float32)])
        return (padded[:frames] + padded[1 : frames + 1] + padded[2 : frames + 2]) / 3


def find_sounds(steps: UnitPath, search: ChunkSearch, powers: Floats, frames: range) -> Iterator[tuple[int, int]]:
    """Yield the start and stop of each sound in a pause among these frames that is about as loud as the words."""
    settings = search.settings
    shortest = count_frames(settings.shortest_sound_seconds, search.step)
    nearby = count_frames(settings.nearby_speech_seconds, search.step)
    spoken = _frames_of(steps[steps["choice"] != BETWEEN])
    heard = steps[(steps["word"] != BETWEEN) | (steps["unit"] != search.pause)]
    for start, stop in _pauses(heard, frames, shortest):
        place = spoken.searchsorted(start)
        sides = spoken[max(place - nearby, 0) : place], spoken[place : place + nearby]
        runs = _loud_runs(powers[start:stop], [powers[side] for side in sides if len(side)], shortest, settings)
        yield from ((start + first, start + last) for first, last in runs)


def _frames_of(steps: UnitPath) -> NDArray[np.intp]:
    starts, stops = steps["start"].astype(np.intp), steps["end"].astype(np.intp)
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)


def _pauses(heard: UnitPath, frames: range, shortest: int) -> list[list[int]]:
    """Return the whole frames between steps, where they are enough for a sound. Under CTC, a word has gaps too."""
    gaps = np.stack([np.append(frames.start, np.ceil(heard["end"])), np.append(heard["start"], frames.stop)], axis=1)
    before, after = np.append(BETWEEN, heard["word"]), np.append(heard["word"], BETWEEN)
    return gaps[((before != after) | (before == BETWEEN)) & (gaps[:, 1] - gaps[:, 0] > shortest)].astype(int).tolist()


def _loud_runs(powers: Floats, speech: list[Floats], shortest: int, settings: Settings) -> list[list[int]]:
    loud = powers > settings.sound_over_mean * max((side.mean() for side in speech), default=np.inf)
    if np.count_nonzero(loud) < shortest:
        return []
    loud &= powers > settings.sound_over_background * max(np.quantile(side, 0.02) for side in speech)
    return long_runs(loud, shortest)
