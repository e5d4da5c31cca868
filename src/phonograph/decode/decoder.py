"""Frame scores to words."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from numpy.typing import ArrayLike

from phonograph.decode.graph.build import dictation_graph, hotword_branch, phrase_graph
from phonograph.decode.graph.hotword_paths import beam_allowance
from phonograph.decode.graph.words import SearchWords
from phonograph.decode.hotword_files import Hotwords, Phrases, as_hotwords, as_phrases
from phonograph.decode.hypothesis import Hypothesis, PathReader
from phonograph.decode.options import choose_options
from phonograph.decode.scores import FrameFormat
from phonograph.decode.spellers import LetterSpeller, Lexicon, PhoneSpeller, Speller, seems_to_spell
from phonograph.decode.stream import Stream
from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.fsa.beam import BeamSearch
from phonograph.g2p.folder import find_model, read_conventions
from phonograph.lm import NgramModel, load_lm
from phonograph.models.alphabet import Alphabet, Boundary, ctc_topology
from phonograph.models.units import UnitSource
from phonograph.text import Language, find_language

_NBEST_WIDENINGS = (1.0, 1.4, 2.0, 2.8, 4.0)


class Decoder:
    """Finds the words in a model's scores. It is safe to share between threads, and to send to other processes.

    Args:
        tokens: A CTC model's tokens, by column, as a list or as a tokenizer's vocabulary; or any model's `Topology`.
        lm: An ARPA file, or a model from `phonograph.lm`.
        lexicon: A file or a mapping that gives words their units. Without `lm`, only its words are written.
        hotwords: Words and phrases to favour: a list, a mapping to their weights, or a file. One may say how it
            sounds, as in "nginx = engine x".
        phrases: The only things to be written, as a list or a file. Other speech gives an empty text.
        blank: The blank's column. By default its name tells, such as `<pad>`, or else it is the first.
        spells: Whether the units are letters or word pieces rather than phones. By default their names tell.
        g2p: The `Pronouncer` model for words that the lexicon lacks; by default English, if the phones are ARPAbet.
        language: By whose rules numbers are read out; by default English, if the tokens are ASCII or ARPAbet.
        step: Seconds per frame.
        encoding: That of the files, where it is not recognised.
        options: The fields of `Options`, such as `lm_weight` and `beam`.

    >>> import numpy as np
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
        g2p: StrPath | None = None,
        language: str | Language | None = None,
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
        alphabet = Alphabet.of(topology) if spells else None
        source = _unit_source(topology, spells, g2p, language)
        speller: Speller
        if alphabet:
            speller = LetterSpeller(alphabet, lexicon, encoding, source.language)
        else:
            speller = PhoneSpeller(topology, lexicon, encoding, source, alone=lm is None and phrases is None)

        self._restricted, self._encoding, self._beam_allowance = phrases is not None, encoding, 0.0

        marks_words = alphabet is not None and (alphabet.boundary is not Boundary.NOTHING or not alphabet.spaced)
        self.options = choose_options(topology, options, marks_words=marks_words, restricted=self._restricted)
        lm = lm if lm is None or isinstance(lm, NgramModel) else load_lm(lm, encoding=encoding)
        self._vocabulary = vocabulary = SearchWords(speller, alphabet, lm, self.options)

        if phrases is None:
            self._graph = dictation_graph(vocabulary, topology)
        else:
            self._graph = phrase_graph(vocabulary, topology, as_phrases(phrases, encoding), step)

        # A word that is in no list is written as the model spells it. Without a language model, so is punctuation.
        spell_out = vocabulary.spell_out if vocabulary.is_open and phrases is None else None
        scale, punctuates = self.options.acoustic_scale, bool(spell_out and not lm)
        self._frames = FrameFormat(topology, alphabet, scale, punctuates=punctuates, gaps=self._restricted)
        space = " " if alphabet is None or alphabet.spaced else ""
        self._reader = PathReader(self._graph, self._frames.quiet, step, spell_out, space, topology.blank is not None)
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
        """Return up to `n` different texts, best first.

        That of `decode` is first, unless the wider search finds a better one, as it may in heavy noise.
        """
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
            beam=self.options.beam * widening + self._beam_allowance,
            max_active=self.options.max_active * nbest,
            nbest=nbest,
            weight=self.options.lm_weight,
            context=lm.start if lm else 0,
        )
        return Stream(search, self._reader, self._frames)

    def _favour(self, hotwords: Hotwords) -> None:
        graph = self._graph
        if weights := as_hotwords(hotwords, self.options.hotword_weight, self._encoding):
            graph = graph.with_branch(hotword_branch(self._vocabulary, self.topology, weights))
        self._reader, self._beam_allowance = replace(self._reader, graph=graph), beam_allowance(weights)


def _unit_source(topology: Topology, spells: bool, g2p: StrPath | None, language: str | Language | None) -> UnitSource:
    """Return what the caller named, and for the rest what the tokens suggest."""
    source = UnitSource(*read_conventions(find_model(g2p)), g2p) if g2p else UnitSource.guess(topology, spells=spells)
    return source if language is None else replace(source, language=find_language(language))


def _by_column(tokens: Sequence[str] | Mapping[str, int]) -> list[str]:
    if not isinstance(tokens, Mapping):
        return list(tokens)
    if sorted(tokens.values()) != list(range(len(tokens))):
        raise InputError(f"A vocabulary must number its {len(tokens)} tokens from 0, each once.")
    return sorted(tokens, key=tokens.__getitem__)
