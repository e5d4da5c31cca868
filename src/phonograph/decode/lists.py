"""Hotwords and phrases, from Python or from a file with one on each line."""

import csv
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines

Phrases = StrPath | Iterable[str]
Hotwords = Phrases | Mapping[str, float]

MAX_BYTES = 1 << 24
MAX_LENGTH = 2_000

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_COLON_WEIGHT = re.compile(rf" +: *(?={_NUMBER}$)")
_THOUSANDS = re.compile(r"\d,\d{3}\b")
_HEADER = re.compile(r"(?:hot ?)?(?:word|phrase|term)s? (?:weight|boost|bonus|score)s?", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def as_hotwords(hotwords: Hotwords, default: float, encoding: str | None = None) -> dict[str, float]:
    """Return each hotword's weight. Those of weight 0 are left out.

    In a file, a weight may follow its hotword after a tab, a comma, a semicolon or " :". A space alone is not enough,
    since "Windows 11" is a hotword too.
    """
    if isinstance(hotwords, str | os.PathLike):
        entries = [entry for line in _read_lines(hotwords, encoding) for entry in _parse_hotwords(*line, default)]
    else:
        weights = hotwords if isinstance(hotwords, Mapping) else dict.fromkeys(hotwords, default)
        entries = [("The hotwords", _checked("The hotwords", text), weight) for text, weight in weights.items()]
    for place, text, weight in entries:
        if not 0 <= weight < math.inf:
            raise InputError(f'{place}: "{text}" has the weight {weight}; use 0 or more.')
    return {" ".join(text.split()): weight for _, text, weight in entries if weight and text.strip()}


def as_phrases(phrases: Phrases, encoding: str | None = None) -> list[str]:
    """Return the phrases that are not blank."""
    if isinstance(phrases, str | os.PathLike):
        lines = (line for _, line in _read_lines(phrases, encoding))
        return [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(line)) else line for line in lines]
    return [_checked("The phrases", text) for text in phrases if text.strip()]


def _read_lines(path: StrPath, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Yield the place and text of each line but blank ones and "# comments", without a spreadsheet's empty cells."""
    for number, line in enumerate(split_lines(read_text(path, encoding=encoding, limit=MAX_BYTES)), 1):
        place, line = f"{path}, line {number}", line.strip().rstrip(",;\t ")
        if line and not f"{line} ".startswith("# "):
            yield place, _checked(place, line)


def _parse_hotwords(place: str, line: str, default: float) -> list[tuple[str, str, float]]:
    """Return the hotwords of a line, which may also be a list such as "Ann, Bo, Cy"."""
    line = _COLON_WEIGHT.sub("\t", line)
    delimiter = next((mark for mark in "\t;" if mark in line), "\t" if _THOUSANDS.search(line) else ",")
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    if len(cells) > 1 and _HEADER.fullmatch(" ".join(cells)):
        return []
    weight = float(cells.pop().replace(",", ".")) if len(cells) > 1 and re.fullmatch(_NUMBER, cells[-1]) else default
    if delimiter == "\t" and len(list(filter(None, cells))) > 1:
        raise InputError(f'{place}: "{cells[-1]}" is not a weight. Only a number may follow a hotword after a tab.')
    return [(place, cell, weight) for cell in cells]


def _checked(place: str, text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{place}: an entry has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return text.strip()
