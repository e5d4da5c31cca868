"""A corpus's results as Python objects, with nothing written."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from phonograph.annotation import Alignment
from phonograph.batch.jobs import AlignJob, TranscribeJob, run_job
from phonograph.batch.runner import Outcome
from phonograph.corpus import Recording
from phonograph.files import StrPath

if TYPE_CHECKING:
    from phonograph.decode import Transcription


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


def align_corpus(
    corpus: StrPath,
    *,
    model: StrPath | None = None,
    lexicon: Any = None,
    encoding: str | None = None,
    channels: Mapping[str, int] | None = None,
    tiers: Collection[str] = (),
    language: str | None = None,
    channel: int | None = None,
    track: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Iterator[AlignResult]:
    """Yield a result for each file of a corpus, in its order. Nothing is written, and no bad file stops the rest.

    Args:
        corpus: A folder of audio and transcripts, or any other layout that `dataio.read_corpus` takes.
        model, lexicon, encoding, language: As for `Aligner`.
        channels: The audio channel, from 0, of each speaker who has one to themselves.
        channel, track: As for `Aligner.align`.
        tiers: The tiers of TextGrids that hold speech; by default all that seem to.
        jobs: The most processes to use; by default one for each core.
        scheduler: The address of a Dask scheduler whose workers see the same files.
        reading: Further options of `read_corpus`, such as `audio_root`.
    """
    job = AlignJob(model, lexicon, encoding, dict(channels or {}), tuple(tiers), language, channel, track)
    for outcome in run_job(job, corpus, jobs, scheduler, **reading):
        name = outcome.item.id if isinstance(outcome.item, Recording) else None
        yield AlignResult(name, outcome.path, outcome.value, outcome.error)


def transcribe_corpus(
    corpus: StrPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    reading: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Iterator["Outcome[Transcription]"]:
    """Yield each file's `value` or `error`, in the corpus's order. Nothing is written, and no bad file stops the rest.

    Args:
        corpus: A folder of audio, or any other layout that `dataio.read_corpus` takes.
        jobs: The most processes to use; by default one for each core.
        scheduler: The address of a Dask scheduler whose workers see the same files.
        reading: Further options of `read_corpus`, such as `audio_root`.
        arguments: Those of `Recognizer`.
    """
    job = TranscribeJob(arguments)
    outcomes = run_job(job, corpus, jobs, scheduler, **(reading or {}))
    job.recognizer  # noqa: B018 (see its docstring)
    return outcomes
