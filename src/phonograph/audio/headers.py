"""Headers that do not tell where the audio ends. Each test takes a file and its first few thousand bytes."""

import os
import re
from typing import IO

_LONGEST_OGG_PAGE = 65_307
# An MP3 encoder's note in the first frame: flags, frames, bytes, a seek table, a quality, and its own name.
_MP3_NOTE = re.compile(rb"(?:Xing|Info)\0\0\0\x0f(?P<frames>.{4})(?P<bytes>.{4}).{104}(?:LAME|Lav)", re.DOTALL)
_MP3_FRAME_HEAD, _MP3_END_TAG = 38, 128
# After a WAV's samples may come a byte of padding, and a tag or any chunk but another file's first.
_AFTER_SAMPLES = re.compile(rb"\0?(?:ID3|TAG|(?!RIFF)[A-Za-z_][A-Za-z0-9 ]{3})")
_STRAY_BYTES = 1024
_MAX_CHUNKS = 64


def noted_mp3_frames(file: IO[bytes], head: bytes) -> int:
    """Return how many MP3 frames the encoder noted for this very file, or 0. Any other MP3's length is an estimate."""
    if not (note := head.startswith((b"ID3", b"\xff")) and _MP3_NOTE.search(head)):
        return 0
    surplus = file.seek(0, os.SEEK_END) - note.start() - int.from_bytes(note["bytes"])
    # The note's own frame is not in its count.
    return int.from_bytes(note["frames"]) + 1 if -_MP3_FRAME_HEAD <= surplus <= _MP3_END_TAG else 0


def is_joined_ogg(file: IO[bytes], head: bytes) -> bool:
    """Say whether this is several Ogg files in a row: then the first and last pages differ in their serial numbers."""
    if not head.startswith(b"OggS"):
        return False
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE, 0))
    tail = file.read()
    return head[14:18] != tail[tail.rfind(b"OggS\0") :][14:18]


def is_overlong_wav(file: IO[bytes], head: bytes) -> bool:
    """Say whether a WAV's samples go on past their declared end, as when a recorder dies or they outgrow 4 GiB."""
    start, size = _wav_samples(file, head)
    if not start or file.seek(0, os.SEEK_END) - start - size < _STRAY_BYTES:
        return False
    file.seek(start + size)
    return not _AFTER_SAMPLES.match(file.read(5))


def settle_piped_wav(file: IO[bytes]) -> None:
    """Put the true length in the header of a WAV that came through a pipe, where its writer could only guess."""
    file.seek(0)
    start, size = _wav_samples(file, file.read(4096))
    if start and (held := file.seek(0, os.SEEK_END) - start) < size:
        file.seek(start - 4)
        file.write(held.to_bytes(4, "little"))


def _wav_samples(file: IO[bytes], head: bytes) -> tuple[int, int]:
    """Return where a WAV's samples start and how many bytes it declares of them; for any other file, zeros."""
    position = 12
    for _ in range(_MAX_CHUNKS if head.startswith(b"RIFF") and head[8:12] == b"WAVE" else 0):
        if len(chunk := head[position : position + 8]) < 8:
            file.seek(position)
            chunk = file.read(8)
        size = int.from_bytes(chunk[4:], "little")
        if chunk.startswith(b"data"):
            return position + 8, size
        position += 8 + size + size % 2
    return 0, 0
