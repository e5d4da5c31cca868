"""The words of a corpus as numbers, each with the ways to say it in the units of the model to be."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import cache

from phonograph.errors import InputError
from phonograph.g2p import Pronouncer
from phonograph.g2p.variants import as_units
from phonograph.models.alphabet import take_apart
from phonograph.text import fold, tokenize

MOST_TEXTS = 50_000
_ACCENTED = re.compile(".[\\u0300-\\u036f\\u1dc0-\\u1dff]*")

Units = tuple[str, ...]
Variants = tuple[tuple[Units, float], ...]
Reader = Callable[[str], Iterator[tuple[str, Variants]]]
"""Yields each word of a text, as written, with its variants; they are none if it cannot be said."""


class Vocabulary:
    """Numbers words by how they are said, so that homophones, and a word in any letter case, share a number.

    Attributes:
        texts: The first texts that were numbered, from which to tell how common each word is.
    """

    def __init__(self, read: Reader) -> None:
        self._read = read
        self.numbers: dict[Variants, int] = {}
        self.texts: list[str] = []

    def number(self, text: str, most_units: int) -> list[int]:
        """Return the numbers of the words of `text`.

        Raises:
            InputError: If there are no words, one cannot be said, or they need more than `most_units`.
        """
        words = list(self._read(text))
        if not words:
            raise InputError("its transcript has no words")
        for written, variants in words:
            if not variants:
                raise InputError(f'"{written}" cannot be pronounced; write it out in letters, or add it to a lexicon')
        if (needed := sum(min(len(units) for units, _ in variants) for _, variants in words)) > most_units:
            raise InputError(f"its text has {needed} phones or letters, and there is time for {most_units}")
        if len(self.texts) < MOST_TEXTS:
            self.texts.append(" ".join(written for written, _ in words))
        return [self.numbers.setdefault(variants, len(self.numbers)) for _, variants in words]


def read_phones(
    pronouncer: Pronouncer, known: Collection[str] | None = None, spell: Callable[[str], Units] | None = None
) -> Reader:
    """Read words as phones, without ARPAbet's stress digits.

    Args:
        known: The only phones that may be used.
        spell: Reads the words that the pronouncer cannot.
    """

    @cache
    def unstressed(variants: Variants) -> Variants:
        return tuple((units, weight) for units, (_, weight) in as_units(variants, known).items())

    def read(text: str) -> Iterator[tuple[str, Variants]]:
        for word in pronouncer.pronounce(text):
            if not word.is_note:
                yield word.text, unstressed(word.variants or (((spell(word.text), 0.0),) if spell else ()))

    return read


def read_letters(spell: Callable[[str], Units] | None = None) -> Reader:
    """Read words as their letters. Digits have no reading, since the language is not known."""

    @cache
    def spelt(word: str) -> Variants:
        units = () if any(map(str.isdigit, word)) else (spell or _letters)(word)
        return ((units, 0.0),) if units else ()

    def is_word(text: str) -> bool:
        return any(map(str.isalnum, text))

    return lambda text: ((t.text, spelt(t.text)) for t in tokenize(text) if not t.is_note and is_word(t.text))


def _letters(word: str) -> Units:
    """Marks, such as Indic vowel signs, count as letters, but an accent or tone mark is part of its letter."""
    signs = (letter for sign in fold(word) for letter in take_apart(sign) if unicodedata.category(letter)[0] in "LM")
    return tuple(_ACCENTED.findall("".join(signs)))
