"""Align every recording of a corpus."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from phonograph.annotation import Alignment, Transcript, select_channels, select_tiers
from phonograph.audio import Audio
from phonograph.corpus import Recording, read_corpus
from phonograph.files import StrPath

if TYPE_CHECKING:
    from phonograph.align import Aligner
    from phonograph.batch.tasks import Job

DEFAULT_MODEL = "english"


@dataclass(frozen=True)
class AlignResult:
    """One file of a corpus: its `alignment`, or an `error` that names the file and the cause.

    Attributes:
        id: The recording's relative path without its suffix; None for a file that makes no recording.
        path: The audio, or the file that the error is about.
    """

    id: str | None
    path: str
    alignment: Alignment | None = None
    error: str | None = None


@dataclass(frozen=True)
class AlignJob:
    """All that an alignment depends on but the recording. It travels to workers in the model's place."""

    model: StrPath = DEFAULT_MODEL
    lexicon: Any = None
    encoding: str | None = None
    channels: Mapping[str, int] = field(default_factory=dict)
    tiers: Collection[str] = ()

    def __call__(self) -> "Job[Alignment]":
        aligner = self.load()
        return lambda recording: self.align(aligner, recording.audio, recording.read_transcript())

    def anchored(self) -> Self:
        """Return the same job with paths that hold in any working folder."""
        return replace(self, model=anchored(self.model), lexicon=anchored(self.lexicon))

    def load(self) -> "Aligner":
        """Return the aligner. Only a process that aligns pays for importing it."""
        from phonograph.align import Aligner

        return Aligner(self.model, self.lexicon, encoding=self.encoding)

    def align(self, aligner: "Aligner", audio: "Audio", transcript: Transcript) -> Alignment:
        """Align the chosen tiers, each speaker on their channel."""
        transcript = select_tiers(transcript, self.tiers)
        return aligner.align(audio, transcript, channels=select_channels(transcript, self.channels) or None)


def anchored(setting: Any) -> Any:
    """Make a path that exists absolute, since a cluster's workers have other working folders."""
    is_path = isinstance(setting, str | Path) and setting not in (DEFAULT_MODEL, "") and Path(setting).exists()
    return Path(setting).absolute() if is_path else setting


def align_corpus(
    corpus: StrPath,
    *,
    model: StrPath = DEFAULT_MODEL,
    lexicon: Any = None,
    encoding: str | None = None,
    channels: Mapping[str, int] | None = None,
    tiers: Collection[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Iterator[AlignResult]:
    """Yield a result for each file of a corpus, in its order. Nothing is written, and no bad file stops the rest.

    Args:
        corpus: A folder of audio and transcripts, or any other layout that `dataio.read_corpus` takes.
        model, lexicon, encoding: As for `Aligner`.
        channels: The audio channel, from 0, of each speaker who has one to themselves.
        tiers: The tiers of TextGrids that hold speech; by default all that seem to.
        jobs: The most processes to use; by default one for each core.
        scheduler: The address of a Dask scheduler whose workers see the same files.
        reading: Further options of `read_corpus`, such as `audio_root`.
    """
    from phonograph.batch.runner import run_corpus

    job = AlignJob(model, lexicon, encoding, dict(channels or {}), tuple(tiers))
    if scheduler:
        corpus, job = anchored(corpus), job.anchored()
    recordings = read_corpus(corpus, encoding=encoding, **reading)
    for outcome in run_corpus(job, recordings, jobs=jobs, scheduler=scheduler):
        name = outcome.item.id if isinstance(outcome.item, Recording) else None
        yield AlignResult(name, outcome.path, outcome.value, outcome.error)
