"""Hotwords and phrases, from Python or from a file with one on each line."""

import csv
import math
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines

Phrases = StrPath | Iterable[str]
Hotwords = Phrases | Mapping[str, float]

MAX_BYTES = 1 << 22
MAX_LENGTH = 2_000

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_COLON_WEIGHT = re.compile(rf"(?<!\d): *(?={_NUMBER}$)")  # Not that of "John 3:16".
_THOUSANDS = re.compile(r"\d,\d{3}\b")
_HEADER = re.compile(r"(?:hot ?|key ?)?(?:word|phrase|term)s? (?:weight|boost|bonus|score)s?", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_BULLET = re.compile(r"^[-*•]\s+")
_JSON = re.compile(r'\s*[\[{]\s*["{]')


def as_hotwords(hotwords: Hotwords, default: float, encoding: str | None = None) -> dict[str, float]:
    """Return each hotword's weight. Those of weight 0 are left out.

    In a file, a weight may follow its hotword after a tab, a comma, a semicolon or a colon. A space alone is not
    enough, since "Windows 11" is a hotword too.
    """
    if isinstance(hotwords, str | os.PathLike):
        entries = [entry for line in _read_lines(hotwords, encoding) for entry in _parse_hotwords(*line, default)]
        _warn_of_spaced_weights([(place, text) for place, text, _ in entries])
    else:
        pairs = hotwords.items() if isinstance(hotwords, Mapping) else ((text, default) for text in hotwords)
        entries = [("The hotwords", _checked("The hotwords", text), weight) for text, weight in pairs]
    for place, text, weight in entries:
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(f'{place}: "{text}" has the weight {weight!r}; use a number from 0 up.')
    return {text: weight for _, text, weight in entries if weight and text}


def as_phrases(phrases: Phrases, encoding: str | None = None) -> list[str]:
    """Return the phrases that are not blank."""
    if isinstance(phrases, str | os.PathLike):
        return [_checked(place, _unquoted(line)) for place, line in _read_lines(phrases, encoding)]
    return [phrase for text in phrases if (phrase := _checked("The phrases", text))]


def _read_lines(path: StrPath, encoding: str | None) -> list[tuple[str, str]]:
    """Return the place and text of each line but blank ones and "# comments", without bullets and empty cells."""
    if isinstance(path, str) and not os.path.exists(path):  # noqa: PTH110 (a `Path` raises if it is too long)
        raise InputError(f"There is no file {path!r}. If these are the words themselves, give a list: [{path!r}].")
    text = read_text(path, encoding=encoding, limit=MAX_BYTES)
    if _JSON.match(text):
        raise InputError(f"{path}: this is JSON. Give plain text, with one entry on each line.")
    lines = enumerate((_BULLET.sub("", line.strip().strip(",;\t ")) for line in split_lines(text)), 1)
    return [(f"{path}, line {number}", line) for number, line in lines if line and line.split()[0] != "#"]


def _parse_hotwords(place: str, line: str, default: float) -> list[tuple[str, str, float]]:
    """Return the hotwords of a line, which may also be a list such as "Ann, Bo, Cy"."""
    _check_length(place, line)
    line = _COLON_WEIGHT.sub("\t", line)
    delimiter = next((mark for mark in "\t;" if mark in line), "\t" if _THOUSANDS.search(line) else ",")
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    if len(cells) > 1 and _HEADER.fullmatch(" ".join(cells)):
        return []
    weight = float(cells.pop().replace(",", ".")) if len(cells) > 1 and re.fullmatch(_NUMBER, cells[-1]) else default
    if delimiter == "\t" and len(list(filter(None, cells))) > 1:
        raise InputError(f'{place}: "{cells[-1]}" is not a weight. Only a number may follow a hotword after a tab.')
    return [(place, _checked(place, cell), weight) for cell in cells]


def _warn_of_spaced_weights(entries: list[tuple[str, str]]) -> None:
    if len(entries) > 1 and all(re.fullmatch(rf".+ {_NUMBER}", text) for _, text in entries):
        place, text = entries[0]
        warnings.warn(
            f'{place}: every hotword ends in a number, as "{text}" does, and must be spoken with it. '
            "If these are weights, put a tab or a comma before them.",
            stacklevel=2,
        )


def _unquoted(line: str) -> str:
    return match[1].replace('""', '"') if (match := _QUOTED.fullmatch(line)) else line


def _checked(place: str, text: object) -> str:
    """Return an entry with single spaces."""
    if not isinstance(text, str):
        raise InputError(f"{place}: {text!r} is not text.")
    _check_length(place, text)
    return " ".join(text.split())


def _check_length(place: str, text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{place}: an entry has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
