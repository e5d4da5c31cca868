"""Run an export over a corpus from the command line, with progress, messages and a closing tally."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from phonograph.cli._progress import plural, progress, say, spell_time
from phonograph.cli._startup import loading_in_workers
from phonograph.errors import InputError

if TYPE_CHECKING:
    from phonograph.batch import Outcome
    from phonograph.batch.receipts import Summary
    from phonograph.batch.resume import Export
    from phonograph.corpus import Problem, Recording


def export_corpus(
    export: "Export",
    corpus: Path,
    read: "Callable[[Path], Iterator[Recording | Problem]]",
    *,
    verbs: tuple[str, str],
    jobs: int | None,
    scheduler: str | None,
    observe: "Callable[[Outcome[Summary]], object]" = lambda outcome: None,
) -> bool:
    """Write a result for each recording, and tell whether none failed.

    Args:
        read: `read_corpus`, with its options. It is given an absolute path, which holds on any worker.
        verbs: For the progress and for the tally, such as "Aligning" and "Aligned".
        observe: Is shown each outcome.
    """
    from phonograph.batch import run_corpus

    base = None if corpus.is_absolute() else Path.cwd()
    corpus = corpus.absolute()
    if export.folder.exists() and not export.folder.is_dir():
        raise InputError(f"{export.folder}: this is a file, but the results of a corpus need a folder.")
    export = replace(export, folder=export.folder.absolute(), protected=(corpus, *export.protected), base=base)
    tally = _Tally(base, findings=export.reads_text)
    with (
        nullcontext(export) if scheduler else loading_in_workers(export) as make_job,
        progress(verbs[0], lambda: sum(1 for _ in read(corpus))) as advance,
        closing(run_corpus(make_job, read(corpus), jobs=jobs, scheduler=scheduler)) as outcomes,
    ):
        for outcome in outcomes:
            if outcome.error:
                outcome = replace(outcome, error=tally.shorten(outcome.error))
            tally.add(outcome)
            observe(outcome)
            advance()
    say(tally.describe(verbs[1]))
    return not tally.counts["failed"]


class _Tally:
    """Says what is wrong with each file as it comes, and counts."""

    def __init__(self, base: Path | None, *, findings: bool) -> None:
        self.counts: Counter[str] = Counter()
        self._base, self._findings = base, findings
        self._seconds, self._started = 0.0, time.monotonic()

    def shorten(self, message: str) -> str:
        """Name files as the user did."""
        return message.replace(f"{self._base}{os.sep}", "") if self._base else message

    def add(self, outcome: "Outcome[Summary]") -> None:
        summary = outcome.value
        if summary is None:
            self.counts["failed"] += 1
            say(f"Error: {outcome.error}")
            return
        self.counts["skipped" if summary.skipped else "done"] += 1
        self._seconds += 0.0 if summary.skipped else summary.findings.duration
        if summary.backup:
            say(
                self.shorten(
                    f"{summary.backup}: the file that was there had been edited or was another's, so it is kept."
                )
            )
        if self._findings and (finding := summary.findings.describe()):
            self.counts.update(doubtful=int(summary.findings.is_doubtful), missing=summary.findings.missing)
            say(self.shorten(f"{outcome.path}: {finding}"))

    def describe(self, verb: str) -> str:
        counts, elapsed = self.counts, time.monotonic() - self._started
        parts = [
            f"{verb} {plural(counts['done'], 'file')} ({spell_time(self._seconds)} of audio) in {spell_time(elapsed)}",
            counts["skipped"] and f"{counts['skipped']:,} skipped as already done",
            counts["doubtful"] and f"{counts['doubtful']:,} doubtful",
            counts["missing"] and f"{plural(counts['missing'], 'word')} missing",
            counts["failed"] and f"{counts['failed']:,} failed",
        ]
        return "; ".join(part for part in parts if part) + "."
