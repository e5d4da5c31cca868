"""Digests that change when a result's inputs do, and the cache that files slow results under them."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from phonograph.files.reading import StrPath

_WHOLE_BYTES = 1 << 24
_SAMPLE_BYTES = 1 << 14


def fingerprint(*settings: object) -> str:
    """Return a digest of the settings and of this release. A `Path` stands for its file's or folder's content."""
    from importlib.metadata import version

    return digest(version("phonograph"), *(part for setting in settings for part in _describe(setting)))


def fingerprint_files(paths: Iterable[Path]) -> str:
    """Return a digest of the content of small files, and of the size, time and middle of large ones."""
    return digest(*(part for path in paths for part in _describe(path)))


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


def cache_entry(kind: str, *, files: Iterable[StrPath] = (), key: str = "") -> Path:
    """Return the place, which may not exist yet, for a result that depends on `key` and the content of `files`."""
    from platformdirs import user_cache_path

    digest = hashlib.sha256(key.encode())
    for path in files:
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return Path(os.environ.get("PHONOGRAPH_CACHE") or user_cache_path("phonograph")) / kind / digest.hexdigest()[:32]
