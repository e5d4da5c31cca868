"""Audio to words."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from phonograph import models
from phonograph.annotation import Alignment, Transcript, Word
from phonograph.dataio import Samples, convert_audio, resample_blocks
from phonograph.dataio.sound import Sound
from phonograph.decode.decoder import Decoder
from phonograph.decode.lists import Hotwords, Phrases
from phonograph.decode.readout import Hypothesis
from phonograph.decode.spelling import Lexicon
from phonograph.files import StrPath
from phonograph.lm import NgramModel
from phonograph.models.base import AcousticModel
from phonograph.models.folder import WORDS
from phonograph.models.loading import gather_lexicon
from phonograph.models.trained import TrainedModel

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"


@dataclass(frozen=True)
class Transcription(Alignment):
    """What was heard in a recording. It is saved and plotted as any alignment is."""

    @property
    def text(self) -> str:
        return self.transcript.text


class Recognizer:
    """Transcribes audio of any length. It is safe to share between threads.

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
        self.model = model = models.load_model(model) if isinstance(model, str | os.PathLike) else model
        if isinstance(model, TrainedModel):
            options.setdefault("g2p", model.description.pronunciation_model(model.folder))
            if lm is None and lexicon is None and phrases is None and (model.folder / WORDS).is_file():
                lm = model.folder / WORDS
            if lm is not None or phrases is not None:  # Otherwise the lexicon would be the only words there are.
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
        none = np.zeros((0, self.model.topology.num_tokens), np.float32)
        chunks = self.model.stream(sound.stream(self.model.sample_rate))
        scores = np.concatenate([none, *(emissions.scores for emissions in chunks)])
        return [_describe(hypothesis, sound) for hypothesis in self.decoder.nbest(scores, n)]

    def stream(self, blocks: Iterable[Any], sample_rate: int, *, every: float = 1.0) -> Iterator[Transcription]:
        """Yield the best guess so far as audio comes, and last of all what `transcribe` gives for all of it.

        Args:
            blocks: Arrays of samples, of any lengths.
            every: The least seconds of audio between two guesses. Each runs the model again on the audio that it has
                not finished with, so a slow machine needs more.
        """
        rate, stream = self.model.sample_rate, self.decoder.start()
        sound = _LiveSound(blocks, sample_rate, rate)
        frames, guessed_at = 0, 0.0
        for emissions in self.model.stream(sound):
            stream.feed(emissions.scores)
            frames += len(emissions.scores)
            unscored = sound.kept_from(round(frames * self.model.step * rate))
            if sound.duration >= guessed_at + every and not sound.ended:
                guessed_at = sound.duration
                preview = self.transcribe(unscored, sample_rate=rate).words
                yield _describe(self._join(stream.partial(), preview, frames * self.model.step), sound)
        yield _describe(stream.finish(), sound)

    def _join(self, before: Hypothesis, later: Sequence[Word], seconds: float) -> Hypothesis:
        """Return `before` followed by words whose times count from `seconds`."""
        text, words = before.text, list(before.words)
        for word in later:
            text += f"{self.decoder.space if text else ''}{word.text}"
            start, end = (round(seconds + (time or 0), 4) for time in (word.start, word.end))
            words.append(replace(word, span=(len(text) - len(word.text), len(text)), start=start, end=end))
        return Hypothesis(text, tuple(words), before.score)


class _LiveSound:
    """Arrays of samples as they come, at the model's rate, counted and kept as they pass."""

    def __init__(self, arrays: Iterable[Any], from_rate: int, rate: int) -> None:
        self._blocks, self._from_rate = resample_blocks(map(self._take, arrays), from_rate, rate), from_rate
        self._taken, self._length, self._kept, self.ended = 0, 0, np.zeros(0, np.float32), False

    def _take(self, array: Any) -> Samples:
        samples = convert_audio(array, self._from_rate, self._from_rate)
        self._taken += len(samples)
        return samples

    def __iter__(self) -> Iterator[Samples]:
        for block in self._blocks:
            self._length += len(block)
            self._kept = np.concatenate([self._kept, block])
            yield block
        self.ended = True

    @property
    def duration(self) -> float:
        return self._taken / self._from_rate

    def kept_from(self, sample: int) -> Samples:
        """Return the audio from `sample` on, and forget what came before."""
        self._kept = self._kept[max(sample - (self._length - len(self._kept)), 0) :]
        return self._kept


def _describe(hypothesis: Hypothesis, sound: Sound | _LiveSound) -> Transcription:
    words = hypothesis.words
    if words and (words[-1].end or 0) > sound.duration:  # A model's last frame may reach past the audio.
        words = (*words[:-1], replace(words[-1], end=sound.duration))
    confidence = fmean([word.confidence or 0 for word in words] or [1])
    path, cut = (sound.path, sound.cut) if isinstance(sound, Sound) else (None, None)
    return Transcription(path, sound.duration, words, (), Transcript(hypothesis.text), confidence, cut)
