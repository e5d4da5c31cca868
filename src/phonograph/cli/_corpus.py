"""Run an export over a corpus from the command line, with progress, messages and a closing tally."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonograph.annotation.findings import CorpusDoubts, Findings
from phonograph.cli._progress import plural, progress, say, spell_time, tell_of_backup
from phonograph.cli._startup import loading_in_workers

if TYPE_CHECKING:
    from phonograph.annotation import WriteOptions
    from phonograph.batch import CorpusJob, Outcome, Summary

_MOST_REMARKS = 1000  # That are remembered.


def write_corpus(
    job: "CorpusJob",
    corpus: Path,
    folder: Path,
    format: str,
    writing: "WriteOptions",
    *,
    verbs: tuple[str, str],
    observe: "Callable[[Outcome[Summary]], object]",
    audio_root: Path | None,
    run_commands: bool,
    **options: Any,
) -> bool:
    """Write a result for each recording, and tell whether none failed.

    Args:
        verbs: For the progress and for the tally, such as "Aligning" and "Aligned".
        observe: Is shown each outcome.
        options: Those of `export_corpus`.
    """
    from phonograph.batch import export_corpus
    from phonograph.batch.jobs import read_for

    tally, reading = _Tally(findings=job.reads_text), {"audio_root": audio_root, "run_commands": run_commands}
    with (
        nullcontext() if options["scheduler"] else loading_in_workers() as quickly,
        progress(verbs[0], lambda: sum(1 for _ in read_for(job, corpus, None, exclude=folder, **reading))) as advance,
    ):
        options |= {"options": writing, "around_loading": quickly, **reading}
        with closing(export_corpus(job, corpus, folder, format, **options)) as outcomes:
            for outcome in outcomes:
                tally.add(outcome)
                observe(outcome)
                advance()
    for line in (*tally.closing_lines(), tally.describe(verbs[1])):
        say(line)
    return not tally.counts["failed"]


class _Tally:
    """Says what is wrong with each file as it comes, and counts."""

    def __init__(self, *, findings: bool) -> None:
        self.counts: Counter[str] = Counter()
        self._findings, self._doubts = findings, CorpusDoubts()
        self._remarks: set[str] = set()
        self._seconds, self._started = 0.0, time.monotonic()

    def add(self, outcome: "Outcome[Summary]") -> None:
        summary = outcome.value
        if summary is None:
            self.counts["failed"] += 1
            say(f"Error: {outcome.error}")
            return
        self.counts["skipped" if summary.skipped else "done"] += 1
        self._seconds += 0.0 if summary.skipped else summary.findings.duration
        tell_of_backup(summary.backup)
        if self._findings:
            self._tell_findings(outcome.path, summary.findings)

    def _tell_findings(self, path: str, findings: Findings) -> None:
        """Doubtful words wait for the end, and a remark that holds for many files, as their language, is said once."""
        self.counts.update(doubtful=int(findings.is_doubtful), missing=findings.missing)
        self._doubts.add(path, findings)
        new = tuple(remark for remark in findings.remarks if remark not in self._remarks)
        self._remarks.update(new if len(self._remarks) < _MOST_REMARKS else ())
        if finding := replace(findings, remarks=new).describe(doubts=False):
            say(f"{path}: {finding}")

    def closing_lines(self) -> list[str]:
        """Return what is told once for the whole corpus."""
        return self._doubts.describe().splitlines()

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
