"""What a decoder gives, and what is asked of any audio."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError

Samples = NDArray[np.float32]

MIN_RATE, MAX_RATE = 1_000, 768_000


@dataclass(frozen=True, slots=True)
class AudioInfo:
    """What a file holds. A frame is one sample of each channel."""

    sample_rate: int
    frames: int
    channels: int
    subtype: str
    format: str

    @property
    def num_frames(self) -> int:
        """Another name for `frames`."""
        return self.frames

    @property
    def num_channels(self) -> int:
        """Another name for `channels`."""
        return self.channels

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.frames / self.sample_rate

    @property
    def encoding(self) -> str:
        """The subtype without its bit depth, as torchaudio names it."""
        names = {"PCM_U8": "PCM_U", "FLOAT": "PCM_F", "DOUBLE": "PCM_F"}
        plain = names.get(self.subtype, "PCM_S" if self.subtype.startswith("PCM") else self.subtype)
        return "FLAC" if self.format == "FLAC" else plain

    @property
    def bits_per_sample(self) -> int:
        """The bit depth, or 0 for a lossy format."""
        depths = {"PCM_S8": 8, "PCM_U8": 8, "ULAW": 8, "ALAW": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
        return (depths | {"FLOAT": 32, "DOUBLE": 64}).get(self.subtype, 0)


class Track(NamedTuple):
    """One of a file's audio tracks, with the language that its tags name, if any."""

    number: int
    language: str | None = None


class AudioDecoder(Protocol):
    """An open audio file, to be read once. Its `info` is the header's claim, and `frames` 0 where it makes none."""

    name: str
    info: AudioInfo

    def blocks(self, start: int, stop: int | None) -> Iterator[Samples]:
        """Yield frames x channels from frame `start` to `stop`, or to wherever the samples really end."""

    def close(self) -> None: ...


def check_rate(rate: float, name: str) -> None:
    """Refuse a sample rate that no recording has."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError.at(name, f"the sample rate is {rate} Hz, but must be from {MIN_RATE:,} to {MAX_RATE:,} Hz.")


def check_finite(samples: Samples, name: str) -> None:
    """Refuse NaN and infinite samples, which would spread through every score."""
    if not np.isfinite(samples).all():
        raise InputError.at(name, "some samples are NaN or infinite.")


def warn_cut_short(name: str, held: float, declared: float) -> None:
    """Say that a file holds far fewer seconds than it declares."""
    finding = f"it holds only {held:,.3f} s of the {declared:,.3f} s that its header declares"
    warnings.warn(f"{name}: {finding}. Was it cut short?", stacklevel=2)
