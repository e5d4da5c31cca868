"""Timed rows as tiers: the tables of ELAN, FAVE, CORAAL, Audacity, Whisper and their like."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path

from phonograph.annotation.formats.tables.column_names import SAMPLES, ColumnName, Role, read_names
from phonograph.annotation.formats.tables.rows import TimedRows
from phonograph.annotation.formats.tables.times import (
    Column,
    TimeColumns,
    frame_rate,
    guess_columns,
    guess_unit,
    has_unit,
    is_time,
    is_whole,
    time_of,
)
from phonograph.annotation.formats.tier_roles import LONE_TIER, is_remark, read_rough, read_tiers
from phonograph.annotation.formats.typed.turns import first_spellings
from phonograph.annotation.transcript import Entry, Tier, Transcript
from phonograph.errors import InputError
from phonograph.files.tables import parse_time

MAX_SECONDS = 1e9
TIME_CODE_START_SECONDS = 3500  # Editors start a programme at 01:00:00:00 or 10:00:00:00, or just before.

_RESULT_HEADER = {"tier", "status", "confidence", "guessed"}
_AUDIO_NAME = re.compile(r"\S.*\.(?:wav|flac|mp3|m4a|ogg|opus|sph|aiff?|mp4)", re.IGNORECASE)


def parse(table: TimedRows, path: Path) -> Transcript:
    """Return a tier for each name that the rows give, or else for each column of text."""
    header = [name.strip() for name in table.header]
    if _RESULT_HEADER.issubset(header):
        raise InputError.at(path, "this table is an alignment, not a transcript. Give the text, or the TextGrid.")
    names = read_names(tuple(header))
    rows = {line: _fit(cells, names, table.separator) for line, cells in table.rows.items()}
    columns: list[Column] = list(zip_longest(*rows.values(), fillvalue=""))
    columns += [[""] * len(rows)] * (len(names) - len(columns))
    names += (ColumnName(None),) * (len(columns) - len(names))
    times = _named_times(names, columns) or guess_columns(columns)
    if times is None:
        raise InputError.at(path, "no column holds times, in seconds or as h:mm:ss.", min(rows, default=None))
    voices = _voices(columns, header, names, times, path)
    if not voices:
        raise InputError.at(path, "it has times, but no column of text.", min(rows, default=None))
    # A row with no text needs no times, but one with words in the wrong place must not be lost.
    texts = ["".join(labels[row] for _, labels in voices) for row in range(len(rows))]
    lines = {row: line for row, line in enumerate(rows) if texts[row] or not is_time(columns[times.start][row])}
    spans, unit = _spans(columns, names, times, lines, texts, path)
    entries = [
        (speakers[row], (*span, labels[row]))
        for row, span in spans.items()
        for speakers, labels in voices
        if labels[row]
    ]
    if all(start == end for start, end in spans.values()):
        spoken = ((label, start, None, name) for name, (start, _, label) in entries if not is_remark(name))
        return replace(read_rough(spoken), in_samples=unit == SAMPLES)
    tiers: dict[str, list[Entry]] = {}
    for name, entry in entries:
        tiers.setdefault(name, []).append(entry)
    by_time = all(earlier[0] <= later[0] for earlier, later in pairwise(spans.values()))
    transcript = read_tiers(tuple(Tier(name, tuple(sorted(own))) for name, own in tiers.items()), by_time=by_time)
    is_rough = _is_rough(list(spans.values()), unit, has_names=LONE_TIER not in tiers)
    return replace(transcript, rough=is_rough, pinned=transcript.pinned and not is_rough, in_samples=unit == SAMPLES)


def _fit(cells: list[str], names: Sequence[ColumnName], separator: str) -> list[str]:
    """Return a row's cells without their spaces. A text that comes last may hold the separator."""
    if len(cells) > len(names) > 0 and names[-1].role == "text":
        cells = [*cells[: len(names) - 1], separator.join(cells[len(names) - 1 :])]
    return [cell.strip() for cell in cells]


def _named(names: Sequence[ColumnName], role: Role) -> list[int]:
    return [place for place, name in enumerate(names) if name.role == role]


def _named_times(names: Sequence[ColumnName], columns: Sequence[Column]) -> TimeColumns | None:
    """Return the columns that the header names. Of several with one role, the first that holds times counts."""

    def place_of(role: Role) -> int | None:
        filled = [place for place in _named(names, role) if any(columns[place])]
        return max(filled, key=lambda place: any(map(is_time, columns[place])), default=None)

    start = place_of("start")
    return None if start is None else TimeColumns(start, place_of("end"), place_of("duration"))


def _voices(
    columns: Sequence[Column], header: Sequence[str], names: Sequence[ColumnName], times: TimeColumns, path: Path
) -> list[tuple[Column, Column]]:
    """Return each column of text, with the name of the tier for each of its rows."""
    count = len(columns[0])
    for column in columns:
        if all(map(_AUDIO_NAME.fullmatch, column)) and len(set(column)) > 1:
            raise InputError.at(path, "its rows name several audio files. Give it alone, as a corpus.")
    free = [
        place
        for place, (name, column) in enumerate(zip(names, columns, strict=True))
        if name.role is None and place not in times and any(cell and not is_time(cell) for cell in column)
        if not all(map(_AUDIO_NAME.fullmatch, column))
    ]
    titled = {place: header[place] for place in free if place < len(header) and header[place]}
    remarks = [([title] * count, columns[place]) for place, title in titled.items() if is_remark(title)]
    free = [place for place in free if not is_remark(titled.get(place, ""))]
    texts, speakers = _named(names, "text"), _named(names, "speaker")
    if not texts and not speakers and titled.keys() >= set(free) and _take_turns([columns[place] for place in free]):
        return [*(([titled[place]] * count, columns[place]) for place in free), *remarks]
    if not texts and not free:
        # Numbers alone may be what is said, if they come last.
        last = len(columns) - 1
        return (
            [([LONE_TIER] * count, columns[last])]
            if last > max(times.start, times.end or 0) and not header
            else remarks
        )
    text = texts[0] if texts else max(free, key=lambda place: (len(set(" ".join(columns[place]).split())), place))
    speakers += [place for place in free if place != text and _may_name_speakers(columns[place])]
    # Beside a column that names the speakers, another may name the recording or the corpus.
    speaker = next((place for place in speakers if len(set(columns[place])) > 1), speakers[0] if speakers else None)
    return [([LONE_TIER] * count if speaker is None else _tier_names(columns[speaker]), columns[text]), *remarks]


def _take_turns(columns: Sequence[Column]) -> bool:
    """Whether there are several columns, each with gaps, as where ELAN gives each tier a column."""
    return len(columns) > 1 and not any(map(all, columns))


def _may_name_speakers(column: Column) -> bool:
    """Names are short, and in a long table they recur, as the ids of utterances do not."""
    names = set(column)
    return all(len(name.split()) <= 5 for name in names) and (len(column) < 10 or 4 * len(names) <= 3 * len(column))


def _tier_names(column: Column) -> list[str]:
    """Return the names without a colon, each as first spelled. Where a row has none, the one above goes on speaking."""
    names = list(accumulate((cell.rstrip(": ") for cell in column), lambda above, name: name or above))
    spellings = first_spellings(names)
    return [spellings[name] or LONE_TIER for name in names]


def _spans(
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


def _is_rough(spans: Sequence[tuple[float, float]], unit: float, *, has_names: bool) -> bool:
    """Whether the times are only about right: whole seconds, an editor's time codes, or a recogniser's segments."""
    times = [time for span in spans for time in span]
    if unit == SAMPLES:
        return False
    are_whole = all(time == int(time) for time in times) and len(spans) > 1
    return are_whole or min(times) > TIME_CODE_START_SECONDS or (unit == 1e-3 and not has_names)
