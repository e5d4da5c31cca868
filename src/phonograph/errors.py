"""The one error family. A message names the place, the finding and the way out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self


class PhonographError(Exception):
    """Something that the user can put right; the commands print it without a traceback."""


class InputError(PhonographError, ValueError):
    """A file or a value is not what it must be.

    Attributes:
        path, line: The place that the message starts with, if it names one.
    """

    path: object = None
    line: int | None = None

    @classmethod
    def at(cls, path: object, finding: str, line: int | None = None) -> Self:
        """Return the error whose message is the place and then the `finding`."""
        error = cls(f"{path}, line {line}: {finding}" if line else f"{path}: {finding}")
        error.path, error.line = path, line
        return error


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


def list_some(words: Sequence[str], most: int = 10) -> str:
    """Return the first words of a list for a message, with a count of the others."""
    return ", ".join(f'"{word}"' for word in words[:most]) + (
        f" and {len(words) - most:,} more" if len(words) > most else ""
    )
