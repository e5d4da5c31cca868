"""Short digests that change when a result's inputs do."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

_WHOLE_BYTES = 1 << 24
_SAMPLE_BYTES = 1 << 14


def fingerprint(*settings: object) -> str:
    """Return a digest of the settings and of this release. A `Path` stands for its file's or folder's content."""
    from importlib.metadata import version

    return digest(version("phonograph"), *(part for setting in settings for part in _describe(setting)))


def digest(*parts: object) -> str:
    """Return a digest of values whose `repr` tells them apart."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return hasher.hexdigest()[:32]


def _describe(setting: object) -> Iterator[object]:
    if not isinstance(setting, Path) or not setting.exists():
        yield setting
        return
    for file in sorted([*setting.glob("[!.]*"), *setting.glob("[!.]*/*")]) if setting.is_dir() else [setting]:
        if file.is_file():
            yield digest_file(file) if file.stat().st_size <= _WHOLE_BYTES else stamp(file)


def digest_file(path: Path) -> str:
    """Return a digest of all that a file holds."""
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> str:
    """Return a digest of a large file's size, time and middle, which is far quicker than reading it all."""
    with path.open("rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        file.seek(max(status.st_size - _SAMPLE_BYTES, 0) // 2)
        return digest(status.st_size, status.st_mtime_ns, file.read(_SAMPLE_BYTES))
