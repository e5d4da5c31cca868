"""From the words of a transcript to the graph of all the ways to say them."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from phonograph.errors import InputError, list_some
from phonograph.fsa import Fsa, FsaVec, SymbolTable, remove_epsilon
from phonograph.fsa.joined import Joined
from phonograph.fsa.ops.product import Operand, compose_all
from phonograph.text import normalize

Text = str | Iterable[str]

_log = logging.getLogger(__name__)


class WordIds(list):
    """A transcript whose words are already the ids of a lexicon's symbol table."""


class TranscriptSpeller:
    """A lexicon, indexed once for many transcripts.

    Attributes:
        unknown_words: How often each word has been replaced by the `oov` word.
    """

    def __init__(self, L_inv: Fsa, words: SymbolTable, oov: str | None) -> None:
        if oov is not None and oov not in words:
            raise InputError(
                f'The words have no "{oov}" to stand for unknown ones. '
                "Add it to the lexicon, name another with oov=, or make unknown words an error with oov=None."
            )
        spoken = set(np.unique(L_inv.labels).tolist())
        self._ids = {word: number for word, number in words.items() if number > 0 and number in spoken}
        self._L = Operand.on_outputs(_without_epsilons(L_inv.invert()))
        self._oov = oov
        self.unknown_words: Counter[str] = Counter()

    def spell(self, texts: Iterable[Text]) -> Joined:
        """Return a transducer without epsilons for each text, with phones in and words out."""
        return self.spell_ids(self.number(texts))

    def spell_ids(self, sentences: Sequence[Sequence[int]]) -> Joined:
        spellings = compose_all(self._L, Operand.on_inputs(Joined.chains(sentences)))[0]
        return spellings if spellings.labels.all() else Joined.of(remove_epsilon(FsaVec(spellings.split())))

    def number(self, texts: Iterable[Text]) -> list[list[int]]:
        """Return the ids of each text's words, and log those that are newly unknown."""
        if isinstance(texts, str | bytes):
            raise InputError(
                f"Expected a list of transcripts, but got the one string {texts[:40]!r}. Put it in a list."
            )
        known_before = len(self.unknown_words)
        sentences = [self._number_words(text.split() if isinstance(text, str) else text) for text in texts]
        if len(self.unknown_words) > known_before:
            new = list(self.unknown_words)[known_before:]
            _log.warning("%s stands for these words, which have no pronunciation: %s", self._oov, list_some(new))
        return sentences

    def _number_words(self, words: Iterable[str]) -> list[int]:
        if isinstance(words, WordIds):
            return words
        known = self._ids.get
        return [(isinstance(word, str) and known(word)) or self._look_up(word) for word in words]

    def _look_up(self, word: str) -> int:
        if not isinstance(word, str):
            raise InputError(f"A transcript is a string or a list of words, but one holds {word!r}.")
        if number := self._ids.get(normalize(word)):
            return number
        if self._oov not in self._ids:
            stand_in = f'nor for "{self._oov}", which should stand for it' if self._oov else "and there is no oov word"
            raise InputError(f'The lexicon has no pronunciation for "{word}", {stand_in}.')
        self.unknown_words[word] += 1
        return self._ids[self._oov]


def _without_epsilons(L: Fsa) -> Fsa:
    """Remove them once for all texts, unless one writes a word: a silent word is a cycle of epsilons in L."""
    if L.labels.all() or L.aux_labels[L.labels == 0].any():
        return L
    L = remove_epsilon(L)
    return L.replace(aux_labels=L.aux_labels.narrow())
