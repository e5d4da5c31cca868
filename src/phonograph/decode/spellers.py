"""Words as strings of a model's units: its own letters, or the phones that a lexicon gives."""

import re
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from phonograph.emissions import Topology
from phonograph.files import StrPath
from phonograph.g2p import Pronouncer, load_lexicon
from phonograph.g2p.lexicon import Entries
from phonograph.g2p.phoneset import ARPABET, guess_phone_set
from phonograph.models.alphabet import Alphabet, Boundary
from phonograph.models.units import Units, UnitSource, UnitVariant
from phonograph.text import Language, fold, spoken_forms, tokenize
from phonograph.text.tokens import CAMEL_CASE, SIGNS

Lexicon = StrPath | Entries
Spellings = Mapping[str, float]  # Each with its log weight.

_MAX_READINGS = 4
_INITIALS = re.compile(r"\b[A-Z]{2,5}(?=s?\b)")


class Speller(Protocol):
    """Writes words in the texts of a model's units.

    Attributes:
        pieces: The ids of the units that have each text.
        listed: The words of the user's lexicon.
    """

    pieces: dict[str, list[int]]
    listed: list[str]

    def spell(self, words: Sequence[str]) -> list[Spellings]:
        """Return the ways to say each word; none for a word that the model cannot say."""


class LetterSpeller:
    """Spells a word as the lexicon does, or else as it is written. Numbers and signs are read out.

    A model writes "GitHub" and "AWS" as it hears them, which may be "git hub" and "a w s", so those count too.
    """

    def __init__(self, alphabet: Alphabet, lexicon: Lexicon | None, encoding: str | None, language: Language) -> None:
        self._alphabet, self._language, self.pieces = alphabet, language, alphabet.pieces
        texts = dict(zip(alphabet.names, alphabet.texts, strict=True))
        texts = {name.swapcase(): text for name, text in texts.items()} | texts
        entries = load_lexicon(lexicon or {}, phones=[*filter(None, texts)], encoding=encoding)
        self.listed = list(entries)
        self._lexicon: dict[str, dict[str, float]] = {}
        for word, variants in entries.items():
            for units, log_weight in variants:
                if spelling := fold("".join(texts.get(unit, "") for unit in units)).strip():
                    self._lexicon.setdefault(fold(word), {})[alphabet.delimit(spelling)] = log_weight

    def spell(self, words: Sequence[str]) -> list[Spellings]:
        return [self._lexicon.get(key := fold(word)) or self._as_written(word, key) for word in words]

    def _as_written(self, word: str, folded: str) -> Spellings:
        alphabet = self._alphabet
        is_spellable = alphabet.characters.issuperset(folded)
        if is_spellable and word[1:] == folded[1:]:
            return {alphabet.delimit(folded): 0.0}
        has_signs = set(word).intersection(SIGNS) - alphabet.characters  # "C++" does not sound like "C".
        readings = [] if has_signs else [word]
        if not (is_spellable or word.isalpha()):
            tokens = tokenize(word, language=self._language)
            if tokens and not self._language.is_plain(tokens[0].text):
                readings += spoken_forms(tokens, self._language)[0][:_MAX_READINGS]
        readings += [CAMEL_CASE.sub(" ", reading) for reading in readings]
        readings += [_INITIALS.sub(lambda initials: " ".join(initials[0]), reading) for reading in readings]
        # Romanised, the words of another script would turn any speech into text of a language that it is not in.
        forms = (alphabet.fold(reading, romanizes=False) for reading in dict.fromkeys(readings))
        return {alphabet.delimit(text): 0.0 for text, lost in forms if text and not lost}


class PhoneSpeller:
    """Pronounces a word as the lexicon does, or else as the model's pronouncer does.

    Args:
        alone: Whether no language model or phrases say which words there are, so that without a lexicon the
            pronouncer's whole dictionary has to.
    """

    def __init__(
        self, topology: Topology, lexicon: Lexicon | None, encoding: str | None, source: UnitSource, *, alone: bool
    ) -> None:
        self._codes = {name: "" if name == topology.pause else chr(unit) for name, unit in topology.ids.items()}
        self.pieces = {code: [ord(code)] for code in self._codes.values() if code}
        self._entries = entries = load_lexicon(lexicon or {}, phones=topology.ids, encoding=encoding)
        self._source = source
        self.listed = list(entries)
        if alone and source.g2p and not entries:
            self.listed = Pronouncer(source.g2p).words()
            warnings.warn(
                "This model hears phones, and with no language model, lexicon or phrases every word of its "
                "dictionary is as likely as any other. Expect many wrong words.",
                stacklevel=2,
            )

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_units"}

    @cached_property
    def _units(self) -> Units:
        language, phone_set = self._source.language, self._source.phone_set
        pronouncer = Pronouncer(self._source.g2p, self._entries, language=language, phones=self._codes)
        return Units(self._codes, language, phone_set=phone_set, pronouncer=pronouncer)

    def spell(self, words: Sequence[str]) -> list[Spellings]:
        return [self._encode(variants) for variants in self._units.pronounce_each(words)]

    def _encode(self, variants: Sequence[UnitVariant]) -> Spellings:
        spellings: dict[str, float] = {}
        for units, _, log_weight in variants:
            if spelling := "".join([self._codes[unit] for unit in units]):
                spellings.setdefault(spelling, log_weight - variants[0].log_weight)
        return spellings


def seems_to_spell(topology: Topology, *, has_lexicon: bool) -> bool:
    """Tell letters and word pieces from phones, for a bare list of tokens."""
    alphabet = Alphabet.of(topology)
    if alphabet.boundary is Boundary.PREFIX or not alphabet.spaced:
        return True
    if has_lexicon:
        return alphabet.boundary is Boundary.SEPARATOR and all(len(text) == 1 for text in alphabet.pieces)
    return guess_phone_set(topology.ids) is not ARPABET
