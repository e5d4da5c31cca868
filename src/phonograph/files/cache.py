"""Results that are slow to make, kept on disk under a hash of what they were made from. All of it is safe to delete."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from phonograph.files import StrPath


def cache_entry(kind: str, *, files: Iterable[StrPath] = (), key: str = "") -> Path:
    """Return the place, which may not exist yet, for a result that depends on `key` and the content of `files`."""
    digest = hashlib.sha256(key.encode())
    for path in files:
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return Path(os.environ.get("PHONOGRAPH_CACHE") or user_cache_path("phonograph")) / kind / digest.hexdigest()[:32]
