"""Any audio as the models take it: one channel of float32, at their sample rate."""

import math
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.audio.backends import MAX_HOURS, audio_info, open_audio, read_frames
from phonograph.audio.info import Samples, check_finite, check_rate
from phonograph.audio.mixing import Mixer
from phonograph.audio.sources import Audio, AudioSource
from phonograph.errors import InputError
from phonograph.runtime.tensors import is_tensor


def load_audio(
    source: Audio,
    sample_rate: int,
    *,
    channel: int | None = None,
    track: int | None = None,
    start: float = 0.0,
    end: float | None = None,
) -> Samples:
    """Return the samples of an audio or video file, of shape (n,), at `sample_rate`.

    Args:
        source: A path, a `Recording.audio`, bytes or an open file. Its content decides the format.
        channel: Counted from 0. By default all channels are averaged, but one in opposite phase is inverted first,
            and one that would bury another's speech, such as a time code, is turned down.
        track: Among the audio tracks of a video, from 0. By default the main one.
        start, end: In seconds. They are clamped to the samples that are really there.

    Raises:
        InputError: If the content is not audio, or is damaged.
        OSError: If the file cannot be opened.
    """
    return join_blocks(stream_audio(source, sample_rate, channel=channel, track=track, start=start, end=end))


def stream_audio(
    source: Audio,
    sample_rate: int,
    *,
    channel: int | None = None,
    track: int | None = None,
    start: float = 0.0,
    end: float | None = None,
) -> Generator[Samples, None, float]:
    """Yield what `load_audio` returns, in blocks of any length, holding only a few at a time.

    The generator returns the seconds that it read, counted at the file's own rate.
    """
    reader = MonoReader(sample_rate, channel)
    yield from reader.read_file(source, track=track, start=start, end=end)
    return reader.seconds


def convert_audio(array: Any, from_rate: int, to_rate: int, *, channel: int | None = None) -> Samples:
    """Return an array or tensor of samples as `load_audio` would return them from a file.

    Integers are scaled by their type's range. Of two axes, the shorter is the channels.
    """
    return join_blocks(MonoReader(to_rate, channel).read_array(array, from_rate))


class MonoReader:
    """Reads one file or array as one channel at `sample_rate`, and tells afterwards what it read.

    Attributes:
        own_rate: The audio's sample rate.
        seconds: Counted at that rate.
        distinct_channels: How many channels were mixed, or 1 if they were copies of one sound.
    """

    def __init__(self, sample_rate: int, channel: int | None) -> None:
        self._sample_rate, self._channel = sample_rate, channel
        self.own_rate, self.seconds, self.distinct_channels = 0, 0.0, 1

    def read_file(
        self, source: Audio, *, track: int | None = None, start: float = 0.0, end: float | None = None
    ) -> Iterator[Samples]:
        """Yield the blocks of a stretch of a file."""
        if not 0 <= start < math.inf or not (end is None or start <= end):
            raise InputError(f"A stretch of audio cannot run from {start} s to {end} s.")
        if self._channel is None and isinstance(source, AudioSource):
            self._channel = source.channel
        with open_audio(source, seeks=start > 0, track=track) as decoder:
            rate = decoder.info.sample_rate
            stop = None if end is None or end > MAX_HOURS * 3600 else round(end * rate)
            blocks = read_frames(decoder, round(min(start, MAX_HOURS * 3600) * rate), stop)
            yield from self._convert(blocks, rate, decoder.info.channels, decoder.name)

    def read_array(self, array: Any, rate: int, *, end: float | None = None) -> Iterator[Samples]:
        """Yield the blocks of an array or tensor, up to the second `end`."""
        samples = as_float_samples(array)
        check_rate(rate, "the array")
        if samples.ndim == 1:
            samples = samples[:, None]
        elif 0 < samples.shape[0] < samples.shape[1]:
            samples = samples.T
        yield from self._convert([samples[: end and round(end * rate)]], rate, samples.shape[1], "the array")

    def _convert(self, blocks: Iterable[Samples], rate: int, channels: int, name: str) -> Iterator[Samples]:
        check_rate(self._sample_rate, name)
        _check_channel(self._channel, channels, name)
        self.own_rate = rate
        return resample_blocks(self._to_mono(blocks, rate, channels), rate, self._sample_rate)

    def _to_mono(self, blocks: Iterable[Samples], rate: int, channels: int) -> Iterator[Samples]:
        mixer = Mixer(channels, rate) if self._channel is None and channels > 1 else None
        chosen = (np.ascontiguousarray(block[:, self._channel or 0]) for block in blocks)
        frames = 0
        for block in mixer.mix(blocks) if mixer else chosen:
            frames += len(block)
            yield block
        self.seconds, self.distinct_channels = frames / rate, channels if mixer and mixer.channels_differ else 1


def audio_duration(source: Audio, *, decode: bool = False) -> float:
    """Return a file's length in seconds. It is decoded if its header only estimates that, or to find damage."""
    info = audio_info(source, decode=decode)
    if isinstance(source, AudioSource):
        _check_channel(source.channel, info.channels, str(source))
    return info.duration


def resample_blocks(blocks: Iterable[Samples], from_rate: int, to_rate: int) -> Iterator[Samples]:
    """Yield consecutive blocks of mono audio at another rate, with no seam between them."""
    if from_rate == to_rate:
        yield from blocks
        return
    import soxr

    resampler = soxr.ResampleStream(from_rate, to_rate, 1)
    yield from filter(len, map(resampler.resample_chunk, blocks))
    if len(tail := resampler.resample_chunk(np.empty(0, np.float32), last=True)):
        yield tail


def join_blocks(blocks: Iterable[Samples]) -> Samples:
    """Return all the blocks' samples on one axis. A buffer that grows needs half the memory of concatenating."""
    stream = iter(blocks)
    first, second = next(stream, np.empty(0, np.float32)), next(stream, None)
    if second is None:
        return first.reshape(-1)
    buffer = bytearray()
    for block in chain([first, second], stream):
        buffer += np.ascontiguousarray(block).data
    return np.frombuffer(buffer, np.float32)


def as_float_samples(array: Any, *, max_bits: int = 32) -> Samples:
    """Return one or two axes of finite samples as float32, with 1 for full scale.

    Integers span their type's range. In a type wider than `max_bits` they are 16-bit samples, as in a list.
    """
    if is_tensor(array):
        array = (array.float() if array.is_floating_point() else array).detach().cpu()
    samples = np.asarray(array)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu":
        raise InputError(f"Audio must be numbers on one or two axes, not {samples.dtype} of shape {samples.shape}.")
    if samples.dtype.kind != "f":
        return _scale_integers(samples, 8 * samples.itemsize if 8 * samples.itemsize <= max_bits else 16)
    samples = samples.astype(np.float32, copy=False)
    check_finite(samples, "the array")
    return samples


def _scale_integers(samples: NDArray[np.integer], bits: int) -> Samples:
    scaled = samples.astype(np.float32) / 2 ** (bits - 1) - np.float32(samples.dtype.kind == "u")
    if scaled.size and np.abs(scaled).max() > 1:
        raise InputError(f"{samples.dtype} audio is taken for 16-bit samples, but these are larger. Give floats.")
    return scaled


def _check_channel(channel: int | None, channels: int, name: str) -> None:
    if channel is not None and not 0 <= channel < channels:
        raise InputError.at(name, f"it has {channels} channel(s), counted from 0, so there is no channel {channel}.")
