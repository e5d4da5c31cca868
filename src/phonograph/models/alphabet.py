"""What the tokens of a model that spells stand for, and how any word is written with them."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Self

from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.g2p.guesser.letters import romanize
from phonograph.text import fold
from phonograph.text.scripts import LATIN, script_of_letter

_BLANKS = ("<blank>", "<blk>", "<pad>", "[pad]", "", "<ctc_blank>", "<eps>", "_")
_SEPARATORS = ("|", " ", "<space>")
_PAUSES = ("<sil>", "sil")
_SPECIAL = re.compile(r"<.+>|\[.+\]|⁇")
_ACCENTED = re.compile(".[\\u0300-\\u036f\\u1dc0-\\u1dff]*")
_SILENT_SIGNS = "ьъ"  # Letters of Cyrillic that have no sound to romanise.
_WORD_STARTS = ("▁", "Ġ")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ı": "i", "ß": "ss"}


def take_apart(character: str) -> str:
    """Write a character of a script that has thousands in a few letters: Hangul's own, or for Han its pinyin."""
    name = unicodedata.name(character, "")
    if name.startswith("CJK UNIFIED"):
        return romanize(character)
    return unicodedata.normalize("NFD", character) if name.startswith("HANGUL") else character


def split_letters(word: str) -> tuple[str, ...]:
    """Return a word's letters. An Indic vowel sign counts as one, but an accent or tone mark is part of its letter."""
    signs = (letter for sign in fold(word) for letter in take_apart(sign) if unicodedata.category(letter)[0] in "LM")
    return tuple(_ACCENTED.findall("".join(signs)))


class Boundary(Enum):
    """How a model shows where words meet."""

    SEPARATOR = auto()  # a token of its own, after each word
    PREFIX = auto()  # a mark on each word's first piece
    NOTHING = auto()


def ctc_topology(tokens: Sequence[str], blank: int | None = None) -> Topology:
    """Return the topology of a CTC token list. By default the blank is known by its name, or else is the first."""
    names = [token.lower() for token in tokens]
    if blank is None:
        blank = next((names.index(name) for name in _BLANKS if name in names), 0)
    if len(tokens) < 2 or not 0 <= blank <= len(tokens):
        raise InputError(f"A CTC model has a blank and other tokens; got {len(tokens)} tokens and the blank {blank}.")
    pause = next((tokens[names.index(name)] for name in (*_SEPARATORS, *_PAUSES) if name in names), None)
    topology = Topology.ctc(tokens, blank=blank, pause=pause)
    # Among word pieces, a "|" is only a rare character.
    return Topology.ctc(tokens, blank=blank) if Alphabet.of(topology).boundary is Boundary.PREFIX else topology


class Alphabet:
    """The text of each unit of a model, with a space wherever words meet.

    Attributes:
        texts: By unit id, so that the first, for epsilon, is empty. So are those of tokens such as `<unk>`.
    """

    def __init__(self, names: Sequence[str], pause: str | None) -> None:
        self.names = ["", *names]
        texts = ["" if _SPECIAL.fullmatch(name) or name == pause else name for name in self.names]
        if any(text.startswith(_WORD_STARTS) for text in texts) and not self._is_letter("Ġ"):
            self.boundary = Boundary.PREFIX
            self.texts = [f" {text[1:]}" if text.startswith(_WORD_STARTS) else text for text in texts]
        elif any(len(text) > 2 and text.startswith("##") for text in texts):
            self.boundary = Boundary.PREFIX
            self.texts = [text[2:] if text.startswith("##") else text and f" {text}" for text in texts]
        else:
            self.texts = texts
            separates = pause is not None and pause.lower() in _SEPARATORS and self.spaced
            self.boundary = Boundary.SEPARATOR if separates else Boundary.NOTHING
            if separates:
                self.texts[self.names.index(str(pause))] = " "

    @classmethod
    def of(cls, topology: Topology) -> Self:
        return cls([unit.name for unit in topology.units], topology.pause)

    def _is_letter(self, mark: str) -> bool:
        """Maltese has "Ġ" as a letter, where byte-level word pieces have it as a mark."""
        return [name for name in self.names if name.startswith((mark, *_WORD_STARTS))] == [mark]

    @cached_property
    def spaced(self) -> bool:
        """Whether the script puts spaces between words."""
        names = [unicodedata.name(text[-1], "") for text in self.texts if text]
        return 2 * sum(name.startswith(_UNSPACED_SCRIPTS) for name in names) <= len(names)

    @cached_property
    def _reads_pinyin(self) -> bool:
        """Models that `phonograph train` made do. They are known by marking no words, and having no Han characters."""
        names = (unicodedata.name(character, "") for character in self.characters)
        return self.boundary is Boundary.NOTHING and not any(name.startswith("CJK") for name in names)

    @cached_property
    def pieces(self) -> dict[str, list[int]]:
        """The units of each text, whatever its letter case."""
        pieces: dict[str, list[int]] = {}
        for unit, text in enumerate(self.texts):
            if text:
                pieces.setdefault(fold(text), []).append(unit)
        return pieces

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset("".join(self.pieces)) - {" "}

    def in_case(self, word: str) -> str:
        """Return `word` in capitals if the model writes nothing else, and otherwise in lower case."""
        return word.upper() if self.writes_capitals else word.lower()

    @cached_property
    def writes_capitals(self) -> bool:
        return "".join(self.texts).isupper()

    def fold(self, word: str, *, romanizes: bool = True) -> tuple[str, str]:
        """Return `word` in the model's characters, and the letters and digits that had to be left out.

        Accents that the model lacks are dropped, and so is punctuation, but a dash or slash parts the word in two.
        With `romanizes`, a model of Latin letters takes other scripts romanised, as those of many languages expect.
        """
        word = fold(word)
        if self.characters.issuperset(word):
            return word, ""
        forms = [self._fold_character(character, romanizes and self._is_latin) for character in word]
        lost = "".join(
            old for old, new in zip(word, forms, strict=True) if not new and old.isalnum() and old not in _SILENT_SIGNS
        )
        return " ".join("".join(forms).split()), lost

    def _fold_character(self, character: str, romanizes: bool) -> str:
        if character in self.characters:
            return character
        if character.isspace() or character == "/" or unicodedata.category(character) in ("Pd", "Pc"):
            return " "
        parts = _PLAIN_LETTERS.get(character) or (take_apart(character) if self._reads_pinyin else character)
        parts = unicodedata.normalize("NFKD", parts).lower()
        kept = "".join(part for part in parts if part in self.characters)
        if kept or not romanizes or unicodedata.category(character)[0] not in "LM":
            return kept
        return "".join(part for part in romanize(character) if part in self.characters)

    @cached_property
    def _is_latin(self) -> bool:
        return all(script_of_letter(character) in (LATIN, "") for character in self.characters)

    def delimit(self, spelling: str) -> str:
        """Return folded words as the text that the model's units make of them in running speech."""
        if self.boundary is Boundary.NOTHING:
            return spelling.replace(" ", "")
        return f"{spelling} " if self.boundary is Boundary.SEPARATOR else f" {spelling}"

    def spell(self, word: str) -> tuple[str, ...]:
        """Return the names of the fewest units that write `word`; what has no unit is left out."""
        folded = self.fold(word)[0]
        text = self.delimit(folded).rstrip()
        longest = max(map(len, self.pieces), default=1)
        best: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]  # characters skipped, length, units
        for end in range(1, len(text) + 1):
            options = [(best[-1][0] + 1, *best[-1][1:])]
            for start in range(max(end - longest, 0), end):
                skipped, length, units = best[start]
                options += [(skipped, length + 1, (*units, unit)) for unit in self.pieces.get(text[start:end], ())]
            best.append(min(options, key=lambda option: (*option[:2], self._has_capitals(option[2]))))
        return tuple(self.names[unit] for unit in best[-1][2])

    def _has_capitals(self, units: tuple[int, ...]) -> bool:
        return not all(self.texts[unit] == self.texts[unit].lower() for unit in units[-1:])
