"""Which script a word is written in, by the names that Unicode gives its letters."""

import unicodedata
from functools import lru_cache
from itertools import groupby

LATIN, HAN, KANA = "LATIN", "CJK", "KANA"
# The scripts that put no spaces between words.
UNSPACED = frozenset({HAN, KANA, "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"})

_SAME_SCRIPT = {"HIRAGANA": KANA, "KATAKANA": KANA, "KATAKANA-HIRAGANA": KANA, "IDEOGRAPHIC": HAN}


@lru_cache(2**14)
def script_of_letter(character: str) -> str:
    """Return the first word of a letter's name, such as "CYRILLIC"; "" for a mark, a digit or punctuation."""
    if not character.isalpha() and character != "〇":
        return ""
    script = unicodedata.name(unicodedata.normalize("NFKC", character)[0], LATIN).split()[0]
    return "" if script in ("MODIFIER", "COMBINING") else _SAME_SCRIPT.get(script, script)


def script_of(word: str) -> str:
    """Return the script of a word's first letter; "" if it has none."""
    return next(filter(None, map(script_of_letter, word)), "")


def split_scripts(word: str) -> list[str]:
    """Return a word in runs of one script each. A mark stays with the letter before it.

    >>> split_scripts("iPhone을")
    ['iPhone', '을']
    """
    if word.isascii():
        return [word]
    script = script_of(word)

    def current(character: str) -> str:
        nonlocal script
        script = script_of_letter(character) or script
        return script

    return ["".join(run) for _, run in groupby(word, current)]
