"""The audio given to an aligner or a recognizer, whether a file or an array."""

import os
from collections.abc import Iterator
from typing import Any

from phonograph.audio.load import Samples, convert_audio, load_audio, stream_audio
from phonograph.audio.sources import AudioSource, name_of
from phonograph.errors import InputError

SOUND_RATE = 16_000  # Of what `Sound.cut` returns.
BLOCK = 2**18


class Sound:
    """Reads one recording, as often as needed.

    Attributes:
        duration: In seconds. It is known once `stream` has ended, since a file's header may be wrong.
    """

    def __init__(self, audio: Any, sample_rate: int | None) -> None:
        is_named = isinstance(audio, str | os.PathLike | AudioSource)
        self._audio = audio.read() if hasattr(audio, "read") else audio
        self._rate = None if is_named or isinstance(self._audio, bytes) else sample_rate or 0
        if self._rate == 0:
            raise InputError("An array of samples needs its sample_rate.")
        self.name, self.path, self.duration = name_of(audio), str(audio) if is_named else None, 0.0

    def stream(self, sample_rate: int, channel: int | None = None) -> Iterator[Samples]:
        """Yield one channel, or all mixed, at `sample_rate`."""
        if self._rate is None:
            self.duration = yield from stream_audio(self._audio, sample_rate, channel=channel)
            return
        samples = convert_audio(self._audio, self._rate, self._rate, channel=channel)
        self.duration = len(samples) / self._rate
        samples = convert_audio(samples, self._rate, sample_rate)
        yield from (samples[start : start + BLOCK] for start in range(0, len(samples), BLOCK))

    def cut(self, start: float = 0.0, end: float | None = None) -> Samples:
        """Return a stretch, as `Alignment.sound` does."""
        if self._rate is None:
            return load_audio(self._audio, SOUND_RATE, start=start, end=end)
        samples = convert_audio(self._audio, self._rate, SOUND_RATE)
        return samples[round(start * SOUND_RATE) : None if end is None else round(end * SOUND_RATE)]
