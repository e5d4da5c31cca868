"""Tables as spreadsheets save them: any separator, a title above the header, empty rows, decimal commas."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from phonograph.errors import InputError
from phonograph.files import StrPath, read_pieces, split_lines
from phonograph.files.table_quoting import Layout, QuotedRows, csv_rows, lines_of, unquote

HEADER_WITHIN_LINES = 50
FRAMES_PER_SECOND = 25

SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])', re.IGNORECASE)
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
FORMULA_SIGNS = ("=", "+", "-", "@")  # A spreadsheet runs a cell that starts with one of these.
_CLOCK_TIME = re.compile(r"\s*(?:(\d{1,9}):)?(\d{1,9}):(\d\d?(?:[.,]\d+)?)(?:[:;](\d{1,3}))?\s*")
_TIME_WITH_UNIT = re.compile(r"\s*([\d.,]+) ?(m?)s(?:ecs?)?\s*")
_GROUPED_NUMBER = re.compile(r"[+-]?\d{1,3}(?P<mark>[., \u00a0\u202f'])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
_THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Row = list[str] | InputError


class Header(NamedTuple):
    line: int
    columns: list[str]
    separator: str


@dataclass(frozen=True)
class Table(Layout):
    """The columns and rows of a file."""

    path: StrPath
    header_line: int

    def find(self, name: str) -> int | None:
        """Return the position of the column called `name`, or failing that, called so in another letter case."""
        folded = [column.casefold() for column in self.columns]
        if name in self.columns:
            return self.columns.index(name)
        return folded.index(name.casefold()) if name.casefold() in folded else None

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Yield each row's line number, and a field for each column or what is wrong with it. Skip empty rows."""
        return chain.from_iterable(zip(numbers, rows, strict=True) for numbers, rows in self.batches())

    def batches(self) -> Iterator[tuple[Sequence[int], Sequence[Row]]]:
        """Yield the same as `rows`, but many line numbers and many rows at a time."""
        number = self.header_line + 1
        for piece in self.pieces:
            if rows := self._tidy_rows(piece):
                yield range(number, number + len(rows)), rows
                number += len(rows)
            else:
                numbered = dict(self._untidy_rows(lines := lines_of(piece), number))
                yield list(numbered), list(numbered.values())
                number += len(lines)

    def number(self, field: str) -> float:
        """Return a field's value, with a decimal point or comma.

        Raises:
            ValueError: If it is no number, or could be either of two.
        """
        if self.separator == "," and _THOUSANDS_OR_FRACTION.fullmatch(field.strip()):
            raise ValueError(f'the comma in "{field}" may mark thousands or a fraction. Use a decimal point')
        return parse_number(field)

    def _tidy_rows(self, piece: str) -> list[list[str]] | None:
        """Return all the rows at once, if each line is one row with nothing to mend."""
        lines, separator = split_lines(piece), self.separator
        if '"' in piece or separator + " " in piece or "\n " in piece or piece.startswith(" "):
            try:
                rows = list(csv_rows(lines, separator))
            except csv.Error:
                return None
        else:
            rows = [line.split(separator) for line in lines]
        is_even = len(rows) == len(lines) and set(map(len, rows)) == {len(self.columns)}
        return rows if is_even and all(map(str.strip, map(itemgetter(0), rows))) and self.columns not in rows else None

    def _untidy_rows(self, lines: list[str], number: int) -> Iterator[tuple[int, Row]]:
        width, taken = len(self.columns), 0
        parser = QuotedRows(self, lines, number)
        while taken < len(lines):
            first, taken = taken, taken + 1
            try:
                fields, taken = parser.parse(first)
                if "".join(fields).strip() and fields[:width] != self.columns:
                    yield number + first, fields if len(fields) == width else self._fit(fields)
            except csv.Error as error:
                yield number + first, InputError(f"{self.path}, line {number + first}: {error}")

    def _fit(self, fields: list[str]) -> list[str]:
        width = len(self.columns)
        if len(fields) < width:
            raise csv.Error(f"this row has {len(fields)} field(s), but the header names {width}.")
        if "".join(fields[width:]).strip():
            raise csv.Error(
                f"this row has {len(fields)} fields, but the header names {width}. "
                f"A field that holds {self.separator!r} must stand in double quotes."
            )
        return fields[:width]


def read_table(path: StrPath, keys: Collection[str], *, required: bool = True, encoding: str | None = None) -> Table:
    """Read a table whose header is the first row that names one of the columns `keys`, in any letter case.

    Unless `required`, a table with no such row is read too, with its first line as the header and commas.
    """
    pieces = read_pieces(path, encoding=encoding)
    head = next(pieces)
    lines = list(islice(io.StringIO(head, newline=""), HEADER_WITHIN_LINES))
    header = find_header(lines, keys)
    if header:
        _check_distinct(header.columns, f"{path}, line {header.line}")
    elif lines and not required and (columns := split_cells(lines[0], ",")):
        header = Header(1, columns, ",")
    else:
        names = " or ".join(f'"{key}"' for key in list(keys)[:3])
        raise InputError.at(path, f"none of its first {HEADER_WITHIN_LINES} lines is a header with a column {names}.")
    spaced, body = header.separator + " " in lines[header.line - 1], head[sum(map(len, lines[: header.line])) :]
    return Table(header.columns, header.separator, spaced, chain([body], pieces), path, header.line)


def find_header(lines: Sequence[str], keys: Collection[str] | Callable[[list[str]], object]) -> Header | None:
    """Return the first of a file's `lines` that names one of the columns `keys`, or whose names pass that test."""
    stated = _SEPARATOR_LINE.match(lines[0]) if lines else None
    is_header = keys if callable(keys) else set(map(plain_name, keys)).intersection
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1):
        for separator in stated[1] if stated else SEPARATORS:
            if is_header([*map(plain_name, columns := split_cells(line, separator))]):
                return Header(number, columns, separator)
    return None


@lru_cache(1024)
def plain_name(name: str) -> str:
    """Return a column's name as a program would spell it: "Spk ID" is "spk_id"."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def parse_number(text: str) -> float:
    """Return the finite number that `text` spells as 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""
    grouped = _GROUPED_NUMBER.fullmatch(text.strip())
    plain = text.replace(grouped["mark"], "") if grouped else text
    try:
        if math.isfinite(number := float(plain.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise ValueError(f'"{text}" is not a number')


def parse_time(value: object, frames_per_second: float = FRAMES_PER_SECOND) -> float:
    """Return the seconds of a time such as 62.5, 62500 ms, 1:02.5, 0:01:02,5 or the time code 0:01:02:12.

    Three digits after a time code's last colon are milliseconds.
    """
    if clock := _CLOCK_TIME.fullmatch(text := str(value)):
        frames = clock[4] or "0"
        fraction = int(frames) / (1000 if len(frames) == 3 else frames_per_second)
        return round(int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + parse_number(clock[3]) + fraction, 6)
    if with_unit := _TIME_WITH_UNIT.fullmatch(text):
        return parse_number(with_unit[1]) / (1000 if with_unit[2] else 1)
    return parse_number(text)


def ragged_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row that is not empty, for a table whose columns are not yet known.

    Quotes that leave the cells in doubt are text. A row without quotes keeps the spaces around its cells.
    """
    lines = lines_of(text)
    widths = Counter(line.count(separator) + 1 for line in lines[:HEADER_WITHIN_LINES] if separator in line)
    layout = Layout([""] * max(widths, key=widths.__getitem__, default=1), separator, False, iter(()))
    parser, taken = QuotedRows(layout, lines, 1), 0
    while taken < len(lines):
        first, taken = taken, taken + 1
        cells = lines[first].rstrip("\r\n").split(separator)
        if any(cell.lstrip().startswith('"') for cell in cells):
            with suppress(csv.Error):
                cells, taken = parser.parse(first)
        if "".join(cells).strip():
            yield first + 1, cells


def prose_rows(lines: Iterable[str], separator: str, keys: Collection[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row, but for empty ones and a header that starts with one of `keys`.

    Quotes are text here, unless a spreadsheet put them around a line, or a CSV writer around cells.
    """
    for number, line in enumerate(map(str.strip, lines), 1):
        cells = [cell.strip() for cell in unquote(line).split(separator)]
        cells = [unquote(cell) if '""' in cell or line.startswith('"') else cell for cell in cells]
        if any(cells) and plain_name(cells[0]) not in keys and not _SEPARATOR_LINE.match(line):
            yield number, cells


def split_cells(line: str, separator: str) -> list[str]:
    """Return the cells of one line, without their quotes and outer spaces, and without the empty ones at its end."""
    try:
        columns = [name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except (csv.Error, ValueError):
        return []
    while columns and not columns[-1]:
        columns.pop()
    return columns


def _check_distinct(columns: list[str], place: str) -> None:
    for name, count in Counter(columns).items():
        if count > 1:
            finding = f'names the column "{name}" {count} times' if name else f"leaves {count} columns without a name"
            raise InputError(f"{place}: the header {finding}.")
