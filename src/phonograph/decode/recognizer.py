"""Audio to words."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph import dataio, models
from phonograph.annotation import Alignment, Transcript, Word
from phonograph.annotation.alignment import SOUND_RATE
from phonograph.dataio import resample_blocks
from phonograph.decode.decoder import Decoder
from phonograph.decode.lists import Hotwords, Phrases
from phonograph.decode.readout import Hypothesis
from phonograph.decode.spelling import Lexicon
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.lm import NgramModel
from phonograph.models.base import AcousticModel
from phonograph.models.folder import WORDS
from phonograph.models.loading import gather_lexicon
from phonograph.models.trained import TrainedModel

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"

Samples = NDArray[np.float32]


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
        source = _Source(audio, sample_rate, self.model.sample_rate)
        stream = (self.decoder if hotwords is None else self.decoder.with_hotwords(hotwords)).start()
        for emissions in self.model.stream(source):
            stream.feed(emissions.scores)
        return source.describe(stream.finish())

    def nbest(self, audio: Any, n: int = 10, *, sample_rate: int | None = None) -> list[Transcription]:
        """Return up to `n` different readings of an utterance, best first."""
        source = _Source(audio, sample_rate, self.model.sample_rate)
        none = np.zeros((0, self.model.topology.num_tokens), np.float32)
        scores = np.concatenate([none, *(emissions.scores for emissions in self.model.stream(source))])
        return [source.describe(hypothesis) for hypothesis in self.decoder.nbest(scores, n)]

    def stream(self, blocks: Iterable[Any], sample_rate: int, *, every: float = 1.0) -> Iterator[Transcription]:
        """Yield the best guess so far as audio comes, and last of all what `transcribe` gives for all of it.

        Args:
            blocks: Arrays of samples, of any lengths.
            every: The least seconds of audio between two guesses. Each runs the model again on the audio that it has
                not finished with, so a slow machine needs more.
        """
        rate, stream = self.model.sample_rate, self.decoder.start()
        source = _Source(iter(blocks), sample_rate, rate, keep=True)
        frames, guessed_at = 0, 0.0
        for emissions in self.model.stream(source):
            stream.feed(emissions.scores)
            frames += len(emissions.scores)
            unscored = source.kept_from(round(frames * self.model.step * rate))
            if source.duration >= guessed_at + every and not source.ended:
                guessed_at = source.duration
                preview = self.transcribe(unscored, sample_rate=rate).words
                yield source.describe(self._join(stream.partial(), preview, frames * self.model.step))
        yield source.describe(stream.finish())

    def _join(self, before: Hypothesis, later: Sequence[Word], seconds: float) -> Hypothesis:
        """Return `before` followed by words whose times count from `seconds`."""
        text, words = before.text, list(before.words)
        for word in later:
            text += f"{self.decoder.space if text else ''}{word.text}"
            start, end = (round(seconds + (time or 0), 4) for time in (word.start, word.end))
            words.append(replace(word, span=(len(text) - len(word.text), len(text)), start=start, end=end))
        return Hypothesis(text, tuple(words), before.score)


class _Source:
    """The blocks of a file, an array or an iterator of arrays, at the model's rate, counted as they pass."""

    def __init__(self, audio: Any, from_rate: int | None, rate: int, *, keep: bool = False) -> None:
        self._rate, self._length, self._kept, self._keep = rate, 0, np.zeros(0, np.float32), keep
        self._name, self._sound, self.ended = None, None, False
        self._blocks: Iterator[Samples]
        if from_rate is None:
            if hasattr(audio, "shape") or isinstance(audio, list):
                raise InputError("An array of samples needs its sample_rate=.")
            self._blocks = dataio.stream_audio(audio, rate)
            if isinstance(audio, str | os.PathLike | dataio.AudioSource):
                self._name, self._sound = str(audio), partial(dataio.load_audio, audio, SOUND_RATE)
        elif isinstance(audio, str | os.PathLike):
            raise InputError(f"{audio}: a file tells its own rate; sample_rate= is for arrays.")
        else:
            arrays = audio if keep else [audio]
            mono = (dataio.convert_audio(array, from_rate, from_rate) for array in arrays)
            self._blocks = resample_blocks(mono, from_rate, rate)

    def __iter__(self) -> Iterator[Samples]:
        for block in self._blocks:
            self._length += len(block)
            if self._keep:
                self._kept = np.concatenate([self._kept, block])
            yield block
        self.ended = True

    @property
    def duration(self) -> float:
        return self._length / self._rate

    def kept_from(self, sample: int) -> Samples:
        """Return the audio from `sample` on, and forget what came before."""
        self._kept = self._kept[max(sample - (self._length - len(self._kept)), 0) :]
        return self._kept

    def describe(self, hypothesis: Hypothesis) -> Transcription:
        words = hypothesis.words
        if words and (words[-1].end or 0) > self.duration:  # A model's last frame may reach past the audio.
            words = (*words[:-1], replace(words[-1], end=self.duration))
        confidence = fmean([word.confidence or 0 for word in words] or [1])
        return Transcription(self._name, self.duration, words, (), Transcript(hypothesis.text), confidence, self._sound)
