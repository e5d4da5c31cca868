"""What a note may stand for: a sound that it names, or the words between its brackets."""

import re

from phonograph.annotation.alignment import SoundKind
from phonograph.annotation.transcript import Span
from phonograph.text import Language

# Beside the language's own words for sounds, these are the markers of FAVE, Kaldi and the Santa Barbara corpus.
_KINDS: dict[SoundKind, str] = {
    "laughter": r"laugh(?:s|ter|ing)?|(?:chuckl|giggl)(?:es?|ing)|(?<=\{)lg|@+",
    "breath": r"breath(?:s|es|ing)?|(?:in|ex)hal(?:es?|ing)|(?:sigh|gasp|sniff)(?:s|ing)?|(?<=\{)br",
    "speech": r"inaudible|unintelligible|indistinct|unclear|crosstalk|x{3,}|unk|spn",
    "noise": r"cough|sneeze|(?<=\{)(?:ns|cg|ls)|nsn|vocalized-noise",
}
_SILENCE = re.compile(r"\W*(?:(?:\w+ )?pauses?|silence|sil|sp|sl)[\W\d]*", re.IGNORECASE)
# A tag may stand inside both brackets, as in "<X words X>" and "[2 words 2]".
_BRACKETS = re.compile(r"(?:\(\(|[\[{<])(?:([A-Z@%]+(?= )|\d)(?=.+\1[\]>]$))?(.*?)(?(1)\1)(?:\)\)|[\]}>])", re.DOTALL)


def find_sound(note: str, language: Language) -> tuple[SoundKind | None, bool]:
    """Return the kind of sound that a note names, if any, and whether it says nothing else.

    >>> from phonograph.text.language import ENGLISH
    >>> find_sound("[Laughter]", ENGLISH), find_sound("[door slams]", ENGLISH)
    (('laughter', True), ('noise', False))
    """
    if _SILENCE.fullmatch(note):
        return None, True
    patterns: list[tuple[SoundKind, str]] = [*_KINDS.items(), ("noise", language.sounds)]
    for kind, pattern in patterns:
        if match := re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", note, re.IGNORECASE):
            return kind, not any(map(str.isalpha, note[: match.start()] + note[match.end() :]))
    return None, False


def find_inside(note: str) -> Span | None:
    """Return the characters between a note's brackets, if it has any.

    >>> find_inside("<X or so X>")
    (2, 9)
    """
    match = _BRACKETS.fullmatch(note)
    return match.span(2) if match else None
