"""Reading text as people save it, and writing so that a failure never costs the old file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phonograph.errors import InputError

StrPath = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode_text(data: bytes, name: StrPath, *, encoding: str | None = None) -> str:
    """Return UTF-8, UTF-16 or Windows-1252 bytes as text, without a byte order mark."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{name}: this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}.")
    return text


def read_text(path: StrPath, *, encoding: str | None = None) -> str:
    """Return a text file's content, with its line ends as they are."""
    return decode_text(Path(path).read_bytes(), path, encoding=encoding)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a scratch name beside `path`, with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(6)}.partial{target.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 atomically, with the line ends that `text` has."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
