"""WAV, FLAC, Ogg, SPHERE and the other formats that libsndfile reads."""

import io
import os
import re
from collections.abc import Iterator
from typing import IO

import soundfile

from phonograph.audio.headers import is_joined_ogg, noted_mp3_frames
from phonograph.audio.info import AudioInfo, Samples, check_finite, warn_cut_short
from phonograph.errors import InputError

_BLOCK_SAMPLES = 1 << 19
_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"fLaC", b"OggS", b"NIST", b"FORM", b".snd", b"caff")
_SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_MAX_LOST_SECONDS = 0.25
_TAG_BYTES = 1 << 15


def open_exact(file: IO[bytes], head: bytes, name: str, *, seeks: bool) -> "SndfileDecoder | None":
    """Return a decoder if libsndfile reads all of this file. MP3 is declined if it `seeks`, which prints errors."""
    whole_mp3 = not seeks and noted_mp3_frames(file, head) > 0
    if not (whole_mp3 or head.startswith(_SIGNATURES)) or is_joined_ogg(file, head):
        return None
    try:
        decoder = SndfileDecoder(file, name)
    except soundfile.LibsndfileError:
        return None
    # MP3 inside WAV has only an estimate of its length.
    if decoder.info.format == "WAV" and decoder.info.subtype.startswith("MPEG"):
        decoder.close()
        return None
    return decoder


class _SequentialFile(soundfile.SoundFile):
    """Read straight on. Otherwise soundfile seeks after every read, which costs time and restarts Opus."""

    def seekable(self) -> bool:
        return False


class SndfileDecoder:
    """A `AudioDecoder` for the formats that `open_exact` accepts."""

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
            raise InputError.at(self.name, f"this audio is damaged or cut short ({error.error_string})") from error
        if position != stop:
            self._check_nothing_lost(position)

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
        ends = (position + _BLOCK_SAMPLES // self.info.channels, self.info.frames or None, stop)
        count = min(end for end in ends if end is not None) - position
        block = self._sound.read(max(count, 0), "float32", always_2d=True)
        if self.info.subtype in ("FLOAT", "DOUBLE"):
            check_finite(block, self.name)
        return block

    def _check_nothing_lost(self, end: int) -> None:
        """libsndfile passes over a hole in Ogg, so all later times shift, and stops where a FLAC header tells it to."""
        lost = (self.info.frames - end) / self.info.sample_rate
        if self.info.format == "OGG" and lost > _MAX_LOST_SECONDS:
            raise InputError.at(self.name, f"this audio is damaged: {lost:.1f} s are missing from its middle.")
        if self.info.format == "FLAC" and 1.25 * self._file.tell() + _TAG_BYTES < self._file.seek(0, os.SEEK_END):
            raise InputError.at(self.name, "this audio is damaged: it goes on past the length that its header gives.")

    def _warn_if_clamped(self) -> None:
        # libsndfile clamps a WAV or AIFF file's length to its size, and says so only in its log.
        if match := _SHORT_CHUNK.search(self._sound.extra_info):
            claimed, held = map(int, match.groups())
            if 0 < held < 0.9 * claimed:
                warn_cut_short(self.name, self.info.duration, self.info.duration * claimed / held)
