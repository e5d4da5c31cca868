"""The audio given to an aligner or a recognizer, whether a file or an array."""

import copy
import os
from collections.abc import Iterator
from typing import Any, Self

from phonograph.audio.backends import list_tracks
from phonograph.audio.info import Samples, Track
from phonograph.audio.load import MonoReader, convert_audio, load_audio
from phonograph.audio.sources import AudioSource, name_of, open_seekable
from phonograph.errors import InputError

SOUND_RATE = 16_000  # Of what `Sound.cut` returns.
BLOCK = 2**18


class Sound:
    """Reads one recording, as often as needed.

    Args:
        channel: From 0. By default the channels are mixed, in a way that keeps their speech.
        track: Among the audio tracks of a video, from 0. By default the main one.

    Attributes:
        duration: In seconds. It is known once `stream` has ended, since a file's header may be wrong.
        sample_rate: The recording's own, known from then too.
        distinct_channels: How many channels that stream mixed, or 1 if they were copies of one sound.
    """

    def __init__(
        self, audio: Any, sample_rate: int | None, *, channel: int | None = None, track: int | None = None
    ) -> None:
        is_named = isinstance(audio, str | os.PathLike | AudioSource)
        self._audio = audio.read() if hasattr(audio, "read") else audio
        if isinstance(audio, str | os.PathLike) and not os.path.isfile(audio):  # noqa: PTH113 (never raises)
            with open_seekable(audio) as pipe:  # It can be read only once.
                self._audio = pipe.read()
        self._rate = None if is_named or isinstance(self._audio, bytes) else sample_rate or 0
        if self._rate == 0:
            raise InputError("An array of samples needs its sample_rate.")
        if self._rate and track:
            raise InputError(f"An array of samples is one track, so there is no track {track}.")
        self.name, self.path = name_of(audio), str(audio) if is_named else None
        self.channel, self.track = channel, track
        self.duration, self.sample_rate, self.distinct_channels = 0.0, 0, 1
        self._end: float | None = None

    @property
    def is_trial(self) -> bool:
        """Whether this is only the start of the recording, as `part` gave it. Known once `stream` has ended."""
        return self._end is not None and self.duration >= self._end - 1e-3

    def tracks(self) -> list[Track]:
        """Return the audio tracks, the main one first, if there are several."""
        is_command = isinstance(self._audio, AudioSource) and self._audio.command
        return [] if self._rate or is_command else list_tracks(self._audio)

    def part(self, *, channel: int | None = None, track: int | None = None, end: float | None = None) -> Self:
        """Return the same recording with another channel or track, or only up to the second `end`."""
        other = copy.copy(self)
        other.channel = self.channel if channel is None else channel
        other.track = self.track if track is None else track
        other._end = end
        return other

    def stream(self, sample_rate: int, channel: int | None = None) -> Iterator[Samples]:
        """Yield the samples at `sample_rate`, of `channel` if that is given."""
        reader = MonoReader(sample_rate, self.channel if channel is None else channel)
        if self._rate is None:
            yield from reader.read_file(self._audio, track=self.track, end=self._end)
        else:
            for samples in reader.read_array(self._audio, self._rate, end=self._end):
                yield from (samples[start : start + BLOCK] for start in range(0, len(samples), BLOCK))
        self.duration, self.sample_rate = reader.seconds, reader.own_rate
        self.distinct_channels = reader.distinct_channels

    def cut(self, start: float = 0.0, end: float | None = None) -> Samples:
        """Return a stretch, as `Alignment.sound` does."""
        if self._rate is None:
            return load_audio(self._audio, SOUND_RATE, channel=self.channel, track=self.track, start=start, end=end)
        samples = convert_audio(self._audio, self._rate, SOUND_RATE, channel=self.channel)
        return samples[round(start * SOUND_RATE) : None if end is None else round(end * SOUND_RATE)]
