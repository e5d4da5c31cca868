"""Audio to words."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from phonograph import models
from phonograph.annotation import Alignment, Transcript
from phonograph.audio.sound import Sound
from phonograph.decode.decoder import Decoder
from phonograph.decode.hotword_files import Hotwords, Phrases
from phonograph.decode.hypothesis import Hypothesis
from phonograph.decode.live_audio import LiveSound, score_all
from phonograph.decode.spellers import Lexicon
from phonograph.files import StrPath
from phonograph.lm import NgramModel
from phonograph.models.base import AcousticModel
from phonograph.models.units import UnitSource, gather_lexicon

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"


@dataclass(frozen=True)
class Transcription(Alignment):
    """What was heard in a recording. It is saved and plotted as any alignment is."""

    @property
    def text(self) -> str:
        """The words, with spaces between them where the script has any."""
        return self.transcript.text


class Recognizer:
    """Transcribes audio of any length. It is safe to share between threads, and to send to other processes.

    Args:
        model: A Hugging Face CTC model's id or folder, a built-in name, what `phonograph train` wrote, or a
            loaded model.
        lm, lexicon, hotwords, phrases, options: As for `Decoder`. Given no words at all, a model that `phonograph
            train` made expects those of its transcripts.
    """

    def __init__(
        self,
        model: StrPath | AcousticModel = DEFAULT_MODEL,
        lm: StrPath | NgramModel | None = None,
        lexicon: Lexicon | None = None,
        hotwords: Hotwords | None = None,
        *,
        phrases: Phrases | None = None,
        **options: Any,
    ) -> None:
        self._source = model
        model = self.model
        source = UnitSource.of(model)
        options = {"g2p": source.g2p, "language": source.language, **options}
        if lm is None and lexicon is None and phrases is None:
            lm = source.word_list
        # With no other words to choose from, a lexicon is a closed list, which the model's own entries must not widen.
        if source.added_words and (lm is not None or phrases is not None):
            lexicon = gather_lexicon(model, lexicon, options.get("encoding"))
        self.decoder = Decoder(
            model.topology, lm, lexicon, hotwords, phrases=phrases, spells=model.spells, step=model.step, **options
        )

    def transcribe(
        self, audio: Any, *, sample_rate: int | None = None, hotwords: Hotwords | None = None
    ) -> Transcription:
        """Return the words of a recording.

        Args:
            audio: Anything that `dataio.load_audio` reads, or an array with its `sample_rate`.
            hotwords: For this call, instead of the recognizer's own.
        """
        sound = Sound(audio, sample_rate)
        stream = (self.decoder if hotwords is None else self.decoder.with_hotwords(hotwords)).start()
        for emissions in self.model.stream(sound.stream(self.model.sample_rate)):
            stream.feed(emissions.scores)
        return _describe(stream.finish(), sound)

    def nbest(self, audio: Any, n: int = 10, *, sample_rate: int | None = None) -> list[Transcription]:
        """Return up to `n` different readings of an utterance, best first."""
        sound = Sound(audio, sample_rate)
        scores = score_all(self.model, sound.stream(self.model.sample_rate))
        return [_describe(hypothesis, sound) for hypothesis in self.decoder.nbest(scores, n)]

    def stream(self, blocks: Iterable[Any], sample_rate: int, *, every: float = 1.0) -> Iterator[Transcription]:
        """Yield the best guess so far as audio comes, and last of all what `transcribe` gives for all of it.

        Args:
            blocks: Arrays of samples, of any lengths.
            every: The least seconds of audio between two guesses. Each runs the model on those and three more, so a
                slow machine needs a larger number.
        """
        sound, stream, guessed_at = LiveSound(blocks, sample_rate, self.model), self.decoder.start(), 0.0
        for emissions in self.model.stream(sound):
            stream.feed(emissions.scores)
            sound.forget(len(emissions.scores))
            if sound.duration >= guessed_at + every and not sound.ended:
                guessed_at = sound.duration
                yield _describe(stream.preview(sound.draft()), sound)
        yield _describe(stream.finish(), sound)

    def __getstate__(self) -> dict[str, Any]:
        """A network cannot be pickled, so another process loads it again."""
        return {"decoder": self.decoder, "_source": self._source}

    @cached_property
    def model(self) -> AcousticModel:
        """The acoustic model."""
        return models.load_model(self._source) if isinstance(self._source, str | os.PathLike) else self._source


def _describe(hypothesis: Hypothesis, sound: Sound | LiveSound) -> Transcription:
    words = hypothesis.words
    if words and (words[-1].end or 0) > sound.duration:  # A model's last frame may reach past the audio.
        words = (*words[:-1], replace(words[-1], end=sound.duration))
    confidence = fmean([word.confidence or 0 for word in words] or [1])
    path, cut = (sound.path, sound.cut) if isinstance(sound, Sound) else (None, None)
    return Transcription(path, sound.duration, words, (), Transcript(hypothesis.text), confidence, cut)
