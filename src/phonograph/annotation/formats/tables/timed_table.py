"""Timed rows as tiers: the tables of ELAN, FAVE, CORAAL, Audacity, Whisper and their like."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from pathlib import Path

from phonograph.annotation.formats.tables.column_names import SAMPLES, ColumnName, Role, places_of, read_names
from phonograph.annotation.formats.tables.row_times import find_spans
from phonograph.annotation.formats.tables.rows import TimedRows, split_ranges
from phonograph.annotation.formats.tables.times import (
    Column,
    TimeColumns,
    guess_columns,
    is_time,
)
from phonograph.annotation.formats.tables.voices import find_voices
from phonograph.annotation.formats.tier_roles import LONE_TIER, is_remark, read_rough, read_tiers
from phonograph.annotation.transcript import Entry, Tier, Transcript
from phonograph.errors import InputError

TIME_CODE_START_SECONDS = 3500  # Editors start a programme at 01:00:00:00 or 10:00:00:00, or just before.

_RESULT_HEADER = {"tier", "status", "confidence", "guessed"}


def parse(table: TimedRows, path: Path) -> Transcript:
    """Return a tier for each name that the rows give, or else for each column of text."""
    table = split_ranges(table)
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
    voices = find_voices(columns, header, names, times, path)
    if not voices:
        raise InputError.at(path, "it has times, but no column of text.", min(rows, default=None))
    # A row with no text needs no times, but one with words in the wrong place must not be lost.
    texts = ["".join(labels[row] for _, labels in voices) for row in range(len(rows))]
    lines = {row: line for row, line in enumerate(rows) if texts[row] or not is_time(columns[times.start][row])}
    spans, unit = find_spans(columns, names, times, lines, texts, path)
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


def _named_times(names: Sequence[ColumnName], columns: Sequence[Column]) -> TimeColumns | None:
    """Return the columns that the header names. Of several with one role, the first that holds times counts."""

    def place_of(role: Role) -> int | None:
        filled = [place for place in places_of(names, role) if any(columns[place])]
        return max(filled, key=lambda place: any(map(is_time, columns[place])), default=None)

    start = place_of("start")
    return None if start is None else TimeColumns(start, place_of("end"), place_of("duration"))


def _is_rough(spans: Sequence[tuple[float, float]], unit: float, *, has_names: bool) -> bool:
    """Whether the times are only about right: whole seconds, an editor's time codes, or a recogniser's segments."""
    times = [time for span in spans for time in span]
    if unit == SAMPLES:
        return False
    are_whole = all(time == int(time) for time in times) and len(spans) > 1
    return are_whole or min(times) > TIME_CODE_START_SECONDS or (unit == 1e-3 and not has_names)
