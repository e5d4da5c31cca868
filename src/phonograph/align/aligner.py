"""The aligner that users call."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonograph.align.choices import Scripter
from phonograph.align.long_audio.chunks import place_words
from phonograph.align.long_audio.score_buffer import Spool
from phonograph.align.passages import Passage, split_passages
from phonograph.align.results.loud_pauses import Meter, find_sounds
from phonograph.align.results.merge_speakers import Voice, join_voices
from phonograph.align.results.words import Clock, find_untranscribed, make_words, rate_file
from phonograph.align.search.chunk import Placer
from phonograph.annotation import TRANSCRIPT_SUFFIXES, Alignment, Transcript, parse_text, read_transcript
from phonograph.audio.sound import Sound
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.models import load_model, load_pronouncer
from phonograph.models.native.features import Floats

if TYPE_CHECKING:
    from phonograph.g2p.lexicon import Entries

SHORTEST_UNIT = 0.02  # Seconds. Nobody speaks faster, and no model's units are shorter.


class Aligner:
    """Finds when each word and phone of a known text was spoken. One aligner may serve many threads.

    Args:
        model: "english", a folder that `phonograph train` wrote, or a Hugging Face CTC model.
        lexicon: A file or a mapping of pronunciations, which win over the model's own.
        encoding: That of text files which are not UTF-8, UTF-16 or Windows-1252.

    Example:
        >>> alignment = Aligner().align("examples/hello.flac", Path("examples/hello.txt"))
        >>> alignment.words[0].status
        'aligned'
    """

    def __init__(
        self, model: StrPath = "english", lexicon: "StrPath | Entries | None" = None, *, encoding: str | None = None
    ) -> None:
        self.model, self.encoding = load_model(model), encoding
        self.pronouncer = load_pronouncer(self.model, lexicon, encoding)
        self._placer = Placer(self.model.topology)
        self._scripter = Scripter(self.model, self.pronouncer, self._placer.filler)

    def align(
        self,
        audio: Any,
        transcript: str | os.PathLike[str] | Transcript,
        *,
        sample_rate: int | None = None,
        channels: Mapping[str, int] | None = None,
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
        sound, transcript = Sound(audio, sample_rate), self._read(transcript)
        lines = self._scripter.write(transcript)
        if not any(line.choices for line in lines):
            raise InputError(f"{transcript.path or sound.name}: the transcript has no words to align.")
        passages = split_passages(transcript, lines, channels or {})
        voices: defaultdict[object, Voice] = defaultdict(Voice)
        microphones = dict.fromkeys(passage.channel for passage in passages)
        for channel in microphones:
            with closing(Spool(self.model.topology.num_tokens)) as spool:
                # With a microphone each, a faint voice is another speaker's, and would attract this one's words.
                powers = self._listen(sound, channel, spool, faint=len(microphones) == 1)
                if not voices:  # Only decoding tells the duration.
                    _check_length(passages, sound, transcript)
                for passage in passages:
                    if passage.channel == channel:
                        self._align_passage(passage, spool, powers, sound.duration, voices[channel, passage.speaker])
        words, untranscribed = join_voices(voices.values())
        confidence = rate_file(words, untranscribed)
        return Alignment(
            sound.path, sound.duration, tuple(words), tuple(untranscribed), transcript, confidence, sound.cut
        )

    def _read(self, transcript: str | os.PathLike[str] | Transcript) -> Transcript:
        if isinstance(transcript, os.PathLike):
            return read_transcript(transcript, self.encoding)
        if not isinstance(transcript, str | Transcript):
            raise InputError(f"A transcript is a text or the Path of a file, not {type(transcript).__name__}.")
        if isinstance(transcript, str) and _names_a_file(transcript):
            raise InputError(f"A str is taken for the text itself. To read that file, give Path({transcript!r}).")
        return parse_text(transcript) if isinstance(transcript, str) else transcript

    def _listen(self, sound: Sound, channel: int | None, spool: Spool, *, faint: bool) -> Floats:
        """Put a channel's scores in `spool`, and return the power of each frame."""
        meter = Meter(round(self.model.step * self.model.sample_rate))
        for emissions in self.model.stream(meter.tap(sound.stream(self.model.sample_rate, channel)), faint=faint):
            spool.append(emissions.scores)
        return meter.powers(spool.frames)

    def _align_passage(self, passage: Passage, spool: Spool, powers: Floats, duration: float, voice: Voice) -> None:
        clock = Clock(self.model.step, *passage.within(duration))
        frames = range(*(min(round(time / clock.step), spool.frames) for time in (clock.start, clock.end)))
        choices, filler = [line.choices for line in passage.lines if line.choices], self._placer.filler
        steps = place_words(self._placer, self.model.topology, choices, spool, frames)
        sounds = find_sounds(steps, filler, powers, frames)
        voice.words += make_words(passage.lines, passage.speakers, steps, filler, clock)
        voice.untranscribed += find_untranscribed(steps, filler, sounds, clock, passage.speaker)


def _names_a_file(text: str) -> bool:
    return Path(text).suffix.lower() in TRANSCRIPT_SUFFIXES and os.path.isfile(text)  # noqa: PTH113 (never raises)


def _check_length(passages: list[Passage], sound: Sound, transcript: Transcript) -> None:
    """Refuse a text that cannot fit. Where only some of its segments cannot, their words are marked missing."""
    needs = [
        SHORTEST_UNIT * sum(min(len(choice.units) for choice in line.choices) for line in passage.lines if line.choices)
        for passage in passages
    ]
    spans = [end - start for start, end in (passage.within(sound.duration) for passage in passages)]
    if all(needed > span for needed, span in zip(needs, spans, strict=True) if needed):
        has = "the audio lasts" if sum(spans) == sound.duration else "its times leave it"
        advice = f" Is {transcript.path} the right text?" if transcript.path else " Is it the right text?"
        raise InputError(
            f"{sound.name}: the transcript needs at least {sum(needs):.2f} s, but {has} {sum(spans):.2f} s.{advice}"
        )
