"""Write each recording's result into a folder, and skip those whose result is already there.

Beside the results, the hidden folder `.phonograph` holds a receipt for each: what it was made from, and what was
written. Workers write both, so a run that is stopped in any way loses only the files in hand.
"""

import os
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from phonograph.annotation import FORMATS, Alignment, Findings, WriteOptions, render
from phonograph.audio import AudioSource
from phonograph.batch.jobs import CorpusJob, read_for
from phonograph.batch.receipts import Receipt, Summary, read_receipt, write_receipt
from phonograph.batch.runner import Outcome, Task, run_corpus
from phonograph.corpus import Recording
from phonograph.corpus.records import audio_path
from phonograph.errors import InputError
from phonograph.files import StrPath, check_not_input, write_text
from phonograph.files.digests import digest, digest_file, stamp
from phonograph.files.writing import RECEIPTS


@dataclass(frozen=True)
class Export:
    """Saves the results of a job. The fields are as for `export_corpus`.

    Attributes:
        settings: The job's fingerprint.
        protected: Files and folders of input. Within them, only what an export wrote is ever replaced.
        base: Audio within this folder is named in the results by its relative path.
    """

    job: CorpusJob
    folder: Path
    format: str
    settings: str
    options: WriteOptions
    protected: tuple[Path, ...]
    keep_alignments: bool
    force: bool
    base: Path | None

    def load(self) -> Task[Summary]:
        """Load the job, and return the function that saves a recording's result."""
        return partial(self._export, self.job.load())

    def _export(self, job: Task[Alignment], recording: Recording) -> Summary:
        name = _output_name(recording, self.format)
        target, receipt_path = self.folder / name, self.folder / RECEIPTS / f"{name}.done"
        check_not_input(target, recording.inputs)
        source, receipt = self._source(recording), read_receipt(receipt_path)
        earlier = receipt if receipt and not self.force and target.is_file() and target.stat().st_size else None
        if earlier and earlier.source == source and not self.keep_alignments:
            return earlier.summary._replace(skipped=True)
        alignment = self._run(job, recording)
        text = render(alignment, self.format, replace(self.options, name=recording.id))
        summary, written = Summary(Findings.of(alignment), alignment.guesses), digest(text.encode())
        # Corrections stay in place while the result comes out the same, as it does after the corpus has moved.
        if earlier and (earlier.source == source or earlier.written == written):
            summary, written = summary._replace(skipped=earlier.source == source), earlier.written
        else:
            summary = summary._replace(backup=self._make_room(target, written, receipt))
            write_text(target, text)
        write_receipt(receipt_path, Receipt(source, written, summary))
        return summary._replace(alignment=alignment) if self.keep_alignments else summary

    def _source(self, recording: Recording) -> str:
        """Of a manifest, only this recording's lines count: the others are no reason to redo it."""
        audio, text = audio_path(recording), recording.transcript_path
        transcript = (digest_file(text) if text else recording.utterances) if self.job.reads_text else None
        located = recording.audio if isinstance(recording.audio, AudioSource) else audio and audio.absolute()
        return digest(self.settings, self.options, located, audio and stamp(audio), transcript)

    def _run(self, job: Task[Alignment], recording: Recording) -> Alignment:
        alignment = job(recording)
        if self.base and alignment.audio:
            return replace(alignment, audio=alignment.audio.removeprefix(f"{self.base}{os.sep}"))
        return alignment

    def _make_room(self, target: Path, written: str, receipt: Receipt | None) -> Path | None:
        """Move aside what may be someone's work, such as boundaries corrected in Praat."""
        if not target.is_file() or not (present := target.read_bytes()):
            return None
        if digest(present) in (written, receipt and receipt.written):
            return None
        if not receipt and any(target.resolve().is_relative_to(path.resolve()) for path in self.protected):
            raise InputError.at(target, "this output would replace a file of the corpus. Choose another folder.")
        names = (target.with_name(f"{target.name}.bak{number or ''}") for number in count())
        return target.rename(next(name for name in names if not name.exists()))


def export_corpus(
    job: CorpusJob,
    corpus: StrPath,
    folder: StrPath,
    format: str = "textgrid",
    *,
    options: WriteOptions | None = None,
    keep_alignments: bool = False,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    around_loading: Callable[[Callable[[], Task[Summary]]], Task[Summary]] | None = None,
    **reading: Any,
) -> Generator[Outcome[Summary], None, None]:
    """Write each recording's result into `folder`, and yield its summary or its error. A second run resumes the first.

    Args:
        format: A key of `annotation.FORMATS`.
        keep_alignments: Put the whole result in each summary, as a report needs.
        force: Redo the files that an earlier run finished.
        jobs, scheduler: As for `run_corpus`.
        around_loading: Called in each worker with the function that loads the job, to call it in its own way.
        reading: Further options of `read_corpus`, such as `audio_root`.
    """
    corpus, folder = Path(corpus), Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError.at(folder, "this is a file, but the results of a corpus need a folder.")
    recordings = read_for(job, corpus, scheduler, exclude=folder, **reading)
    base = Path.cwd() if scheduler and not corpus.is_absolute() else None
    if scheduler:
        job, folder = job.with_absolute_paths(), folder.absolute()
    protected = tuple(path.absolute() for path in (corpus, *job.inputs))
    export = Export(
        job, folder, format, job.fingerprint(), options or WriteOptions(), protected, keep_alignments, force, base
    )
    load = partial(around_loading, export.load) if around_loading else export.load
    return run_corpus(load, recordings, jobs=jobs, scheduler=scheduler)


def _output_name(recording: Recording, format: str) -> str:
    path = PurePosixPath(recording.id)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InputError.at(recording.audio, f'its id "{recording.id}" names no file inside the output folder.')
    return recording.id + FORMATS[format].suffix
