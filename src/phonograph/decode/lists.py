"""Hotwords and phrases, from Python or from a file with one on each line."""

import math
import os
import re
from collections.abc import Iterable, Mapping

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines

Phrases = StrPath | Iterable[str]
Hotwords = Phrases | Mapping[str, float]

MAX_BYTES = 1 << 24
MAX_LENGTH = 2_000

# A space alone does not part a weight from its word, since "Windows 11" is a hotword too.
_WEIGHTED = re.compile(r"(.*?\S)(?: *[\t;]| +:|, *(?!\d{3}$)) *([-+]?\d+(?:[.,]\d+)?)")
_HEADER = re.compile(r'(?i)"?(?:hot ?)?(?:word|phrase|term)s?"?\s*[\t,;]\s*"?(?:weight|boost|bonus|score)s?"?')
_QUOTED = re.compile(r'"(.*)"')


def as_hotwords(hotwords: Hotwords, default: float, encoding: str | None = None) -> dict[str, float]:
    """Return each hotword's weight. Those of weight 0 are left out.

    In a file, a weight may follow its hotword after a tab, a comma, a semicolon or " :".
    """
    if isinstance(hotwords, Mapping):
        entries = [("The hotwords", text, weight) for text, weight in hotwords.items()]
    elif isinstance(hotwords, str | os.PathLike):
        lines = [(place, line) for place, line in _read_lines(hotwords, encoding) if not _HEADER.fullmatch(line)]
        entries = [(place, *_split_weight(line, default)) for place, line in lines]
    else:
        entries = [("The hotwords", text, default) for text in hotwords]
    for place, text, weight in entries:
        if not 0 <= weight < math.inf:
            raise InputError(f'{place}: "{text}" has the weight {weight}; use 0 or more.')
    return {
        " ".join(_checked(place, text).split()): weight for place, text, weight in entries if weight and text.strip()
    }


def as_phrases(phrases: Phrases, encoding: str | None = None) -> list[str]:
    if isinstance(phrases, str | os.PathLike):
        return [_checked(place, _unquoted(line)) for place, line in _read_lines(phrases, encoding)]
    return [_checked("The phrases", text) for text in phrases if text.strip()]


def _read_lines(path: StrPath, encoding: str | None) -> list[tuple[str, str]]:
    """Return the place and text of each line but blank ones and "# comments", without a spreadsheet's empty cells."""
    lines = (line.strip().strip(",;\t ") for line in split_lines(read_text(path, encoding=encoding, limit=MAX_BYTES)))
    return [
        (place := f"{path}, line {number}", _checked(place, line))
        for number, line in enumerate(lines, 1)
        if line and not f"{line} ".startswith("# ")
    ]


def _split_weight(line: str, default: float) -> tuple[str, float]:
    match = _WEIGHTED.fullmatch(line)
    return (_unquoted(match[1]), float(match[2].replace(",", "."))) if match else (_unquoted(line), default)


def _unquoted(cell: str) -> str:
    return match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell


def _checked(place: str, text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{place}: an entry has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return text.strip()
