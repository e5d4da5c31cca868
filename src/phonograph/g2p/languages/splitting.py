"""Find the words of a script that puts no spaces between them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from phonograph.text import Token
from phonograph.text.scripts import HAN, KANA, UNSPACED, script_of, script_of_letter

_LONGEST_WORD = 16
_UNKNOWN_COST = 25.0  # In nats, for each character that is in no listed word. Listed words cost up to about 15.
_USERS_WORD_COST = 3.0
# Letters that cannot start a word, besides the combining marks, and those that cannot end one.
_FOLLOWERS = frozenset("ぁぃぅぇぉゃゅょゎっァィゥェォャュョヮッーんン々ะาำๅๆະາຳໆ")
_LEADERS = frozenset("เแโใไເແໂໃໄ\u17d2\u1039っ")
_OPENING = ("Ps", "Pi", "Sc")
# Runs that are this short on average, in characters, are words that someone has already parted with spaces.
_MEAN_WORD_LENGTH = {HAN: 2.5, KANA: 2.5}
_OTHER_MEAN_WORD_LENGTH = 5.5
_KATAKANA = re.compile("[ァ-ー]+")


class WordSplitter:
    """Parts a run of letters into its likeliest words, taking a word's probability from its rank by Zipf's law.

    Args:
        ranked: A language's words, the commonest first.
        preferred: Those of a user's lexicon.
    """

    def __init__(self, ranked: Sequence[str], preferred: Iterable[str] = ()) -> None:
        self._ranks = dict(zip(ranked, range(len(ranked)), strict=True))
        self._preferred = frozenset(preferred)
        self._beginnings = frozenset(word[:2] for word in (*ranked, *self._preferred))

    def _cost(self, word: str) -> float | None:
        if word in self._preferred:
            return _USERS_WORD_COST
        return None if (rank := self._ranks.get(word)) is None else math.log(10 * (rank + 3))

    def cut(self, run: str) -> list[int]:
        """Return the places where the words of `run` start, and its length."""
        places = [place for place in range(len(run) + 1) if place in (0, len(run)) or _may_part(run, place)]
        # For each place: the cost of the best way there, the place before, and whether a listed word lies between.
        best = {0: (0.0, 0, True)}
        for start, following in pairwise(places):
            cost = best[start][0]
            steps = [(following, cost + _UNKNOWN_COST, False)]
            longest = _LONGEST_WORD if run[start : start + 2] in self._beginnings else 1
            for stop in range(following, min(start + longest, len(run)) + 1):
                if (own := self._cost(run[start:stop])) is not None:
                    # A stem that ends in "っ" takes its ending with it.
                    joined = stop + (run[stop - 1] == "っ" and stop < len(run))
                    steps.append((joined, cost + own, True))
            for stop, total, is_listed in steps:
                if stop not in best or total < best[stop][0]:
                    best[stop] = (total, start, is_listed)
        cuts = [len(run)]
        while stop := cuts[-1]:
            _, start, is_listed = best[stop]
            # Unlisted letters in a row are one word, but for Chinese characters, each of which may be a word.
            while not is_listed and start and not best[start][2] and script_of_letter(run[start]) != HAN:
                start = best[start][1]
            cuts.append(start)
        return [cut for cut in reversed(cuts) if not _is_inside_loanword(run, cut, cuts)]


def _is_inside_loanword(run: str, cut: int, cuts: list[int]) -> bool:
    """A name in katakana is no row of short words that happen to spell it."""
    if not (0 < cut < len(run) and _KATAKANA.fullmatch(run, cut - 1, cut + 1)):
        return False
    return any(0 < abs(other - cut) < 3 for other in cuts)


def _may_part(run: str, place: int) -> bool:
    return run[place] not in _FOLLOWERS and run[place - 1] not in _LEADERS and run[place].isalpha()


def _kind_of(character: str) -> str:
    """Return "unspaced", "other" for any other letter or a digit, and "" for a mark, which clings to a neighbour."""
    if script_of_letter(character) in UNSPACED:
        return "unspaced"
    return "other" if character.isalnum() else ""


def is_already_split(tokens: Sequence[Token]) -> bool:
    """Tell whether a text has spaces between its words, as corpora often do."""
    words = [token.text for token in tokens if script_of(token.text) in UNSPACED]
    bare_ends = sum(unicodedata.category(word[-1])[0] in "LM" for word in words[:-1])
    if 2 * bare_ends < max(len(words), 1):
        return False
    usual = _MEAN_WORD_LENGTH.get(script_of(words[0]), _OTHER_MEAN_WORD_LENGTH)
    return sum(map(len, words)) <= usual * len(words)


def find_runs(text: str) -> list[tuple[int, int, bool]]:
    """Return the start and stop of each run of letters or digits, and whether it is of an unspaced script."""
    runs: list[tuple[int, int, bool]] = []
    for place, character in enumerate(text):
        kind, (start, stop, is_unspaced) = _kind_of(character), runs[-1] if runs else (0, -1, False)
        # Marks inside a run of other letters, as in "3.5", do not end it, nor does the dot between Tibetan syllables.
        is_mark = unicodedata.category(character)[0] == "M"
        goes_on = (kind == "other" and runs and not is_unspaced) or (
            stop == place and (is_mark or (is_unspaced and (kind == "unspaced" or character == "་")))
        )
        if goes_on:
            runs[-1] = (start, place + 1, is_unspaced)
        elif kind:
            runs.append((place, place + 1, kind == "unspaced"))
    return runs


def split_token(token: Token, cut: Callable[[str], list[int]]) -> list[Token]:
    """Return a token's words. Punctuation stays with the word before it, but for an opening mark."""
    text, offset = token.text, token.span[0]
    starts: list[int] = []
    for start, stop, is_unspaced in find_runs(text):
        starts += [start + place for place in cut(text[start:stop])[:-1]] if is_unspaced else [start]
    for number, start in enumerate(starts):
        while start and unicodedata.category(text[start - 1]) in _OPENING:
            starts[number] = start = start - 1
    if len(starts) < 2:
        return [token]
    spans = pairwise([0, *starts[1:], len(text)])
    return [Token(text[start:stop], (offset + start, offset + stop)) for start, stop in spans]
