"""The phones of single words, in any language: listed if possible, else guessed."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonograph.g2p import folder
from phonograph.g2p.dictionary import Dictionary, UserLexicon
from phonograph.g2p.variants import Variants
from phonograph.text import fold, peel

if TYPE_CHECKING:
    from phonograph.g2p.guesser.search import Guesser

_MOST_CACHED = 200_000
_JOINTS = re.compile(r"[-_/()]+")


class Cache(dict[Any, Any]):
    """Forgets everything when it is full, which bounds a long-running process at no cost per look-up."""

    def keep(self, key: Any, value: Any) -> Any:
        if len(self) >= _MOST_CACHED:
            self.clear()
        self[key] = value
        return value


class WordLookup:
    """A user's lexicon, over a model's dictionary, over its guesser. The guesser loads when a word first needs it."""

    def __init__(self, model: Path | None, entries: Mapping[str, Variants], nbest: int) -> None:
        self._model, self._nbest = model, nbest
        self.lexicon = UserLexicon(entries)
        self.dictionary = folder.read_dictionary(model) if model else Dictionary([])
        self._found, self._guesses = Cache(), Cache()

    @cached_property
    def _guesser(self) -> "Guesser | None":
        from phonograph.g2p.guesser.search import Guesser

        return Guesser(self._model) if self._model else None

    def words(self) -> list[str]:
        """Return the words of the model's dictionary."""
        return self.dictionary.words()

    def find(self, word: str) -> Variants:
        """Return the listed variants of a word of a reading, in which a lone capital is the name of a letter."""
        if (variants := self._found.get(word)) is not None:
            return variants
        if len(word) == 1 and word.isupper():
            variants = self.find(f"{word.lower()}.") or self.find(word.lower())
        else:
            variants = (self.lexicon and self.lexicon.find(word)) or self.dictionary.find(fold(word))
        return self._found.keep(word, variants)

    def resolve(self, words: Iterable[str]) -> dict[str, Variants]:
        """Return the variants of each word, guessing all the new ones in one batch."""
        resolved = {word: self.find(word) or self._guesses.get(word, ()) for word in words}
        if unknown := [word for word, variants in resolved.items() if not variants]:
            folded = [fold(word) for word in unknown]
            guesses = self._guesser.guess(folded, self._nbest) if self._guesser else [()] * len(unknown)
            for word, variants in zip(unknown, guesses, strict=True):
                resolved[word] = self._guesses.keep(word, variants)
        return resolved

    def split(self, text: str) -> list[str]:
        """Return the words of a token that is not listed whole: its hyphen parts, and clitics such as "l'"."""
        parts = _JOINTS.split(fold(self._trim(text)))
        return [word for part in parts if part for word in self._split_clitic(part)]

    def _trim(self, text: str) -> str:
        """Take off the punctuation at a token's edges, but for the marks that the guesser knows as letters."""
        *longer, core = peel(text)
        marks = self._guesser.alphabet.difference(".,-") if longer and self._guesser else frozenset()
        return next((word for word in longer if _adds_only(word, core, marks)), core)

    def _split_clitic(self, word: str) -> list[str]:
        head, apostrophe, tail = word.partition("'")
        if not (head and tail) or self.find(word):
            return [word]
        splits = [[head + apostrophe, tail]]
        # An ending such as "'s" takes its sound from its word, which a guesser can follow and a list cannot.
        splits += [] if self._model else [[head, apostrophe + tail]]
        return next((words for words in splits if all(map(self.find, words))), [word])


def _adds_only(word: str, core: str, marks: Collection[str]) -> bool:
    return all(mark in marks for mark in fold(word.replace(core, "", 1)))
