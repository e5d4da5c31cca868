"""The times in a table's cells: which columns hold them, and in what unit."""

import re
from collections.abc import Sequence
from itertools import pairwise, permutations
from statistics import median
from typing import NamedTuple

from phonograph.annotation.formats.tables.column_names import SAMPLES
from phonograph.files.tables import parse_time

_CLOCK = r"(?:\d{1,4}:){1,2}\d\d?(?:[:;]\d{1,3}|[.,]\d{1,20})?"
_NUMBER = r"(?:\d{1,15}(?:[.,]\d{1,20})?|\.\d{1,20})(?:[eE][-+]\d\d?| ?m?s\b)?"
TIME = rf"(?:{_CLOCK}|{_NUMBER})"
SPOKEN_CHARACTERS_PER_SECOND = 13
FRAME_RATES = (25, 30, 50, 60, 100)

# The seconds of a unit, with the least and the most units in a second that a text's length may suggest for it.
_UNITS = {1.0: (0, 20), 1e-2: (50, 250), 1e-3: (350, 4500), SAMPLES: (5e3, 2e5), 1e-6: (3e5, 3e6), 1e-7: (3e6, 1e8)}
_CELL = re.compile(rf"\s*+[\[(]?({TIME})(?: ?(?:-+>|[-–]) ?{TIME})?[\])]?\s*+")
_FRAMES = re.compile(r"\d+:\d+:\d+([:;])(\d\d?)")
_SAMPLED_ROWS = 200
_MAX_TIME_COLUMNS = 16
_ROUNDING_SECONDS = 0.0021

Column = Sequence[str]


class TimeColumns(NamedTuple):
    """The places of a table's times."""

    start: int
    end: int | None = None
    duration: int | None = None


def is_time(cell: str) -> bool:
    """Say whether a cell holds a time in any unit."""
    return bool(_CELL.fullmatch(cell))


def time_of(cell: str) -> str:
    """Return a cell's time without brackets, the start of a range, or nothing."""
    return match[1] if (match := _CELL.fullmatch(cell)) else ""


def is_whole(time: str) -> bool:
    """Say whether a time is a bare whole number, whose unit is not known."""
    return time.isdecimal()


def has_unit(time: str) -> bool:
    """Say whether a time shows its own unit."""
    return ":" in time or time.endswith("s")


def frame_rate(times: Column) -> int:
    """Return the lowest usual rate that has all the frames of these time codes. A semicolon marks NTSC's."""
    codes = [code for code in map(_FRAMES.fullmatch, times) if code]
    last = max((29 if code[1] == ";" and int(code[2]) < 30 else int(code[2]) for code in codes), default=0)
    return next(rate for rate in FRAME_RATES if rate > last)


def guess_unit(lengths: Sequence[float], texts: Sequence[str]) -> float | None:
    """Return the seconds of the unit in which texts of these lengths are spoken at a human pace, if there is one."""
    paces = [length / (len(text) + 1) for length, text in zip(lengths, texts, strict=True) if length > 0]
    per_second = SPOKEN_CHARACTERS_PER_SECOND * median(paces) if paces else 1
    return next((unit for unit, (least, most) in _UNITS.items() if least <= per_second <= most), None)


def guess_columns(columns: Sequence[Column]) -> TimeColumns | None:
    """Return the columns whose numbers behave most like a start and an end, or else a start and a duration."""
    cells = {place: [time_of(cell) for cell in column[:_SAMPLED_ROWS]] for place, column in enumerate(columns)}
    cells = {place: column for place, column in cells.items() if 2 * sum(map(bool, column)) >= len(column)}
    values = {place: [parse_time(cell or 0) for cell in cells[place]] for place in list(cells)[:_MAX_TIME_COLUMNS]}
    for place in list(values):
        if (
            len(values) > 1
            and _counts_rows(cells[place])
            and (len(values) > 2 or not any(map(is_whole, cells[max(values)])))
        ):
            del values[place]
    if len(values) < 2:
        return TimeColumns(min(values)) if values else None

    def merit(pair: tuple[int, int]) -> tuple[object, ...]:
        starts, ends = (values[place] for place in pair)
        forms = {_form(cells[place]) for place in pair}
        ordered = sum(start <= end for start, end in zip(starts, ends, strict=True))
        has_length = any(_is_sum(ends, starts, values[other]) for other in values if other not in pair)
        return has_length, len(forms) == 1, ordered + _rises(starts) + _rises(ends), max(forms), -pair[0], -pair[1]

    start, end = max(permutations(values, 2), key=merit)
    first, second = sorted((start, end))
    if len(values) == 2 and _are_durations(values[first], values[second]):
        return TimeColumns(first, duration=second)
    return TimeColumns(start, end)


def _form(times: Column) -> int:
    """Return 3 for a clock's times, 2 for decimals, 1 for whole numbers and 0 for time codes: the exacter first."""
    if any(":" in time for time in times):
        return 0 if any(map(_FRAMES.fullmatch, times)) else 3
    return 1 if all(is_whole(time) for time in times if time) else 2


def _counts_rows(times: Column) -> bool:
    return all(map(is_whole, times)) and len(times) > 1 and all(int(b) == int(a) + 1 for a, b in pairwise(times))


def _rises(times: Sequence[float]) -> int:
    return sum(earlier < later for earlier, later in pairwise(times))


def _is_sum(ends: Sequence[float], starts: Sequence[float], lengths: Sequence[float]) -> bool:
    rows = zip(ends, starts, lengths, strict=True)
    return any(lengths) and all(abs(end - start - length) <= _ROUNDING_SECONDS for end, start, length in rows)


def _are_durations(starts: Sequence[float], others: Sequence[float]) -> bool:
    """Whether some of the other numbers cannot be ends, and most, as lengths, would lead up to the next start."""
    backwards = sum(other < start for start, other in zip(starts, others, strict=True))
    fitting = sum(
        start + 0.8 * length <= following for (start, following), length in zip(pairwise(starts), others, strict=False)
    )
    return len(starts) > 2 and 3 * backwards >= len(starts) > backwards and 3 * fitting >= 2 * (len(starts) - 1)
