"""Split text of any language into words and notes, each as written and with its span."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

LONGEST_WORD = 200
# What Kaldi, Sphinx and Montreal Forced Aligner list for silence, noise and disambiguation. It is no word.
MARKER = re.compile(r"<.*>|\[.*\]|\{.*\}|\+\+.*\+\+|!sil|#\d+", re.IGNORECASE)
SIGNS = "&%‰@+=×÷±−≤≥≈≠√∞°§¶©$£€¥₩₹₽₿₺₪₫₱₴₦฿¢#№"  # The symbols that are read out.
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")  # Where "OpenAI" and "XMLHttp" part.

_TIME = r"\d\d?:\d\d(?::\d\d)?"
_BRACKETED_NOTES = [
    r"(?!(?<=[a-z])\[[a-z]{1,2}\]|\[[A-Za-z]{1,2}\][a-z])\[[^\[\]]{1,200}\]",  # Not in "say[s]" or "[T]he".
    r"\{[^{}]{1,200}\}",
    r"<(?![\s\d=])[^<>\n]{1,200}(?<!\s)>",  # Not in "a < b and c > d".
    r"\(\([^()]{1,200}\)\)",
]
_BREAK = re.compile(
    r"""(?: [;!?…—―，。、；：！？،؛؟।] | (?<!\d), | ,(?!\d) | ,(?=(?:19|20)\d\d\b)
          | ["'”’»)_]+(?=--|[—―])
          | -{2,} | \.{2,} | (?<=[^\W\d])–(?=[^\W\d]) | (?<=[a-z]{2})\.(?=[A-Z][a-z]) )+ [”’»)」』）》]*""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"://|www\.")
_PLAIN_MARKS = str.maketrans("’‘ʼ´‐‑", "''''--", "\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff")
_LONG_RUN = re.compile(r"(\W{30})")
_MOST_KEPT_MARKS = 3


class Token(NamedTuple):
    """A word with the punctuation that clings to it, or a note such as `[laughs]`.

    Attributes:
        text: The input at `span`.
        gap: For a number, what stands between it and the token before, such as the " - " of "5 - 10".
    """

    text: str
    span: tuple[int, int]
    is_note: bool = False
    gap: str | None = None


@cache
def _chunk_pattern(sounds: str) -> re.Pattern[str]:
    """Return the pattern of a note, which it captures, or else of a run of characters between spaces."""
    # In round brackets and between stars, only a sound with a word or a time beside it is a note.
    event = rf"(?i:(?:\w{{1,20}} )?(?:{sounds})(?: \w{{1,20}}ly|,? {_TIME})?\.?|\d\d:{_TIME})"
    # A note's length is bounded, since a bracket that is never closed must not swallow the text after it.
    notes = "|".join([*_BRACKETED_NOTES, rf"[(（]{event}[)）]", rf"\*{event}\*"])
    note = rf"(?=[\[{{<(（*])(?:{notes})"
    return re.compile(rf"({note})|(?>(?:[^\s\u200b\[{{<(（*]+|(?!{note})[\[{{<(（*])+)")


def split_tokens(text: str, sounds: str, is_listed: Callable[[str], object] | None) -> list[Token]:
    """Return the words and notes of a text. `sounds` is a pattern for the words that name a sound in its language."""
    tokens: list[Token] = []
    for match in _chunk_pattern(sounds).finditer(text):
        chunk = match[0]
        if chunk.isalpha() or chunk[:-1].isalpha() or (is_listed and is_listed(chunk)):
            tokens.append(Token(chunk, match.span()))
        elif match[1]:
            tokens.append(Token(chunk, match.span(), is_note=True))
        elif chunk in ("<", ">") and tokens and text[tokens[-1].span[1] : match.start()] == " ":
            tokens.append(Token(chunk, match.span()))  # A comparison; at the start of a line it marks a quotation.
        else:
            for token in _split_chunk(chunk, match.start()):
                is_number = tokens and token.text.lstrip("($£€")[:1].isdecimal()
                tokens.append(token._replace(gap=text[tokens[-1].span[1] : token.span[0]]) if is_number else token)
    return tokens


def _split_chunk(chunk: str, offset: int) -> Iterator[Token]:
    if any(map(str.isalnum, chunk)):
        for start, end in pairwise([0, *_find_breaks(chunk), len(chunk)]):
            yield Token(chunk[start:end], (offset + start, offset + end))
    elif _is_spoken_symbol(chunk):
        yield Token(chunk, (offset, offset + len(chunk)))
    elif any(unicodedata.category(character) == "So" for character in chunk):
        yield Token(chunk, (offset, offset + len(chunk)), is_note=True)


def _is_spoken_symbol(chunk: str) -> bool:
    """A lone "&" is read out. A rule of "=====" is not, nor the "#" of a heading, nor the "+..." of CHAT."""
    is_single = sum(character in SIGNS for character in chunk) == 1
    return chunk in ("§§", "+/-") or (is_single and "#" not in chunk and not chunk.startswith(("+.", "+/", "+,")))


def _find_breaks(chunk: str) -> Iterator[int]:
    """Yield the places where punctuation joins two words that have no space between them."""
    if chunk[:-1].isalnum() or _ADDRESS.search(chunk):
        return
    start, stop = _find_core(chunk)
    has_word = False
    for match in _BREAK.finditer(chunk, start, stop):
        has_word, start = has_word or any(map(str.isalnum, chunk[start : match.start()])), match.end()
        if has_word and not _is_accent(chunk[start]):
            has_word = False
            yield start


def _find_core(word: str, signs: str = "") -> tuple[int, int]:
    """Return the span from the first letter, digit or one of `signs` to the last, with its accents."""
    start, stop = 0, len(word)
    while start < stop and not (word[start].isalnum() or word[start] in signs):
        start += 1
    while start < stop and not (word[stop - 1].isalnum() or word[stop - 1] in signs or _is_accent(word[stop - 1])):
        stop -= 1
    return start, stop


def _is_accent(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"


def bare(word: str) -> str:
    """Return `word` without the punctuation and markup at its edges."""
    if (core := word.rstrip(",.")).isalnum():
        return core
    start, stop = _find_core(word)
    return word[start:stop]


def is_cut_off(word: str) -> bool:
    """Tell whether a token is the start of a word that was broken off, such as "th-"."""
    rest = word[_find_core(word)[1] :]
    return rest.startswith("-") and not rest.startswith("--")


def normalize(word: str) -> str:
    """Return one spelling for what looks alike: composed accents, straight apostrophes, nothing invisible."""
    if word.isascii():
        return word
    # Composing takes time with the square of a run of accents, so an absurd run is cut up.
    pieces = _LONG_RUN.split(word) if len(word) > LONGEST_WORD else [word]
    return "".join([unicodedata.normalize("NFC", piece.translate(_PLAIN_MARKS)) for piece in pieces])


def fold(word: str) -> str:
    """Return the spelling under which a dictionary files `word`."""
    return word.lower() if word.isascii() else normalize(word).lower().replace("i\u0307", "i")


def peel(word: str) -> list[str]:
    """Return `word` as written, then with ever less of its edge punctuation, since a mark may be a letter.

    What is said stays: "$5" and "-5" are not "5".

    >>> peel("katé:,")
    ['katé:,', 'katé:', 'katé']
    """
    if word.isalnum():
        return [word]
    if word[:-1].isalnum() and word[-1] in ",.":
        return [word, word[:-1]]
    start, stop = _find_core(word, SIGNS)
    if start and word[start - 1] in "-." and word[start : start + 1].isdecimal():
        start -= 1
    if stop - start in (0, len(word)):
        return [word]
    starts = range(max(start - _MOST_KEPT_MARKS, 0), start + 1)
    stops = range(stop, min(stop + _MOST_KEPT_MARKS, len(word)) + 1)
    peeled = sorted((word[first:last] for first in starts for last in stops), key=len, reverse=True)
    return peeled if peeled[0] == word else [word, *peeled]
