"""Messages and progress on stderr: a bar in a terminal, and a line now and then in a log."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from phonograph.errors import PhonographError

_SHORTEST_GAP_SECONDS = 3.0
_LONGEST_GAP_SECONDS = 60.0


def printable(text: str) -> str:
    """Return text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Print a line on stderr, above any progress bar."""
    print(printable(message), file=sys.stderr, flush=True)


def tell_of_backup(backup: object) -> None:
    """Say where the file went that a result replaced, if it was kept."""
    if backup:
        say(f"{backup}: the file that was there had been edited or was another's, so it is kept under this name.")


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
        count: Returns the number of files. It runs in the background after the first, so a huge corpus starts at once.
    """
    done, total = 0, None

    def find_total() -> None:
        nonlocal total
        # The run itself meets the same error, and reports it.
        with suppress(PhonographError, OSError):
            total = count() if count else None

    def advance() -> None:
        nonlocal done
        done += 1
        if done == 1:
            threading.Thread(target=find_total, daemon=True).start()
        show(done, total)

    with _bar(verb) if sys.stderr.isatty() else nullcontext(_Log(verb, _describe_files).show) as show:
        yield advance


@contextmanager
def progress_in_audio(verb: str, seconds: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the seconds of one recording that are done. A quick job shows nothing in a log."""

    def describe(done: int, total: int | None) -> str:
        return f"{spell_time(done)} of {spell_time(total)}" if total else spell_time(done)

    log = _Log(verb, describe, silent_seconds=_SHORTEST_GAP_SECONDS)
    with _bar(f"{verb} (seconds)") if sys.stderr.isatty() else nullcontext(log.show) as show:
        yield lambda done: show(round(done), None if seconds is None else round(seconds))


def _describe_files(done: int, total: int | None) -> str:
    return f"{done:,} of {plural(total, 'file')}" if total else plural(done, "file")


@contextmanager
def _bar(verb: str) -> Iterator[Callable[[int, int | None], None]]:
    from rich import progress as bars
    from rich.console import Console

    columns = verb, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), bars.TimeRemainingColumn()
    console = Console(file=sys.stderr, soft_wrap=True)
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(verb, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class _Log:
    """Prints ever more rarely, so that a run of days does not flood its log."""

    def __init__(self, verb: str, describe: Callable[[int, int | None], str], silent_seconds: float = 0.0) -> None:
        self._verb, self._describe, self._due = verb, describe, silent_seconds
        self._first: tuple[float, int] | None = None

    def show(self, done: int, total: int | None) -> None:
        started, done_at_start = self._first = self._first or (time.monotonic(), done)
        elapsed = time.monotonic() - started
        if elapsed < self._due:
            return
        self._due = elapsed + min(max(elapsed, _SHORTEST_GAP_SECONDS), _LONGEST_GAP_SECONDS)
        if total and done_at_start < done <= total:
            left = spell_time(elapsed * (total - done) / (done - done_at_start))
            say(f"{self._verb}: {self._describe(done, total)}, about {left} left")
        else:
            say(f"{self._verb}: {self._describe(done, None)} so far")
