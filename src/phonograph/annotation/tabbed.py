"""Timed rows with tabs between their cells, as ELAN exports them, FAVE reads them and Audacity saves its labels."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from pathlib import Path

from phonograph.annotation.transcript import Entry, Tier
from phonograph.errors import InputError
from phonograph.files import split_lines

_TIME = re.compile(r"(?:\d{1,4}:){0,2}\d{1,9}(?:[.,]\d{1,20})?")
_FIRST_ROW = re.compile(rf"(?:^|[\t\r\n])(?=[\d:\t]{{0,40}}[.,:]){_TIME.pattern}\t{_TIME.pattern}\t")
_HEAD_CHARACTERS = 2000
_MOST_COLUMNS = 100
_NAME_COLUMNS = {"tier", "speaker", "participant"}
_LONE_TIER = "transcript"


def is_table(text: str) -> bool:
    """Say whether a row near the top has two times side by side. Whole numbers alone have no known unit."""
    return bool(_FIRST_ROW.search(text[:_HEAD_CHARACTERS]))


def parse_tiers(text: str, path: Path) -> tuple[Tier, ...]:
    """Return a tier for each name that starts a row, or else for each column of text."""
    lines = enumerate(split_lines(text), 1)
    rows = {number: line.split("\t", _MOST_COLUMNS) for number, line in lines if line.strip()}
    first = next(number for number, row in rows.items() if sum(map(_is_time, row)) > 1)
    header = next((row for number in range(first - 1, 0, -1) if len(row := rows.get(number, [])) > 2), [])
    rows = {number: row for number, row in rows.items() if number >= first}
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    times = _time_columns(columns)
    if len(times) < 2:
        raise InputError(f"{path}, line {first}: a table needs columns of start and end times, in seconds or h:mm:ss.")
    tiers: dict[str, list[Entry]] = {}
    for names, labels in _name_and_text_columns(columns, header, times):
        for number, name, start, end, label in zip(rows, names, *(columns[n] for n in times[:2]), labels, strict=True):
            if not (_is_time(start) and _is_time(end) and _seconds(start) <= _seconds(end)):
                raise InputError(f'{path}, line {number}: "{start[:40]}" and "{end[:40]}" are no start and end.')
            if label.strip():
                tiers.setdefault(name.strip() or _LONE_TIER, []).append((_seconds(start), _seconds(end), label.strip()))
    return tuple(Tier(name, tuple(sorted(entries))) for name, entries in tiers.items())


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


def _seconds(cell: str) -> float:
    return round(reduce(lambda total, part: 60 * total + float(part), cell.replace(",", ".").split(":"), 0.0), 6)
