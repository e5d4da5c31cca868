"""What `align` writes for a whole run: the guessed pronunciations, and the report."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phonograph.cli._progress import plural, say, tell_of_backup
from phonograph.files import StrPath, check_not_input, write_result

if TYPE_CHECKING:
    from phonograph.annotation import Alignment
    from phonograph.batch import Outcome, Summary
    from phonograph.corpus import Problem, Recording
    from phonograph.report import Report


class SideOutputs:
    """Gathers from each file what --guesses and --report need."""

    def __init__(
        self, guesses: Path | None, report: Path | None, output: str | None, sources: list[Path | None]
    ) -> None:
        self._sources = sources
        self._guesses_path, self._report_path = guesses, report
        self._paths = [path for path in (guesses, report) if path]
        self.are_wanted = bool(self._paths)
        outputs = [Path(path).resolve() for path in (*self._paths, output) if path]
        if len(set(outputs)) < len(outputs):
            raise click.UsageError("-o, --guesses and --report must name different files.")
        if folder := next(filter(Path.is_dir, self._paths), None):
            raise click.UsageError(f"{folder} is a folder; --guesses and --report each name a file.")
        self._guesses: dict[tuple[str, tuple[str, ...]], None] = {}
        self.report: Report | None = None
        if report:
            from phonograph import report as reports

            self.report = reports.Report(path if path.is_dir() else path.parent for path in filter(None, sources))

    def protect(self, inputs: Iterable[StrPath | None]) -> None:
        """Refuse to go on if one of `inputs` would be replaced."""
        for source in inputs:
            for path in self._paths:
                check_not_input(path, [source])

    def protect_corpus(self, read: "Callable[[], Iterable[Recording | Problem]]") -> None:
        """Do the same for every file of a corpus, which is walked only if there is something to replace."""
        if any(path.exists() for path in self._paths):
            self.protect(source for item in read() for source in getattr(item, "inputs", ()))

    def add_alignment(self, audio: Path, alignment: "Alignment", result: Path | None) -> None:
        """Take in the one file of a run, whose `result` a person may have corrected."""
        self._guesses.update(dict.fromkeys(alignment.guesses))
        if self.report:
            from phonograph.batch.resume import read_if_edited

            corrected = read_if_edited(result, alignment) if result else None
            self.report.add(audio.name, corrected or alignment, audio, corrected=bool(corrected))

    def add_outcome(self, outcome: "Outcome[Summary]") -> None:
        """Take in a file of a corpus."""
        from phonograph.corpus import Recording

        item, summary = outcome.item, outcome.value
        if summary and summary.alignment:
            self._guesses.update(dict.fromkeys(summary.alignment.guesses))
        if self.report and summary and summary.alignment and isinstance(item, Recording):
            self.report.add(
                item.id, summary.corrected or summary.alignment, item.audio, corrected=bool(summary.corrected)
            )
        elif self.report:
            self.report.add_failure(
                item.id if isinstance(item, Recording) else Path(outcome.path).name, outcome.error or ""
            )

    def write(self) -> None:
        """Write the files that were asked for."""
        if self._guesses_path:
            from phonograph.g2p import write_guesses

            write = partial(write_guesses, guesses=self._guesses)
            tell_of_backup(write_result(self._guesses_path, write, self._sources))
            say(f"Wrote the guessed pronunciations to {self._guesses_path}.")
        if self.report and self._report_path:
            say(f"Writing {self._report_path}, for {plural(self.report.files, 'file')}.")
            tell_of_backup(write_result(self._report_path, self.report.save, self._sources))
