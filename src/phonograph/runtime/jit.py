"""Compiling kernels with Numba, and keeping them between runs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

_ROOT = Path(__file__).parents[1]


def compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True, nogil=True, **options)`, whose cache is never stale.

    Numba compares only the kernel's own file, so after an upgrade it would keep the old code of what the kernel calls.
    Its cache files are named after the function, and here that name carries a digest of all that it may call.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_digest('fsa')}{_digest(function.__module__.split('.')[1])}"
        compiled = njit(nogil=True, **options)(function)
        with suppress(RuntimeError, AttributeError):  # No folder can be written, or NUMBA_DISABLE_JIT is set.
            compiled.enable_caching()
        return compiled

    return decorate


@cache
def _digest(package: str) -> str:
    sources = b"".join(path.read_bytes() for path in sorted((_ROOT / package).rglob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:8]
