"""Hotwords and phrases, from Python or from a file with one on each line."""

import math
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines
from phonograph.files.table_quoting import unquote
from phonograph.files.tables import NUMBER, find_header, parse_number, plain_name, split_cells

Phrases = StrPath | Iterable[str]
Hotwords = Phrases | Mapping[str, float]
Line = tuple[str, str]  # Its place, and its text.

MAX_BYTES = 1 << 21
MAX_LENGTH = 2_000

_COLON_WEIGHT = re.compile(rf"(?<!\d): *(?={NUMBER.pattern}$)")  # Not that of "John 3:16".
_THOUSANDS = re.compile(r"\d,\d{3}\b")
_HEADERS = re.compile(r"(?i)(?:hot_?|key_?)?(?:word|phrase|term)s?"), re.compile("(?i)(?:weight|boost|bonus|score)s?")
_BULLET = re.compile(r"^[-*•]\s+")
_JSON = re.compile(r'\s*[\[{]\s*["{]')


class _Hotword(NamedTuple):
    place: str
    text: str
    weight: float


def as_hotwords(hotwords: Hotwords, default: float, encoding: str | None = None) -> dict[str, float]:
    """Return each hotword's weight. Those of weight 0 are left out.

    In a file, a weight may follow its hotword after a tab, a comma, a semicolon or a colon. A space alone is not
    enough, since "Windows 11" is a hotword too.
    """
    if isinstance(hotwords, str | os.PathLike):
        entries = _parse_hotwords(_read_lines(hotwords, encoding), default)
    else:
        pairs = hotwords.items() if isinstance(hotwords, Mapping) else ((text, default) for text in hotwords)
        entries = [_Hotword("The hotwords", _checked("The hotwords", text), weight) for text, weight in pairs]
    for place, text, weight in entries:
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(f'{place}: "{text}" has the weight {weight!r}; use a number from 0 up.')
    return {text: weight for _, text, weight in entries if weight and text}


def as_phrases(phrases: Phrases, encoding: str | None = None) -> list[str]:
    """Return the phrases that are not blank."""
    if isinstance(phrases, str | os.PathLike):
        return [unquote(line) for _, line in _read_lines(phrases, encoding)]
    return [phrase for text in phrases if (phrase := _checked("The phrases", text))]


def _read_lines(path: StrPath, encoding: str | None) -> list[Line]:
    """Return each line but blank ones and "# comments", without bullets and empty cells."""
    if isinstance(path, str) and not os.path.exists(path):  # noqa: PTH110 (a `Path` raises if it is too long)
        raise InputError(f"There is no file {path!r}. If these are the words themselves, give a list: [{path!r}].")
    text = read_text(path, encoding=encoding, limit=MAX_BYTES)
    if _JSON.match(text):
        raise InputError.at(path, "this is JSON. Give plain text, with one entry on each line.")
    lines = enumerate((_BULLET.sub("", line.strip().rstrip(",;\t ")) for line in split_lines(text)), 1)
    placed = ((f"{path}, line {number}", line) for number, line in lines if line and line.split()[:1] != ["#"])
    return [(place, _checked(place, line)) for place, line in placed]


def _parse_hotwords(lines: list[Line], default: float) -> list[_Hotword]:
    """Read a table by its header, if one of the first lines is that, and otherwise each line for itself."""
    if header := find_header([line for _, line in lines], lambda names: all(_columns(names))):
        names = [*map(plain_name, header.columns)]
        word, weight = _columns(names)
        rows = (
            (place, dict(zip(names, _cells(line, header.separator), strict=False)))
            for place, line in lines[header.line :]
        )
        return [_weighed(place, cells.get(word, ""), cells.get(weight, ""), default) for place, cells in rows]
    hotwords = [hotword for place, line in lines for hotword in _parse_line(place, line, default)]
    _warn_of_spaced_weights(hotwords)
    return hotwords


def _columns(names: list[str]) -> list[str]:
    """Return the names of the columns for the word and for its weight, or "" for one that is absent."""
    return [next(filter(pattern.fullmatch, names), "") for pattern in _HEADERS]


def _parse_line(place: str, line: str, default: float) -> list[_Hotword]:
    """Return the hotwords of a line, which may also be a list such as "Ann, Bo, Cy"."""
    line = _COLON_WEIGHT.sub("\t", line)
    delimiter = _delimiter(line)
    *texts, last = cells = list(filter(None, _cells(line, delimiter))) or [""]
    if any(map(NUMBER.fullmatch, texts[1:])) or (delimiter == "\t" and len(cells) > 2):
        raise InputError(f'{place}: only a weight may follow a hotword, unless a header names a "word" and a "weight".')
    if texts and (delimiter == "\t" or NUMBER.fullmatch(last)):
        return [_weighed(place, text, last, default) for text in texts]
    return [_weighed(place, text, "", default) for text in cells]


def _delimiter(line: str) -> str:
    return next((mark for mark in "\t;" if mark in line), "\t" if _THOUSANDS.search(line) else ",")


def _cells(line: str, delimiter: str) -> list[str]:
    return [" ".join(cell.split()) for cell in split_cells(line, delimiter)]


def _weighed(place: str, text: str, weight: str, default: float) -> _Hotword:
    try:
        return _Hotword(place, text, parse_number(weight) if weight else default)
    except ValueError:
        raise InputError(f'{place}: "{weight}" is not a weight. Only a number may follow a hotword.') from None


def _warn_of_spaced_weights(hotwords: list[_Hotword]) -> None:
    if len(hotwords) > 1 and all(re.fullmatch(rf".+ {NUMBER.pattern}", hotword.text) for hotword in hotwords):
        warnings.warn(
            f'{hotwords[0].place}: every hotword ends in a number, as "{hotwords[0].text}" does, and must be spoken '
            "with it. If these are weights, put a tab or a comma before them.",
            stacklevel=2,
        )


def _checked(place: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{place}: {text!r} is not text.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"{place}: an entry has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    return text.strip()
