"""Frame scores to words."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from phonograph.decode.frames import FrameFormat
from phonograph.decode.grammar import dictation_graph, hotword_branch, phrase_graph
from phonograph.decode.lists import Hotwords, Phrases, as_hotwords, as_phrases
from phonograph.decode.options import choose_options
from phonograph.decode.readout import Hypothesis, Reader
from phonograph.decode.spelling import LetterSpeller, Lexicon, PhoneSpeller, seems_to_spell
from phonograph.decode.stream import Stream
from phonograph.decode.vocabulary import Vocabulary
from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.fsa.beam import BeamSearch
from phonograph.g2p import Pronouncer
from phonograph.lm import NgramModel, load_lm
from phonograph.models.alphabet import Alphabet, ctc_topology

PHRASE_GAP = 0.3  # Seconds of quiet that part a command from other speech.
_PHRASE_BEAM = 40.0
_NBEST_WIDENINGS = (1.0, 2.0, 4.0)


class Decoder:
    """Finds the words in a model's scores. It is safe to share between threads, and to send to other processes.

    Args:
        tokens: A CTC model's tokens, by column, as a list or as a tokenizer's vocabulary; or any model's `Topology`.
        lm: An ARPA file, or a model from `phonograph.lm`.
        lexicon: A file or a mapping that gives words their units. Without `lm`, only its words are written.
        hotwords: Words and phrases to favour: a list, a mapping to their weights, or a file.
        phrases: The only things to be written, as a list or a file. Other speech gives an empty text.
        blank: The blank's column. By default its name tells, such as `<pad>`, or else it is the first.
        spells: Whether the units are letters or word pieces rather than phones. By default their names tell.
        pronouncer: For a model of phones; it must know `lexicon` too. By default English, if the phones are ARPAbet.
        step: Seconds per frame.
        encoding: That of the files, if it is not UTF-8, UTF-16 or Windows-1252.
        options: The fields of `Options`, such as `lm_weight` and `beam`.

    >>> Decoder(["<pad>", "|", "H", "I"]).decode(np.log(np.eye(4)[[2, 0, 3]] * 0.96 + 0.01)).text
    'HI'
    """

    def __init__(
        self,
        tokens: Sequence[str] | Mapping[str, int] | Topology,
        lm: StrPath | NgramModel | None = None,
        lexicon: Lexicon | None = None,
        hotwords: Hotwords | None = None,
        *,
        phrases: Phrases | None = None,
        blank: int | None = None,
        spells: bool | None = None,
        pronouncer: Pronouncer | None = None,
        step: float = 0.02,
        encoding: str | None = None,
        **options: Any,
    ) -> None:
        if not 0 < step < math.inf:
            raise InputError(f"The step must be a positive number of seconds, not {step}.")
        if phrases is not None and (lm is not None or hotwords is not None):
            raise InputError("A list of phrases is a whole grammar, so it goes with no language model or hotwords.")
        self.topology = topology = tokens if isinstance(tokens, Topology) else ctc_topology(_by_column(tokens), blank)
        spells = seems_to_spell(topology, has_lexicon=lexicon is not None) if spells is None else spells
        self.options, self._encoding = choose_options(topology, spells, options), encoding
        self._restricted = phrases is not None
        if lm is not None and not isinstance(lm, NgramModel):
            lm = load_lm(lm, encoding=encoding)
        alphabet = Alphabet.of(topology) if spells else None
        speller = (
            LetterSpeller(alphabet, lexicon, encoding)
            if alphabet
            else PhoneSpeller(topology, lexicon, encoding, pronouncer)
        )
        if isinstance(speller, PhoneSpeller) and not speller.listed and lm is None and phrases is None:
            speller.list_dictionary()
        self._vocabulary = vocabulary = Vocabulary(speller, alphabet, lm, self.options)
        self._context = lm.start if lm else 0
        if phrases is None:
            self._graph, self._beam = dictation_graph(vocabulary, topology), self.options.beam
        else:
            self._graph = phrase_graph(
                vocabulary, topology, as_phrases(phrases, encoding), math.ceil(PHRASE_GAP / step)
            )
            self._beam = options.get("beam") or _PHRASE_BEAM
        writes_freely = vocabulary.is_open and phrases is None
        self._frames = FrameFormat(topology, alphabet, punctuates=writes_freely and lm is None, gaps=self._restricted)
        self.space = " " if alphabet is None or alphabet.spaced else ""
        self._reader = Reader(
            self._graph, self._frames.quiet, step, vocabulary.spell_out if writes_freely else None, self.space
        )
        self._head_start = 0.0
        if hotwords is not None:
            self._favour(hotwords)

    def with_hotwords(self, hotwords: Hotwords) -> Self:
        """Return a decoder that favours these words instead. It shares this one's language model and word tree."""
        if self._restricted:
            raise InputError("A list of phrases is a whole grammar, so it goes with no hotwords.")
        decoder = copy.copy(self)
        decoder._favour(hotwords)
        return decoder

    def decode(self, log_probs: ArrayLike, *, hotwords: Hotwords | None = None) -> Hypothesis:
        """Return the likeliest words.

        Args:
            log_probs: Frames x tokens. Logits serve as well.
            hotwords: For this call, instead of the decoder's own.
        """
        stream = (self if hotwords is None else self.with_hotwords(hotwords)).start()
        stream.feed(log_probs)
        return stream.finish()

    def nbest(self, log_probs: ArrayLike, n: int = 10) -> list[Hypothesis]:
        """Return up to `n` different texts: that of `decode`, then the others by falling score."""
        if n < 1:
            raise InputError(f"n must be 1 or more, not {n}.")
        best = self.decode(log_probs)
        found = {best.text: best}
        for widening in _NBEST_WIDENINGS:
            if len(found) >= n:
                break
            stream = self._start(2 * n, widening)  # Twice as many, since several paths may write one text.
            stream.feed(log_probs)
            for hypothesis in stream.finish_all():
                found.setdefault(hypothesis.text, hypothesis)
        return sorted(found.values(), key=lambda hypothesis: -hypothesis.score)[:n]

    def stream(self, chunks: Iterable[ArrayLike]) -> Iterator[Hypothesis]:
        """Yield the best guess after each chunk of frames, and last of all what `decode` gives for them together."""
        stream = self.start()
        for chunk in chunks:
            stream.feed(chunk)
            yield stream.partial()
        yield stream.finish()

    def start(self) -> Stream:
        """Return a stream to `feed`, for callers that are handed their frames, as by a microphone's callback."""
        return self._start(1, 1.0)

    def _start(self, nbest: int, widening: float) -> Stream:
        lm = self._vocabulary.lm
        search = BeamSearch(
            self._reader.graph.network,
            lm.automaton if lm else None,
            beam=self._beam * widening + self._head_start,
            max_active=self.options.max_active * nbest,
            nbest=nbest,
            weight=self.options.lm_weight,
            context=self._context,
        )
        return Stream(search, self._reader, self._frames.prepare, self._frames.closing)

    def _favour(self, hotwords: Hotwords) -> None:
        graph, self._head_start = self._graph, 0.0
        if bonuses := as_hotwords(hotwords, self.options.hotword_weight, self._encoding):
            branch, self._head_start = hotword_branch(self._vocabulary, self.topology, bonuses)
            graph = graph.with_branch(branch)
        self._reader = replace(self._reader, graph=graph)


def _by_column(tokens: Sequence[str] | Mapping[str, int]) -> list[str]:
    if not isinstance(tokens, Mapping):
        return list(tokens)
    if sorted(tokens.values()) != list(range(len(tokens))):
        raise InputError(f"A vocabulary must number its {len(tokens)} tokens from 0, each once.")
    return sorted(tokens, key=tokens.__getitem__)
