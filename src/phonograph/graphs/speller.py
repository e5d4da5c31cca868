"""From the words of a transcript to the graph of all the ways to say them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable, linear_fsa
from phonograph.fsa.product import Operand, compose_operands
from phonograph.text import normalize

Text = str | Iterable[str]

_log = logging.getLogger(__name__)


class Speller:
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
        self._L = Operand.on_outputs(L_inv.invert())
        self._oov = oov
        self.unknown_words: Counter[str] = Counter()

    def spell(self, texts: Iterable[Text]) -> Iterator[Fsa]:
        """Yield a transducer for each text, with phones in and words out; it may have epsilons."""
        if isinstance(texts, str | bytes):
            raise InputError(
                f"Expected a list of transcripts, but got the one string {texts[:40]!r}. Put it in a list."
            )
        known_before = len(self.unknown_words)
        for text in texts:
            words = linear_fsa([self._look_up(word) for word in (text.split() if isinstance(text, str) else text)])
            yield compose_operands(self._L, Operand.on_inputs(words))[0]
        if len(self.unknown_words) > known_before:
            new = list(self.unknown_words)[known_before:]
            _log.warning("%s stands for these words, which have no pronunciation: %s", self._oov, list_some(new))

    def _look_up(self, word: str) -> int:
        if not isinstance(word, str):
            raise InputError(f"A transcript is a string or a list of words, but one holds {word!r}.")
        if number := self._ids.get(word) or self._ids.get(normalize(word)):
            return number
        if self._oov not in self._ids:
            stand_in = f'nor for "{self._oov}", which should stand for it' if self._oov else "and there is no oov word"
            raise InputError(f'The lexicon has no pronunciation for "{word}", {stand_in}.')
        self.unknown_words[word] += 1
        return self._ids[self._oov]


def list_some(words: Sequence[str], most: int = 10) -> str:
    return " ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
