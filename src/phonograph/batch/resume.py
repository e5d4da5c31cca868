"""Write each recording's result into a folder, and skip those whose result is already there.

Beside the results, the hidden folder `.phonograph` holds a receipt for each: what it was made from, and what was
written. Workers write both, so a run that is stopped in any way loses only the files in hand.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath

from phonograph.annotation import FORMATS, Alignment, Findings, WriteOptions, render
from phonograph.batch.receipts import Receipt, Summary, read_receipt, write_receipt
from phonograph.batch.tasks import Job
from phonograph.corpus import Recording
from phonograph.corpus.records import audio_path
from phonograph.errors import InputError
from phonograph.files import check_not_input, write_text
from phonograph.files.digests import digest, digest_file, stamp

RECEIPTS = ".phonograph"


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
        source, receipt = self._source(recording), read_receipt(receipt_path)
        earlier = receipt if receipt and not self.force and target.is_file() and target.stat().st_size else None
        if earlier and earlier.source == source and (earlier.summary.details or not self.keep_details):
            return earlier.summary._replace(skipped=True)
        alignment = self._run(job, recording)
        text = render(alignment, self.format, replace(self.options, name=recording.id))
        summary, written = self._summarise(alignment), digest(text.encode())
        # Corrections stay in place while the result comes out the same, as it does after the corpus has moved.
        if earlier and (earlier.source == source or earlier.written == written):
            summary, written = summary._replace(skipped=earlier.source == source), earlier.written
        else:
            summary = summary._replace(backup=self._make_room(target, written, receipt))
            write_text(target, text)
        write_receipt(receipt_path, Receipt(source, written, summary))
        return summary

    def _source(self, recording: Recording) -> str:
        """Of a manifest, only this recording's lines count: the others are no reason to redo it."""
        audio, text = audio_path(recording), recording.transcript_path
        transcript = (digest_file(text) if text else recording.utterances) if self.reads_text else None
        return digest(self.settings, self.options, recording.audio, audio and stamp(audio), transcript)

    def _run(self, job: Job[Alignment], recording: Recording) -> Alignment:
        alignment = job(recording)
        if self.base and alignment.audio:
            return replace(alignment, audio=alignment.audio.removeprefix(f"{self.base}{os.sep}"))
        return alignment

    def _summarise(self, alignment: Alignment) -> Summary:
        details = render(alignment, "json", self.options) if self.keep_details else None
        return Summary(Findings.of(alignment), alignment.guesses, details)

    def _make_room(self, target: Path, written: str, receipt: Receipt | None) -> Path | None:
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
