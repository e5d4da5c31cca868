"""Any job over a corpus, with the speakers of its results taken from RTTM."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from phonograph.annotation import Alignment
from phonograph.annotation.formats.rttm import Diarization
from phonograph.annotation.speakers import assign_speakers
from phonograph.batch.jobs import CorpusJob
from phonograph.corpus import Recording
from phonograph.files import StrPath
from phonograph.files.digests import fingerprint

if TYPE_CHECKING:
    from phonograph.batch.runner import Task


@dataclass(frozen=True)
class SpeakerJob:
    """Runs `job`, and gives each word of its results a speaker from `rttm`, which is a file or a folder of them."""

    job: CorpusJob
    rttm: StrPath

    @property
    def reads_text(self) -> bool:
        """As for the job itself."""
        return self.job.reads_text

    @property
    def encoding(self) -> str | None:
        """As for the job itself."""
        return self.job.encoding

    @property
    def inputs(self) -> list[Path]:
        """The job's own, and the RTTM files."""
        return [*self.job.inputs, *Diarization(self.rttm, self.encoding).files]

    def load(self) -> "Task[Alignment]":
        """Return the function that makes a recording's result. One without turns fails before any work is done."""
        diarization, task = Diarization(self.rttm, self.encoding), self.job.load()

        def run(recording: Recording) -> Alignment:
            turns = diarization.turns_of(recording.id)
            return assign_speakers(task(recording), turns)

        return run

    def fingerprint(self) -> str:
        """Return a digest of the job and the turns."""
        return fingerprint(self.job.fingerprint(), *Diarization(self.rttm, self.encoding).files)

    def with_absolute_paths(self) -> Self:
        """Return the same job for a cluster."""
        return replace(self, job=self.job.with_absolute_paths(), rttm=Path(self.rttm).absolute())
