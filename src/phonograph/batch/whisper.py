"""Transcribing each recording of a corpus with Whisper."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from phonograph.batch.jobs import TranscribeJob
from phonograph.runtime.threads import count_cores

if TYPE_CHECKING:
    from phonograph.batch.runner import Task
    from phonograph.decode import Transcription
    from phonograph.transcribe import Transcriber

WORKER_BYTES = 500 << 20  # Besides twice the size of the model's weights.
WORKERS_ON_GPU = 2  # Each holds a copy of the model there. One aligns while the other decodes.


@dataclass(frozen=True)
class WhisperJob:
    """Transcribes each recording with a `Transcriber`.

    Attributes:
        arguments: Those of the `Transcriber`, such as `model` and `language`.
        listening: Those of its `transcribe`, such as `channels`.
    """

    arguments: Mapping[str, Any] = field(default_factory=dict)
    listening: Mapping[str, Any] = field(default_factory=dict)
    reads_text: ClassVar[bool] = False

    @property
    def encoding(self) -> str | None:
        """That of the hotwords and of a manifest."""
        return self.arguments.get("encoding")

    @property
    def inputs(self) -> list[Path]:
        """The hotwords, if they are a file."""
        return TranscribeJob(self.arguments).inputs

    def load_transcriber(self, **more: Any) -> "Transcriber":
        """Return the transcriber, with `more` arguments where the job has none."""
        from phonograph.transcribe import Transcriber

        return Transcriber(**{**more, **self.arguments})

    def prepare(self) -> int:
        """Return how many workers this machine has room for, having found any mistake and converted the model."""
        import psutil

        whisper = self.load_transcriber(threads=1).drafter
        if getattr(whisper, "device", "cpu") != "cpu":
            return min(count_cores(), WORKERS_ON_GPU)
        each = WORKER_BYTES + 2 * getattr(whisper, "weight_bytes", 0)
        return max(min(count_cores(), psutil.virtual_memory().available // each), 1)

    def load(self) -> "Task[Transcription]":
        """Return the function that transcribes a recording."""
        with warnings.catch_warnings(action="ignore"):  # Every worker would repeat those of `prepare`.
            transcriber = self.load_transcriber()
        return lambda recording: transcriber.transcribe(recording.audio, **self.listening)

    def fingerprint(self) -> str:
        """Return a digest of the arguments, and of the files that they name."""
        arguments = {name: value for name, value in self.arguments.items() if name not in ("threads", "device")}
        return TranscribeJob({"recogniser": "whisper", **arguments, **self.listening}).fingerprint()

    def with_absolute_paths(self) -> Self:
        """Return the same job for a cluster."""
        return replace(self, arguments=TranscribeJob(self.arguments).with_absolute_paths().arguments)
