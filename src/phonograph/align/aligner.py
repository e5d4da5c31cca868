"""The aligner that users call."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonograph.align.choices import WordChoices
from phonograph.align.long_audio.chunks import align_in_chunks
from phonograph.align.long_audio.score_buffer import ScoreBuffer
from phonograph.align.passages import Passage, split_passages
from phonograph.align.results.confidence import rate_file
from phonograph.align.results.loud_pauses import PowerMeter
from phonograph.align.results.merge_speakers import Voice, join_voices
from phonograph.align.results.words import Clock, read_path
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.settings import Settings
from phonograph.annotation import TRANSCRIPT_SUFFIXES, Alignment, Transcript, parse_text, read_transcript
from phonograph.audio.sound import Sound
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.models import AcousticModel, load_model
from phonograph.models.loading import DEFAULT_MODEL
from phonograph.models.native.features import Floats
from phonograph.models.units import Units
from phonograph.text import Language

if TYPE_CHECKING:
    from phonograph.g2p.lexicon import Entries

SHORTEST_UNIT_SECONDS = 0.02  # Nobody speaks faster, and no model's units are shorter.


class Aligner:
    """Finds when each word and phone of a known text was spoken. One aligner may serve many threads.

    Args:
        model: "english", a folder that `phonograph train` wrote, a Hugging Face CTC model, or a loaded model.
        lexicon: A file or a mapping of pronunciations, which win over the model's own.
        language: The code of the transcripts' language; by default the one that the model names.
        settings: By default those that the model stores.
        encoding: That of text files, where it is not recognised.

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
        model = DEFAULT_MODEL if model is None else model
        self.model = load_model(model) if isinstance(model, str | os.PathLike) else model
        self.encoding = encoding
        self.settings = settings or Settings.from_stored(getattr(self.model, "alignment_settings", {}))
        units = Units.of(self.model, lexicon, encoding=encoding, language=language)
        self.language, self.pronouncer = units.language, units.pronouncer
        self._search = ChunkSearch(self.model.topology, self.model.step, self.settings)
        self._choices = WordChoices(units, self._search)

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
            channels: For a speaker (a TextGrid's tier), the channel to listen to, from 0. By default all are mixed.

        Raises:
            InputError: If a file cannot be read, the text has no words, or it is too long for the audio.
        """
        sound, transcript = Sound(audio, sample_rate, channel=channel, track=track), self._read(transcript)
        written = self._choices.of(transcript)
        if not any(word.is_speech for word in written):
            raise InputError(f"{transcript.path or sound.name}: the transcript has no words to align.")
        passages = split_passages(transcript, written, channels or {})
        voices: defaultdict[object, Voice] = defaultdict(Voice)
        microphones = dict.fromkeys(passage.channel for passage in passages)
        for channel in microphones:
            with closing(ScoreBuffer(self.model.topology.num_tokens)) as buffer:
                # With a microphone each, a faint voice is another speaker's, and would attract this one's words.
                powers = self._score_channel(sound, channel, buffer, faint=len(microphones) == 1)
                if not voices:  # Only decoding tells the duration.
                    _check_length(passages, sound, transcript)
                for passage in passages:
                    if passage.channel == channel:
                        self._align_passage(passage, buffer, powers, sound.duration, voices[channel, passage.speaker])
        words, untranscribed = join_voices(voices.values(), self.settings.shortest_untranscribed_seconds)
        confidence = rate_file(words, untranscribed)
        return Alignment(
            sound.path,
            sound.duration,
            tuple(words),
            tuple(untranscribed),
            transcript,
            confidence,
            sound.cut,
            self.language.code,
        )

    def _read(self, transcript: str | os.PathLike[str] | Transcript) -> Transcript:
        if isinstance(transcript, os.PathLike):
            return read_transcript(transcript, self.encoding)
        if not isinstance(transcript, str | Transcript):
            raise InputError(f"A transcript is a text or the Path of a file, not {type(transcript).__name__}.")
        if isinstance(transcript, str) and _names_a_file(transcript):
            raise InputError(f"A str is taken for the text itself. To read that file, give Path({transcript!r}).")
        return parse_text(transcript) if isinstance(transcript, str) else transcript

    def _score_channel(self, sound: Sound, channel: int | None, buffer: ScoreBuffer, *, faint: bool) -> Floats:
        """Put a channel's scores in `buffer`, and return the power of each frame."""
        meter = PowerMeter(round(self.model.step * self.model.sample_rate))
        for emissions in self.model.stream(meter.tap(sound.stream(self.model.sample_rate, channel)), faint=faint):
            buffer.append(emissions.scores)
        return meter.powers(buffer.frames)

    def _align_passage(
        self, passage: Passage, buffer: ScoreBuffer, powers: Floats, duration: float, voice: Voice
    ) -> None:
        clock = Clock(self.model.step, *passage.within(duration))
        frames = range(*(min(round(time / clock.step), buffer.frames) for time in (clock.start, clock.end)))
        steps = align_in_chunks(self._search, [word.choices for word in passage.words if word.choices], buffer, frames)
        words, untranscribed = read_path(passage.words, passage.speakers, steps, self._search, clock, powers, frames)
        voice.words += words if passage.channel is None else [replace(word, channel=passage.channel) for word in words]
        voice.untranscribed += untranscribed


def _names_a_file(text: str) -> bool:
    return Path(text).suffix.lower() in TRANSCRIPT_SUFFIXES and os.path.isfile(text)  # noqa: PTH113 (never raises)


def _check_length(passages: list[Passage], sound: Sound, transcript: Transcript) -> None:
    """Refuse a text that cannot fit. Where only some of its segments cannot, their words are marked missing."""
    needs = [SHORTEST_UNIT_SECONDS * sum(word.fewest_units for word in passage.words) for passage in passages]
    spans = [end - start for start, end in (passage.within(sound.duration) for passage in passages)]
    if any(needs) and all(needed > span for needed, span in zip(needs, spans, strict=True) if needed):
        has = "the audio lasts" if sum(spans) == sound.duration else "its times leave it"
        advice = f" Is {transcript.path} the right text?" if transcript.path else " Is it the right text?"
        raise InputError(
            f"{sound.name}: the transcript needs at least {sum(needs):.2f} s, but {has} {sum(spans):.2f} s.{advice}"
        )
