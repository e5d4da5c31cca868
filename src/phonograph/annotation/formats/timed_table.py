"""Timed rows with tabs between their cells, as ELAN exports them, FAVE reads them and Audacity saves its labels."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from phonograph.annotation.transcript import Entry, Tier
from phonograph.errors import InputError
from phonograph.files import split_lines
from phonograph.files.tables import parse_time

MAX_COLUMNS = 64

_TIME = re.compile(r"(?:(?:\d{1,4}:){1,2}\d\d?|\d{1,9})(?:[.,]\d{1,20})?")
_FIRST_ROW = re.compile(rf"(?:^|[\t\r\n])(?=[\d:\t]{{0,40}}[.,:]){_TIME.pattern}\t{_TIME.pattern}\t")
_HEAD_CHARACTERS = 2000
_NAME_COLUMNS = {"tier", "speaker", "participant"}
_LONE_TIER = "transcript"


def is_table(text: str) -> bool:
    """Say whether a row near the top has two times side by side. Whole numbers alone have no known unit."""
    return bool(_FIRST_ROW.search(text[:_HEAD_CHARACTERS]))


def parse_tiers(text: str, path: Path) -> tuple[Tier, ...]:
    """Return a tier for each name that starts a row, or else for each column of text."""
    header, rows = _split(text, path)
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    times = _time_columns(columns)
    if len(times) < 2:
        raise InputError(f"{path}, line {min(rows)}: a table needs a start and an end, in seconds or as h:mm:ss.")
    spans = [_span(*cells, path) for cells in zip(rows, columns[times[0]], columns[times[1]], strict=True)]
    tiers: dict[str, list[Entry]] = {}
    for names, labels in _name_and_text_columns(columns, header, times):
        for name, span, label in zip(names, spans, map(str.strip, labels), strict=True):
            if label:
                tiers.setdefault(name.strip() or _LONE_TIER, []).append((*span, label))
    return tuple(Tier(name, tuple(sorted(entries))) for name, entries in tiers.items())


def _split(text: str, path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """Return the header, if there is one, and the rows below it by the number of their line."""
    header: list[str] = []
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(split_lines(text), 1):
        cells = line.rstrip().split("\t", MAX_COLUMNS)
        if len(cells) > MAX_COLUMNS:
            raise InputError.at(path, f"it has more than {MAX_COLUMNS} columns, the limit.", number)
        if any(cells) and (rows or sum(map(_is_time, cells)) > 1):
            rows[number] = cells
        elif len(cells) > 2:
            header = cells
    return header, rows


def _span(line: int, start: str, end: str, path: Path) -> tuple[float, float]:
    if _is_time(start) and _is_time(end) and (first := parse_time(start)) <= (last := parse_time(end)):
        return first, last
    raise InputError.at(path, f'"{start[:40]}" and "{end[:40]}" are no start and end.', line)


def _time_columns(columns: Sequence[Sequence[str]]) -> list[int]:
    """ELAN may give each time in several forms, so those of one form are taken: start, end, and perhaps length."""
    numeric = [number for number, cells in enumerate(columns) if _is_time(cells[0])]
    for marks in (":", ".,"):
        chosen = [number for number in numeric if any(mark in cell for cell in columns[number] for mark in marks)]
        if len(chosen) > 1:
            return chosen
    return numeric if len(numeric) == 2 else []


def _name_and_text_columns(
    columns: Sequence[Sequence[str]], header: Sequence[str], times: Sequence[int]
) -> list[tuple[Sequence[str], Sequence[str]]]:
    titles = dict(enumerate(title.strip() for title in header))
    named = [number for number, title in titles.items() if title.lower() in _NAME_COLUMNS and number < len(columns)]
    later = [number for number in range(times[-1] + 1, len(columns)) if number not in named]
    texts = [number for number in later if not all(map(_is_time, columns[number]))]
    if named or times[0]:
        return [(columns[named[0] if named else 0], columns[number]) for number in texts[:1]]
    return [([titles.get(number, "")] * len(columns[number]), columns[number]) for number in texts]


def _is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell.strip()))
