"""Recorded rooms and noises, as mel band powers, for augmentation."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonograph.audio import Samples, load_audio
from phonograph.corpus.file_names import AUDIO_SUFFIXES
from phonograph.errors import InputError
from phonograph.models.native.features import Filterbank, Floats
from phonograph.train.data.clips import Clip, Clips, write_clips

ROOMS, NOISES = "rooms", "noises"
ROOM_FRAMES = 100
NOISE_FRAMES = 500  # A longer noise is cut into pieces, so that each second of it is drawn about equally often.
DIRECT_SOUND_SHARE = 0.5  # The direct sound is the first sample that has this share of the greatest.
SILENCE_SHARE = 1e-6  # Of a noise's loudest frame. Fainter frames are padding.


class Sounds(NamedTuple):
    """Rooms, each as the power that every frame receives from an impulse in the first; and noises."""

    rooms: Sequence[Clip] | Clips = ()
    noises: Sequence[Clip] | Clips = ()

    @classmethod
    def open(cls, work: Path, bands: int) -> "Sounds":
        """Return what `write_sounds` left in a folder."""
        return cls(Clips(work / ROOMS, bands), Clips(work / NOISES, bands))


def write_sounds(work: Path, rooms: Path | None, noises: Path | None, filterbank: Filterbank) -> None:
    """Store the impulse responses and the noises of two folders of audio."""
    converters: dict[str, Callable[[Samples, Filterbank], Iterator[Floats]]] = {ROOMS: _decay, NOISES: _pieces}
    for name, source in ((ROOMS, rooms), (NOISES, noises)):
        (work / name).mkdir()
        with write_clips(work / name) as writer:
            for path in list_sounds(source):
                if not (samples := load_audio(path, filterbank.sample_rate)).any():
                    raise InputError.at(path, f"this is silent, so it cannot be one of the {name}.")
                for power in converters[name](samples, filterbank):
                    writer.add(Clip(path.name, [], power))


def list_sounds(folder: Path | None) -> list[Path]:
    """Return the audio files in and below a folder."""
    if folder is None:
        return []
    if paths := sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in AUDIO_SUFFIXES):
        return paths
    raise InputError.at(folder, "this is no folder of audio files.")


def _decay(response: Samples, filterbank: Filterbank) -> Iterator[Floats]:
    """The direct sound is put in the middle of the first frame, and the filterbank's own colour is divided out."""
    direct = np.argmax(np.abs(response) >= DIRECT_SOUND_SHARE * np.abs(response).max())
    middle = filterbank.hop // 2
    placed = np.pad(response, (middle, 2 * filterbank.hop))[direct:][: ROOM_FRAMES * filterbank.hop]
    impulse = np.zeros(filterbank.window, np.float32)
    impulse[middle] = 1
    yield filterbank(placed) / filterbank(impulse)[0]


def _pieces(samples: Samples, filterbank: Filterbank) -> Iterator[Floats]:
    power = filterbank(samples)
    energy = power.sum(axis=1)
    power = power[energy >= SILENCE_SHARE * energy.max()]
    yield from np.array_split(power, max(len(power) // NOISE_FRAMES, 1))
