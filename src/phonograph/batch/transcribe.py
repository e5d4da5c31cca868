"""Transcribe every recording of a corpus."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from phonograph.batch.align import anchored
from phonograph.corpus import read_corpus
from phonograph.files import StrPath

if TYPE_CHECKING:
    from phonograph.batch.runner import Outcome
    from phonograph.batch.tasks import Job
    from phonograph.decode import Recognizer, Transcription


@dataclass(frozen=True)
class TranscribeJob:
    """The arguments of a `Recognizer`. They travel to workers in its place."""

    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self) -> "Job[Transcription]":
        with warnings.catch_warnings(action="ignore"):  # The caller has heard them, from its own `recognizer`.
            recognizer = self.recognizer
        return lambda recording: recognizer.transcribe(recording.audio)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.arguments,)

    @cached_property
    def recognizer(self) -> "Recognizer":
        """Made before any worker starts, this finds mistakes once, and fills the cache that the workers then share."""
        from phonograph.decode import Recognizer

        return Recognizer(**self.arguments)

    def anchored(self) -> Self:
        """Return the same job with paths that hold in any working folder."""
        return replace(self, arguments={name: anchored(value) for name, value in self.arguments.items()})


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
    from phonograph.batch.runner import run_corpus

    job = TranscribeJob(arguments)
    if scheduler:
        corpus, job = anchored(corpus), job.anchored()
    recordings = read_corpus(corpus, transcripts=False, **(reading or {}))
    job.recognizer  # noqa: B018 (see its docstring)
    return run_corpus(job, recordings, jobs=jobs, scheduler=scheduler)
