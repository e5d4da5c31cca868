"""Write each recording's result into a folder, and skip those whose result is already there.

Beside the results, the hidden folder `.phonograph` holds a receipt for each: what it was made from, and what was
written. Workers write both, so a run that is stopped in any way loses only the files in hand.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from phonograph.annotation import FORMATS, Alignment, Findings, WriteOptions, render
from phonograph.batch.fingerprints import audio_path, digest, stamp
from phonograph.batch.tasks import Job
from phonograph.dataio import Recording
from phonograph.errors import InputError
from phonograph.files import check_not_input, write_text

RECEIPTS = ".phonograph"
RECEIPT_VERSION = 1


class Summary(NamedTuple):
    """What a worker tells of one file.

    Attributes:
        details: The whole alignment as JSON, if the export keeps details.
        skipped: Whether an earlier run wrote the result.
        backup: Where an earlier result went that had been edited, or that another program wrote.
    """

    findings: Findings
    guesses: list[tuple[str, tuple[str, ...]]]
    details: str | None = None
    skipped: bool = False
    backup: Path | None = None


class _Receipt(NamedTuple):
    source: str
    written: str
    summary: Summary


@dataclass(frozen=True)
class Export:
    """A `make_job` for `run_corpus` that saves what another one returns.

    Attributes:
        settings: A `fingerprint` of all that the results depend on, other than the recording and the format.
        protected: Files and folders of input. Within them, only what an export wrote is ever replaced.
        reads_text: Whether the transcripts are among the inputs.
        keep_details: Whether each summary holds the whole alignment, as a report needs.
        force: Redo finished files too.
        base: Audio within this folder is named in the results by its relative path.
    """

    make_job: Callable[[], Job[Alignment]]
    folder: Path
    format: str
    settings: str
    options: WriteOptions = WriteOptions()  # noqa: RUF009 (it is frozen)
    protected: tuple[Path, ...] = ()
    reads_text: bool = True
    keep_details: bool = False
    force: bool = False
    base: Path | None = None

    def __call__(self) -> Job[Summary]:
        return partial(self._export, self.make_job())

    def _export(self, job: Job[Alignment], recording: Recording) -> Summary:
        name = _output_name(recording, self.format)
        target, receipt_path = self.folder / name, self.folder / RECEIPTS / f"{name}.done"
        check_not_input(target, recording.inputs)
        source, receipt = self._source(recording), _read_receipt(receipt_path)
        if receipt and receipt.source == source and not self.force and target.is_file() and target.stat().st_size:
            if receipt.summary.details or not self.keep_details:
                return receipt.summary._replace(skipped=True)
            summary, written = self._summarise(self._run(job, recording))._replace(skipped=True), receipt.written
        else:
            alignment = self._run(job, recording)
            text = render(alignment, self.format, replace(self.options, name=recording.id))
            written = digest(text.encode())
            summary = self._summarise(alignment)._replace(backup=self._make_room(target, written, receipt))
            write_text(target, text)
        _write_receipt(receipt_path, _Receipt(source, written, summary))
        return summary

    def _source(self, recording: Recording) -> str:
        """Digest the transcript itself, not its file: a manifest's other lines are no reason to redo this one."""
        path = audio_path(recording)
        transcript = recording.read_transcript() if self.reads_text else None
        text = transcript and (transcript.text, transcript.segments, transcript.tiers, transcript.cues)
        return digest(self.settings, self.options, recording.audio, path and stamp(path), text)

    def _run(self, job: Job[Alignment], recording: Recording) -> Alignment:
        alignment = job(recording)
        if self.base and alignment.audio and Path(alignment.audio).is_relative_to(self.base):
            return replace(alignment, audio=str(Path(alignment.audio).relative_to(self.base)))
        return alignment

    def _summarise(self, alignment: Alignment) -> Summary:
        details = render(alignment, "json", self.options) if self.keep_details else None
        return Summary(Findings.of(alignment), alignment.guesses, details)

    def _make_room(self, target: Path, written: str, receipt: _Receipt | None) -> Path | None:
        """Move aside what may be someone's work, such as boundaries corrected in Praat."""
        if not target.is_file() or not (present := target.read_bytes()):
            return None
        if digest(present) in (written, receipt and receipt.written):
            return None
        if not receipt and any(target.resolve().is_relative_to(path.resolve()) for path in self.protected):
            raise InputError(f"{target}: this output would replace a file of the corpus. Choose another folder.")
        names = (target.with_name(f"{target.name}.bak{number or ''}") for number in count())
        return target.rename(next(name for name in names if not name.exists()))


def _output_name(recording: Recording, format: str) -> str:
    path = PurePosixPath(recording.id)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InputError(f'{recording.audio}: its id "{recording.id}" names no file inside the output folder.')
    return recording.id + FORMATS[format].suffix


def _write_receipt(path: Path, receipt: _Receipt) -> None:
    findings, guesses, details, *_ = receipt.summary
    content = {"version": RECEIPT_VERSION, "source": receipt.source, "written": receipt.written}
    write_text(path, json.dumps(content | {"findings": asdict(findings), "guesses": guesses, "details": details}))


def _read_receipt(path: Path) -> _Receipt | None:
    """A receipt that is absent, damaged or from a later release only means that the work is done again."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        guesses = [(word, tuple(phones)) for word, phones in content["guesses"]]
        summary = Summary(Findings(**content["findings"]), guesses, content["details"])
        return (
            _Receipt(content["source"], content["written"], summary) if content["version"] == RECEIPT_VERSION else None
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None
