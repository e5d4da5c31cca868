"""The one error family. A message names the place, the finding and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class PhonographError(Exception):
    """Something that the user can put right; the commands print it without a traceback."""


class InputError(PhonographError, ValueError):
    """A file or a value is not what it must be."""


class NoPathError(InputError):
    """No path through a graph fits the frames."""


class MissingExtraError(PhonographError, ImportError):
    """A feature needs an optional dependency that is not installed."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice on which extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{feature} needs {error.name}. In phonograph\'s folder, run: pip install ".[{extra}]"'
        ) from error
