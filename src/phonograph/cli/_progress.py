"""Messages and progress on stderr: a bar in a terminal, and a line now and then in a log."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from phonograph.errors import PhonographError

_FIRST_LINE_SECONDS = 5.0
_LONGEST_GAP_SECONDS = 60.0


def printable(text: str) -> str:
    """Return text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Print a line on stderr, above any progress bar."""
    print(printable(message), file=sys.stderr, flush=True)


def plural(count: int, noun: str) -> str:
    """Return `1 file` or `1,200 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spell_time(seconds: float) -> str:
    """Return a length of time in the unit that suits it."""
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


@contextmanager
def progress(verb: str, count: Callable[[], int] | None = None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each file.

    Args:
        count: Returns the number of files. It runs in the background, so that a huge corpus starts at once.
    """
    if not sys.stderr.isatty():
        yield _Log(verb, count).advance
        return
    from rich import progress as bars
    from rich.console import Console

    columns = verb, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), bars.TimeRemainingColumn()
    console = Console(file=sys.stderr, soft_wrap=True)
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(verb, total=None)
        _count_in_background(count, lambda total: bar.update(task, total=total))
        yield lambda: bar.advance(task)


def _count_in_background(count: Callable[[], int] | None, tell: Callable[[int], object]) -> None:
    def run() -> None:
        # The run itself meets the same error, and reports it.
        with suppress(PhonographError, OSError):
            if count:
                tell(count())

    threading.Thread(target=run, daemon=True).start()


class _Log:
    """Prints ever more rarely, so that a run of days does not flood its log."""

    def __init__(self, verb: str, count: Callable[[], int] | None) -> None:
        self._verb, self._done, self._total = verb, 0, 0
        self._started = time.monotonic()
        self._due = _FIRST_LINE_SECONDS
        _count_in_background(count, lambda total: setattr(self, "_total", total))

    def advance(self) -> None:
        self._done += 1
        elapsed = time.monotonic() - self._started
        if elapsed >= self._due or self._done == 1:
            self._due = max(self._due, elapsed + min(elapsed, _LONGEST_GAP_SECONDS))
            say(f"{self._verb}: {self._position(elapsed)}")

    def _position(self, elapsed: float) -> str:
        if self._total < self._done:
            return f"{plural(self._done, 'file')} so far"
        left = f", about {spell_time(elapsed * (self._total / self._done - 1))} left" if self._done > 1 else ""
        return f"{self._done:,} of {plural(self._total, 'file')}{left}"
