"""English speech as transcribers write it down: cut-offs, stutters, and marks inside words."""

import re

from phonograph.g2p.english.word_rules import CUT_OFF
from phonograph.text import bare, fold, is_cut_off
from phonograph.text.readings import Readings, spell

_CONSONANTS = re.compile(r"(?:y|[b-df-hj-np-tv-xz]{1,3})")
_STUTTER = re.compile(rf"((?:{_CONSONANTS.pattern}-)+)([a-z']+)")
# Conversation analysts write "ye:s", "°quiet°" and "=and"; CHAT has "&-um" and "(be)cause"; editors have "[T]he".
_MARKED_WORD = re.compile(r"[^\w&@#+]*+(?:&-)?(?:[a-z']++[:↑↓()\[\]`]*+)++[^\w&@#+]*+")
_MARK = re.compile(r"&-|[=°]|[:↑↓()\[\]`](?=[a-z])")
_NO_LETTERS = re.compile(r"[^a-z']")


def read_fragment(text: str) -> Readings:
    """Read a cut-off "th-" as the start of a word, and not as its letters' names."""
    start = fold(bare(text))
    is_broken = is_cut_off(text) or (text.islower() and text.endswith(("--", "—", "–")))
    return [_as_start(start), spell(start)] if is_broken and _CONSONANTS.fullmatch(start) else []


def read_stutter(text: str, by_parts: Readings) -> Readings:
    """Read "b-b-but" with sounds. A single capital, as in "T-test", is more likely a letter."""
    match = _STUTTER.fullmatch(fold(bare(text)))
    starts = match[1].split("-")[:-1] if match else []
    if not (match and all(map(match[2].startswith, starts)) and match[2].strip(starts[0])):
        return []
    stutter = " ".join([*map(_as_start, starts), match[2]])
    return [*by_parts, stutter] if len(match[1]) == 2 and bare(text)[0].isupper() else [stutter, *by_parts]


def _as_start(consonants: str) -> str:
    return f"{consonants}ip {CUT_OFF}"


def unmark(text: str) -> str:
    """Return the word of "we:ll" or of "don`t"; "" for a token without such marks."""
    folded = fold(text)
    if not (_MARK.search(folded) and _MARKED_WORD.fullmatch(folded)):
        return ""
    return _NO_LETTERS.sub("", folded.strip("`").replace("`", "'"))
