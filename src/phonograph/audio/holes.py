"""Damaged stretches in MP3 and ADTS. These have no time stamps, so frames that are lost make all later sound early."""

import io
import os
import re
import warnings
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import IO, NamedTuple

from phonograph.audio.headers import noted_mp3_frames

_HEADER_BYTES = 6
_READ_BYTES = 1 << 20
_CONVINCING_FRAMES = 4  # Random bytes may look like one header, but not like so many in a row.
_TAG = re.compile(rb"ID3|TAG|APETAGEX|LYRICSBEGIN")  # These lie between files that were joined, and take no time.
_SYNC = re.compile(rb"\xff(?=[\xe0-\xff])")
# Of MPEG audio, by whether it is MPEG-1 and by the header's layer bits, which are 1 for layer III and 2 for layer II.
_KILOBITS = {
    (True, 1): (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    (True, 2): (0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0),
    (False, 1): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
    (False, 2): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
_MPEG1_RATES = (44_100, 48_000, 32_000)
_ADTS_RATES = (96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000, 7_350)


class _Frame(NamedTuple):
    size: int
    seconds: float


class _Run(NamedTuple):
    """Frames that follow on one another, from the byte `start` to the byte `stop`."""

    start: int
    stop: int
    frames: int
    last_header: bytes


class _Identity(NamedTuple):
    device: int
    number: int
    size: int
    changed: int


_ReadHeader = Callable[[bytes], _Frame | None]
# The long files last found whole. A corpus may open one for each of its thousand segments.
_WHOLE_FILES: deque[_Identity] = deque(maxlen=256)


def fill_holes(file: IO[bytes], format: str, name: str) -> IO[bytes] | None:
    """Return a copy with empty frames in place of those that were lost, and warn; or None if none were.

    Args:
        format: That of the file's `AudioInfo`.
    """
    if (read_header := {"MP3": _mpeg_frame, "AAC": _adts_frame}.get(format)) is None:
        return None
    if (identity := _identify(file)) in _WHOLE_FILES.copy():
        return None
    position = file.tell()
    runs = _find_runs(file, read_header)
    holes = [0 if _TAG.match(_read(file, run.stop, 16)) else later.start - run.stop for run, later in pairwise(runs)]
    copy = _filled_copy(file, runs, holes, read_header, name) if any(holes) else None
    file.seek(position)
    if copy is None and identity and identity.size > _READ_BYTES:
        _WHOLE_FILES.append(identity)
    return copy


def _identify(file: IO[bytes]) -> _Identity | None:
    if isinstance(file, io.BytesIO):
        return None
    status = os.fstat(file.fileno())
    return _Identity(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)


def _filled_copy(file: IO[bytes], runs: list[_Run], holes: list[int], read_header: _ReadHeader, name: str) -> IO[bytes]:
    # The count is exact where the encoder noted it or the bit rate is constant. Otherwise it is an estimate.
    found = sum(run.frames for run in runs)
    noted = noted_mp3_frames(file, _read(file, 0, 4096))
    lost = max(noted - found, 0) if noted else sum(holes) * found / sum(run.stop - run.start for run in runs)
    copy, seconds, damaged = io.BytesIO(), 0.0, []
    copy.write(_read(file, 0, runs[0].start))
    for run, hole in zip(runs, [*holes, 0], strict=True):
        frame, count = read_header(run.last_header), round(lost * hole / sum(holes))
        assert frame is not None
        copy.write(_read(file, run.start, run.stop - run.start))
        copy.write(run.last_header[: 4 if read_header is _mpeg_frame else None].ljust(frame.size, b"\0") * count)
        seconds += run.frames * frame.seconds
        damaged += [(seconds, count * frame.seconds)] if hole else []
        seconds += count * frame.seconds
    places = f"{len(damaged)} places, the first at" if len(damaged) > 1 else "one place, at"
    finding = f"this audio is damaged in {places} {damaged[0][0]:,.1f} s"
    remedy = f"About {sum(length for _, length in damaged):,.1f} s seem lost, and silence stands in for them"
    warnings.warn(f"{name}: {finding}. {remedy}; later times are off if more or less was lost.", stacklevel=2)
    return copy


def _find_runs(file: IO[bytes], read_header: _ReadHeader) -> list[_Run]:
    runs: list[_Run] = []
    position, size = 0, file.seek(0, os.SEEK_END)
    while position < size:
        run = _follow_frames(file, position, read_header)
        if run.frames >= _CONVINCING_FRAMES:
            runs.append(run)
            position = run.stop
        elif len(tag := _read(file, position, 10)) == 10 and tag.startswith(b"ID3"):
            position += 10 + sum((byte & 127) << 7 * place for place, byte in enumerate(tag[:5:-1]))
        else:
            sync = _SYNC.search(_read(file, position + 1, 4096))
            position += 1 + (sync.start() if sync else 4095)
    return runs


def _follow_frames(file: IO[bytes], start: int, read_header: _ReadHeader) -> _Run:
    position, frames, last_header, wanted = start, 0, b"", 4096
    while len(content := _read(file, position, wanted)) >= _HEADER_BYTES:
        offset = 0
        while offset + _HEADER_BYTES <= len(content):
            if not (frame := read_header(header := content[offset : offset + _HEADER_BYTES])):
                return _Run(start, position + offset, frames, last_header)
            offset, frames, last_header = offset + frame.size, frames + 1, header
        position, wanted = position + offset, min(2 * wanted, _READ_BYTES)
    return _Run(start, position, frames, last_header)


def _read(file: IO[bytes], position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _mpeg_frame(header: bytes) -> _Frame | None:
    """Return the frame of layer II or III that these bytes start, as ISO 11172-3 and 13818-3 lay it out."""
    return _mpeg_frame_of(header[1], header[2]) if header[0] == 0xFF else None


@lru_cache(1024)
def _mpeg_frame_of(second_byte: int, third_byte: int) -> _Frame | None:
    version, layer, rate_index = second_byte >> 3 & 3, second_byte >> 1 & 3, third_byte >> 2 & 3
    if second_byte < 0xE0 or version == 1 or layer not in (1, 2) or rate_index == 3:
        return None
    is_mpeg1 = version == 3
    rate = _MPEG1_RATES[rate_index] // {3: 1, 2: 2, 0: 4}[version]
    samples = 1152 if is_mpeg1 or layer == 2 else 576
    size = samples * 125 * _KILOBITS[is_mpeg1, layer][third_byte >> 4] // rate
    return _Frame(size + (third_byte >> 1 & 1), samples / rate) if size else None


def _adts_frame(header: bytes) -> _Frame | None:
    """Return the frame of AAC that these bytes start, as ISO 13818-7 lays it out."""
    rate_index, size = header[2] >> 2 & 15, int.from_bytes(header[3:6]) >> 5 & 0x1FFF
    if header[0] != 0xFF or header[1] & 0xF6 != 0xF0 or rate_index >= len(_ADTS_RATES) or size <= _HEADER_BYTES:
        return None
    return _Frame(size, 1024 / _ADTS_RATES[rate_index])
