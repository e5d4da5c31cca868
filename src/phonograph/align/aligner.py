"""The aligner that users call."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonograph.align.best_source import align_best_source
from phonograph.align.recording import RecordingAligner
from phonograph.align.settings import Settings
from phonograph.annotation import TRANSCRIPT_SUFFIXES, Alignment, Transcript, parse_text, read_transcript
from phonograph.audio.sound import Sound
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.models import AcousticModel, load_model
from phonograph.models.loading import DEFAULT_MODEL
from phonograph.models.units import Units
from phonograph.text import Language

if TYPE_CHECKING:
    from phonograph.g2p.lexicon import Entries


class Aligner:
    """Finds when each word and phone of a known text was spoken. One aligner may serve many threads.

    Args:
        model: "english", a folder that `phonograph train` wrote, a Hugging Face CTC model, or a loaded model.
        lexicon: A file or a mapping of pronunciations, which win over the model's own.
        language: The code of the transcripts' language; by default the one that the model names.
        settings: By default those that the model stores.
        encoding: That of text files, where it is not recognised.
        threads: For one long recording; by default one for each core. The results do not depend on it.

    Example:
        >>> alignment = Aligner().align("examples/hello.flac", Path("examples/hello.txt"))
        >>> alignment.words[0].status
        'aligned'
    """

    def __init__(
        self,
        model: StrPath | AcousticModel | None = None,
        lexicon: "StrPath | Entries | None" = None,
        *,
        language: str | Language | None = None,
        encoding: str | None = None,
        settings: Settings | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"An aligner needs at least one thread, not {threads}.")
        model = DEFAULT_MODEL if model is None else model
        self.model = load_model(model) if isinstance(model, str | os.PathLike) else model
        self.encoding, self._threads = encoding, threads
        self.settings = settings or Settings.from_stored(getattr(self.model, "alignment_settings", {}))
        units = Units.of(self.model, lexicon, encoding=encoding, language=language)
        self.language, self.pronouncer = units.language, units.pronouncer
        self._aligner = RecordingAligner(self.model, units, self.settings)

    def align(
        self,
        audio: Any,
        transcript: str | os.PathLike[str] | Transcript,
        *,
        sample_rate: int | None = None,
        channels: Mapping[str, int] | None = None,
        channel: int | None = None,
        track: int | None = None,
    ) -> Alignment:
        """Align a recording of any length. Words that are not spoken are marked missing, and extra speech is listed.

        Args:
            audio: An audio or video file, or an array or tensor of samples.
            transcript: The text itself, or the `Path` of a text, TextGrid or subtitle file.
            sample_rate: That of an array.
            channels: For a speaker (a TextGrid's tier), the channel to listen to, from 0.
            channel: The channel for everybody else. By default all are mixed, unless one alone fits the text better.
            track: Among the audio tracks of a video, from 0. By default the one that fits the text best.

        Raises:
            InputError: If a file cannot be read, the text has no words, or it is too long for the audio.
        """
        sound, transcript = Sound(audio, sample_rate, channel=channel, track=track), self._read(transcript)
        align = partial(self._aligner.align, transcript=transcript, channels=channels or {}, threads=self._threads)
        is_mixed = not channels and all(segment.channel is None for segment in transcript.segments)
        return align_best_source(sound, align, may_choose_channel=is_mixed)

    def _read(self, transcript: str | os.PathLike[str] | Transcript) -> Transcript:
        if isinstance(transcript, os.PathLike):
            return read_transcript(transcript, self.encoding)
        if not isinstance(transcript, str | Transcript):
            raise InputError(f"A transcript is a text or the Path of a file, not {type(transcript).__name__}.")
        if isinstance(transcript, str) and _names_a_file(transcript):
            raise InputError(f"A str is taken for the text itself. To read that file, give Path({transcript!r}).")
        return parse_text(transcript) if isinstance(transcript, str) else transcript


def _names_a_file(text: str) -> bool:
    return Path(text).suffix.lower() in TRANSCRIPT_SUFFIXES and os.path.isfile(text)  # noqa: PTH113 (never raises)
