"""Write a word in the letters that a guesser knows."""

import re
import unicodedata
from collections.abc import Set

_HANGUL = re.compile("[가-힣]+")


def split_letters(word: str) -> str:
    """Take Korean syllables apart, so that a model learns some 60 letters and not thousands of blocks."""
    return word if word.isascii() else _HANGUL.sub(lambda match: unicodedata.normalize("NFD", match[0]), word)


def respell(word: str, alphabet: Set[str]) -> str:
    """Return a folded word in `alphabet`, or "" if a letter or a digit of it has no stand-in there.

    A foreign letter loses its accent or is romanised; foreign punctuation is left out.
    """
    letters = split_letters(word)
    if alphabet >= set(letters):
        return letters
    stand_ins = [_find_stand_in(letter, alphabet) for letter in letters]
    return "" if None in stand_ins else "".join(filter(None, stand_ins))


def romanize(word: str) -> str:
    from anyascii import anyascii

    return anyascii(word).lower()


def _find_stand_in(letter: str, alphabet: Set[str]) -> str | None:
    if letter in alphabet:
        return letter
    if not letter.isalnum():
        return ""
    for spelling in (unicodedata.normalize("NFKD", letter), romanize(letter)):
        kept = [part for part in spelling if part in alphabet or part.isalnum()]
        if alphabet >= set(kept):
            return "".join(kept)
    return None
