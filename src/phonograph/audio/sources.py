"""Where audio comes from: a file, one of its channels, bytes in memory, or a command's output."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from phonograph.audio.headers import settle_piped_wav
from phonograph.errors import InputError
from phonograph.files import StrPath


@dataclass(frozen=True, slots=True)
class AudioSource:
    """Audio that a corpus does not give as a plain file: one `channel` of `path`, or what a shell `command` prints."""

    path: Path | None = None
    channel: int | None = None
    command: str | None = None

    def __str__(self) -> str:
        return self.command or str(self.path)


Audio = StrPath | AudioSource | bytes | IO[bytes]


def name_of(source: Audio) -> str:
    """Return what messages call the source."""
    if isinstance(source, str | os.PathLike | AudioSource):
        return str(source)
    return str(getattr(source, "name", "the audio in memory"))


@contextmanager
def open_seekable(source: Audio) -> Iterator[IO[bytes]]:
    """Yield the source as a file that can seek, as one with its index at the end needs."""
    if isinstance(source, AudioSource):
        with open_seekable(source.path) if source.path else _output_of(str(source.command)) as file:
            yield file
    elif isinstance(source, str | os.PathLike):
        with Path(source).open("rb", buffering=0) as opened:
            yield opened if opened.seekable() else _copy_of(opened)
    elif isinstance(source, bytes):
        yield io.BytesIO(source)
    elif hasattr(source, "read"):
        yield source if isinstance(source, io.BytesIO) else _copy_of(source)
    else:
        raise TypeError(f"Audio must be a path, bytes or an open file, not {type(source).__name__}.")


def _copy_of(stream: IO[bytes]) -> IO[bytes]:
    if stream.seekable():
        stream.seek(0)
        return io.BytesIO(stream.read())
    settle_piped_wav(copy := io.BytesIO(stream.read()))
    return copy


@contextmanager
def _output_of(command: str) -> Iterator[IO[bytes]]:
    import subprocess
    import tempfile

    with tempfile.TemporaryFile(buffering=0) as output:
        result = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip()[-300:]
            raise InputError(f"{command}: this command ended with status {result.returncode}. {said}".rstrip())
        settle_piped_wav(output)
        yield output
