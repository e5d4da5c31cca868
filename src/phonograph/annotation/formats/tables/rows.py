"""Telling a timed table from prose, and finding its separator, its header and its rows."""

import re
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from phonograph.annotation.formats.tables.column_names import read_names
from phonograph.annotation.formats.tables.times import TIME, is_time, is_whole, time_of
from phonograph.errors import InputError
from phonograph.files import split_lines
from phonograph.files.tables import HEADER_WITHIN_LINES, Header, find_header, parse_time, ragged_rows

MAX_COLUMNS = 64

_HEAD_CHARACTERS = 1 << 14
_MAX_TITLE_ROWS = 10
_SEPARATORS = "\t;|,"
_LEAST_COUNTED_END = 1000  # Between commas or spaces, whole numbers under this may well be read aloud.
_MAY_BE_ROW = re.compile(rf"(?:(?<![^\r\n\t;|,])[ \"\[(]*+{TIME}(?: ?[-–] ?{TIME})?[\])\" ]*+(?![^\r\n\t;|,])|\d ++\d)")
_SPACED_ROW = re.compile(rf" *+(?:([^\s\d]\S{{0,80}}) ++)??({TIME})[ \xa0]++({TIME})(?:[ \xa0]++|(?=\t)|$)")
_RANGE = re.compile(rf"\s*+[\[(]?({TIME}) ?(?:-+>|[-–]) ?({TIME})[\])]?\s*+")
_NO_VALUE = frozenset({"", "n/a", "na", "nan", "null", "none", "-", "?", "#n/a"})

Rows = dict[int, list[str]]


class TimedRows(NamedTuple):
    """A table's header, which may be empty, and its rows by the number of their line."""

    header: list[str]
    rows: Rows
    separator: str


def find_rows(text: str, path: Path, *, is_table: bool) -> TimedRows | None:
    """Return the rows of a timed table, or None for other text. `is_table` says that the file's name calls it one."""
    head = text[:_HEAD_CHARACTERS]
    if not _MAY_BE_ROW.search(head):
        return None
    if header := _find_header(head):
        return _below_header(text, header.line, header.separator, path)
    for separator in _SEPARATORS:
        if separator in head and _has_timed_rows(head, separator, is_table=is_table, in_prose=separator == ","):
            return _without_header(text, separator, path)
    if header := _find_header(tabbed := _with_tabs(head)):
        return _below_header(_with_tabs(text), header.line, header.separator, path)
    if _has_timed_rows(tabbed, "\t", is_table=is_table, in_prose=True):
        return _without_header(_with_tabs(text), "\t", path)
    return None


def split_ranges(table: TimedRows) -> TimedRows:
    """Return a table whose only times are a column such as "0:05 - 0:09", with a column for each of the two."""
    places = {place for cells in table.rows.values() for place, cell in enumerate(cells) if _RANGE.fullmatch(cell)}
    if len(places) != 1:
        return table
    (place,), rows = places, {}
    for number, cells in table.rows.items():
        if not (place < len(cells) and (times := _RANGE.fullmatch(cells[place]))):
            return table
        rows[number] = [*cells[:place], *times.groups(), *cells[place + 1 :]]
    header = table.header and [*table.header[:place], "start", "end", *table.header[place + 1 :]]
    return table._replace(header=header, rows=rows)


def _find_header(head: str) -> Header | None:
    """Return a line that names a start, and an end or a text, if there are times below it."""
    lines = split_lines(head)[:HEADER_WITHIN_LINES]
    if not (header := find_header(lines, _names_times)):
        return None
    below = ragged_rows("\n".join(lines[header.line :]), header.separator)
    return header if any(is_time(cell) for _, cells in below for cell in cells) else None


def _names_times(names: list[str]) -> bool:
    roles = {name.role for name in read_names(tuple(names[: MAX_COLUMNS + 1]))}
    return "start" in roles and not roles.isdisjoint(("end", "duration", "text"))


def _names_a_text(names: list[str]) -> bool:
    return len(names) > 2 and {"text", "speaker"} <= {name.role for name in read_names(tuple(names[: MAX_COLUMNS + 1]))}


def _with_tabs(text: str) -> str:
    """Return rows whose times are set off by spaces, as in TIMIT, HTK and Santa Barbara, with tabs in their place."""
    lines, width = split_lines(text), 0
    for number, line in enumerate(lines):
        if width:
            lines[number] = "\t".join(line.split(None, width - 1))
        elif row := _SPACED_ROW.match(line):
            lines[number] = "\t".join([*filter(None, row.groups()), line[row.end() :].removeprefix("\t")])
        elif number < _MAX_TITLE_ROWS and _is_spaced_header(names := line.split()):
            lines[number], width = "\t".join(names), len(names)
    return "\n".join(lines)


def _is_spaced_header(names: list[str]) -> bool:
    """Whether each word names a column, with the text last, as the words of "from start to end" do not."""
    roles = [name.role for name in read_names(tuple(names[: MAX_COLUMNS + 1]))]
    return all(roles) and "start" in roles and roles[-1] == "text"


def _has_timed_rows(head: str, separator: str, *, is_table: bool, in_prose: bool) -> bool:
    """Say whether half of the rows have two times and a text, or all of them one time that is no whole number."""
    rows = [cells for _, cells in islice(ragged_rows(head, separator), HEADER_WITHIN_LINES) if _has_words(cells)]
    rows = [[part for cell in cells for part in _parts_of(cell)] for cells in rows]
    if len(head) >= _HEAD_CHARACTERS:
        rows = rows[:-1] or rows
    times = [[time_of(cell) for cell in cells if is_time(cell)] if len(cells) > 1 else [] for cells in rows]
    first = next((place for place, row in enumerate(times[:_MAX_TITLE_ROWS]) if row), None)
    if first is None:
        return False
    pairs = [row for row in times[first:] if len(row) > 1]
    if 2 * len(pairs) >= len(times) - first:
        has_letters = any(map(str.isalpha, "".join(rows[-1])))
        return is_table or not in_prose or (has_letters and _runs_forward(pairs))
    are_stamps = all(times[first:]) and not all(is_whole(row[0]) for row in times[first:])
    return are_stamps and (is_table or (not in_prose and len(times) - first > 1))


def _parts_of(cell: str) -> tuple[str, ...]:
    return times.groups() if ":" in cell and (times := _RANGE.fullmatch(cell)) else (cell,)


def _has_words(cells: list[str]) -> bool:
    return any(any(map(str.isalnum, cell)) and not is_time(cell) for cell in cells) or (
        len(cells) > 2 and cells[0].strip() != "\\"
    )


def _runs_forward(pairs: list[list[str]]) -> bool:
    """Tell times from the numbers of a text such as "10, 20, 30, go": they increase, from zero or over many rows."""
    columns = [[parse_time(cell) for cell in column] for column in zip(*pairs, strict=False)]
    if all(is_whole(cell) for row in pairs for cell in row) and max(map(max, columns)) < _LEAST_COUNTED_END:
        starts, ends, *others = columns
        lengths = {end - start for start, end in zip(starts, ends, strict=True)}
        are_in_turn = all(end <= start + 1 for end, start in zip(ends, starts[1:], strict=False))
        return not others and len(lengths) > 1 and min(lengths) > 0 and are_in_turn
    if len(pairs) == 1:
        return columns[0][0] == 0 < columns[1][0]
    return any(2 * sum(a < b for a, b in pairwise(column)) > len(column) - 1 for column in columns[:2])


def _read(text: str, separator: str, path: Path) -> Rows:
    rows = {}
    for number, cells in ragged_rows(text, separator):
        if separator != "\t":
            cells = _rejoin(cells, separator)
        while cells and not cells[-1].strip():
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise InputError.at(path, f"it has more than {MAX_COLUMNS} columns, the limit.", number)
        # Audacity puts a label's frequencies in a row that starts with a backslash. Markdown rules its header off.
        if cells[0].strip() != "\\" and any(map(str.isalnum, "".join(cells))):
            rows[number] = cells
    return rows


def _rejoin(cells: list[str], separator: str) -> list[str]:
    """Put together a text that was typed with no quotes: a space follows its commas, and none follows the table's."""
    if not any(is_time(cell) and not cell.startswith(" ") for cell in cells[1:]):
        return cells
    parts = [[cells[0]]]
    for cell in cells[1:]:
        if cell.startswith(" ") and not is_time(parts[-1][0]):
            parts[-1].append(cell)
        else:
            parts.append([cell])
    return [separator.join(part) for part in parts]


def _below_header(text: str, line: int, separator: str, path: Path) -> TimedRows:
    rows = _read(text, separator, path)
    header = rows.get(line, [])
    return TimedRows(header, {n: cells for n, cells in rows.items() if n > line and cells != header}, separator)


def _without_header(text: str, separator: str, path: Path) -> TimedRows:
    """The table starts at the first row that has times, or lacks them where the others have theirs."""
    rows = _read(text, separator, path)
    counts = {
        number: sum(map(is_time, cells)) * (len(cells) > 1)
        for number, cells in islice(rows.items(), _MAX_TITLE_ROWS + 1)
    }
    model = rows[max(counts, key=counts.__getitem__)]
    places = [place for place, cell in enumerate(model) if is_time(cell)]
    header: list[str] = []
    for number, cells in rows.items():
        own = [cells[place].strip().casefold() for place in places if place < len(cells)]
        has_text = len(cells) >= len(model) or len(cells) > max(places, default=0) + 1
        is_header = not any(map(is_time, own)) and _names_a_text(cells)
        if cells is model or (has_text and not is_header and any(is_time(cell) or cell in _NO_VALUE for cell in own)):
            return TimedRows(header, {n: row for n, row in rows.items() if n >= number and row != header}, separator)
        if len(own) == len(places) and len(cells) > 1:
            header = cells
    raise AssertionError("The model is one of the rows.")
