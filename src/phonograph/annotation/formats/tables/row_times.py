"""The start and end of each row of a timed table, in seconds."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from phonograph.annotation.formats.tables.column_names import ColumnName
from phonograph.annotation.formats.tables.times import (
    Column,
    TimeColumns,
    frame_rate,
    guess_unit,
    has_unit,
    is_whole,
    time_of,
)
from phonograph.errors import InputError
from phonograph.files.tables import parse_time

MAX_SECONDS = 1e9


def find_spans(
    columns: Sequence[Column],
    names: Sequence[ColumnName],
    times: TimeColumns,
    lines: dict[int, int],
    texts: Sequence[str],
    path: Path,
) -> tuple[dict[int, tuple[float, float]], float]:
    """Return the start and end of each row that `lines` lists, and their unit. Without an end, it is the start."""
    other = next(place for place in (times.end, times.duration, times.start) if place is not None)
    is_length = times.end is None and times.duration is not None
    cells = {row: (time_of(columns[times.start][row]), time_of(columns[other][row])) for row in lines}
    written = [time for pair in cells.values() for time in pair]
    rate = frame_rate(written)

    def refusal(row: int) -> InputError:
        first, second = (f'"{columns[place][row][:40]}"' for place in (times.start, other))
        what = f"{first} and {second} are no start and {'duration' if is_length else 'end'}"
        return InputError.at(path, f"{first} is no time." if other == times.start else f"{what}.", lines[row])

    if broken := [row for row, pair in cells.items() if not all(pair)]:
        raise refusal(broken[0])
    numbers = {row: (parse_time(first, rate), parse_time(second, rate)) for row, (first, second) in cells.items()}
    unit = names[times.start].unit
    if unit is None and not any(has_unit(first) for first, _ in cells.values()):
        unit = _unit(numbers, texts, is_length=is_length, are_whole=not any(map(_has_fraction, written)), path=path)
    scales = [(1.0 if unit is None else unit) or 1.0]
    scales.append(names[other].unit or scales[0])
    spans = {}
    for row, pair in numbers.items():
        start, end = (
            round(number * (1 if has_unit(cell) else scale), 9)
            for number, cell, scale in zip(pair, cells[row], scales, strict=True)
        )
        spans[row] = start, round(start + end, 9) if is_length else end
        if not start <= spans[row][1] < MAX_SECONDS:
            raise refusal(row)
    return spans, 1.0 if unit is None else unit


def _unit(
    numbers: dict[int, tuple[float, float]], texts: Sequence[str], *, is_length: bool, are_whole: bool, path: Path
) -> float:
    """Return the seconds of one unit of bare numbers. Decimals are seconds, unless the pace says milliseconds."""
    lengths = [second if is_length else second - first for first, second in numbers.values()]
    if not any(lengths):
        lengths = [*(later[0] - earlier[0] for earlier, later in pairwise(numbers.values())), 0.0][: len(numbers)]
    unit = guess_unit(lengths, [texts[row] for row in numbers])
    if not are_whole:
        return 1e-3 if unit == 1e-3 and len(numbers) > 1 else 1.0
    if unit is None:
        raise InputError.at(
            path, 'its times fit no usual unit. Name one in a header, such as "start (s)" or "start_ms".'
        )
    return unit


def _has_fraction(time: str) -> bool:
    """Whether it is written as seconds are. With an exponent, as in 4.57E+03, only its value tells."""
    return not (is_whole(time) or ("e" in time.lower() and parse_time(time).is_integer()))
