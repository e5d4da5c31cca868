"""Decoding audio by its content: libsndfile for what it reads exactly, and FFmpeg, slower to load, for the rest."""

import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Protocol

import numpy as np
import soundfile
from numpy.typing import NDArray

from phonograph.dataio.sources import Audio, name_of, open_seekable
from phonograph.errors import InputError

Samples = NDArray[np.float32]

BLOCK_SAMPLES = 1 << 19
MAX_HOURS = 24
MIN_RATE, MAX_RATE = 1_000, 768_000

# MP3 is left to FFmpeg: libsndfile stops at the length that it estimates from the header.
_SNDFILE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"fLaC", b"OggS", b"NIST", b"FORM", b".snd", b"caff")
_LONGEST_OGG_PAGE = 65_307
_SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)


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
        return self.frames

    @property
    def num_channels(self) -> int:
        return self.channels

    @property
    def duration(self) -> float:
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


class Decoder(Protocol):
    """An open audio file, to be read once. Its `info` is the header's claim, and `frames` 0 where it makes none."""

    name: str
    info: AudioInfo

    def blocks(self, start: int, stop: int | None) -> Iterator[Samples]:
        """Yield frames x channels from frame `start` to `stop`, or to wherever the samples really end."""

    def close(self) -> None: ...


@contextmanager
def open_audio(source: Audio) -> Iterator[Decoder]:
    """Yield a decoder for an audio or video file, whatever its name says."""
    with open_seekable(source) as file, closing(_choose_decoder(file, name_of(source))) as decoder:
        check_rate(rate := decoder.info.sample_rate, decoder.name)
        if decoder.info.frames <= (limit := MAX_HOURS * 3600 * rate):
            yield decoder
            return
        # The header may lie, so the length is refused only if there is a sample beyond the limit.
        list(read_frames(decoder, limit, limit + 1))
        with closing(_choose_decoder(file, decoder.name)) as rewound:
            yield rewound


def read_frames(decoder: Decoder, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
    """Yield a decoder's blocks, within the limit on length, and warn if they end far before the header's claim."""
    rate, claimed = decoder.info.sample_rate, decoder.info.frames
    position = start
    for block in decoder.blocks(start, stop):
        position += len(block)
        if position > MAX_HOURS * 3600 * rate:
            raise InputError(f"{decoder.name}: it lasts over {MAX_HOURS} hours, the limit for one file. Split it.")
        yield block
    if position > start and position != stop and claimed - position > max(rate, claimed // 10):
        _warn_cut_short(decoder.name, position / claimed)


def audio_info(source: Audio, *, decode: bool = False) -> AudioInfo:
    """Return what a file holds. Its frames are counted if `decode`, or if its format only estimates them."""
    with open_audio(source) as decoder:
        if not decode and isinstance(decoder, _Sndfile) and decoder.ends_as_claimed():
            return decoder.info
        return replace(decoder.info, frames=sum(map(len, read_frames(decoder))))


def check_rate(rate: float, name: str) -> None:
    """Refuse a sample rate that no recording has."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"{name}: the sample rate is {rate} Hz, but must be from {MIN_RATE:,} to {MAX_RATE:,} Hz.")


def check_finite(samples: Samples, name: str) -> None:
    """Refuse NaN and infinite samples, which would spread through every score."""
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: some samples are NaN or infinite.")


def _choose_decoder(file: IO[bytes], name: str) -> Decoder:
    file.seek(0)
    signature = file.read(4)
    if not signature:
        raise InputError(f"{name}: this file is empty, so it holds no audio.")
    if signature in _SNDFILE_SIGNATURES and not (signature == b"OggS" and _has_several_streams(file)):
        with suppress(soundfile.LibsndfileError):
            decoder = _Sndfile(file, name)
            # A recorder that never closed its file leaves a length of zero, which only FFmpeg reads past.
            unclosed = decoder.info.format == "WAV" and not decoder.info.frames
            if not unclosed and not decoder.info.subtype.startswith("MPEG"):
                return decoder
            decoder.close()
    from phonograph.dataio.ffmpeg import FFmpegDecoder

    return FFmpegDecoder(file, name)


def _has_several_streams(ogg: IO[bytes]) -> bool:
    """Compare the serial numbers of the first and last pages: libsndfile reads only the first of joined files."""
    ogg.seek(0)
    first = ogg.read(18)
    ogg.seek(max(ogg.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE, 0))
    tail = ogg.read()
    return first[14:18] != tail[tail.rfind(b"OggS\0") :][14:18]


def _warn_cut_short(name: str, share: float) -> None:
    message = f"{name}: it holds only {share:.0%} of the audio that its header declares. Was it cut short?"
    warnings.warn(message, stacklevel=2)


class _SequentialFile(soundfile.SoundFile):
    """Read straight on. Otherwise soundfile seeks after every read, which costs time and restarts Opus."""

    def seekable(self) -> bool:
        return False


class _Sndfile:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self._file = name, file
        self._sound = sound = self._open()
        frames = sound.frames if sound.frames < 2**62 else 0
        self.info = AudioInfo(sound.samplerate, frames, sound.channels, sound.subtype, sound.format)

    def blocks(self, start: int, stop: int | None) -> Iterator[Samples]:
        self._warn_if_clamped()
        if 0 < self.info.frames <= start:
            return
        position = start
        try:
            if start and not self._seek(start):
                self._skip(start)
            while len(block := self._read(position, stop)):
                position += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self.name}: this audio is damaged or cut short ({error.error_string})") from error

    def ends_as_claimed(self) -> bool:
        """Say whether the length is true. libsndfile measures it, except in FLAC, where the last sample is sought."""
        return self.info.frames > 0 and (self.info.format != "FLAC" or self._seek(self.info.frames - 1))

    def close(self) -> None:
        self._sound.close()

    def _open(self) -> soundfile.SoundFile:
        self._file.seek(0)
        # libsndfile closes a descriptor that it fails to read, whatever it is told, so it gets one of its own.
        return _SequentialFile(self._file if isinstance(self._file, io.BytesIO) else os.dup(self._file.fileno()))

    def _seek(self, frame: int) -> bool:
        """Go to a frame; or, where the codec cannot seek or the header misleads it, back to the start."""
        try:
            self._sound.seek(frame)
        except soundfile.LibsndfileError:
            self._sound.close()
            self._sound = self._open()
            return False
        return True

    def _skip(self, frames: int) -> None:
        position = 0
        while skipped := len(self._read(position, frames)):
            position += skipped

    def _read(self, position: int, stop: int | None) -> Samples:
        ends = (position + BLOCK_SAMPLES // self.info.channels, self.info.frames or None, stop)
        count = min(end for end in ends if end is not None) - position
        block = self._sound.read(max(count, 0), "float32", always_2d=True)
        if self.info.subtype in ("FLOAT", "DOUBLE"):
            check_finite(block, self.name)
        return block

    def _warn_if_clamped(self) -> None:
        # libsndfile clamps a WAV or AIFF file's length to its size, and says so only in its log.
        if match := _SHORT_CHUNK.search(self._sound.extra_info):
            claimed, held = map(int, match.groups())
            if held < 0.9 * claimed:
                _warn_cut_short(self.name, held / claimed)
