"""Tables as spreadsheets save them: any separator, a title above the header, empty rows, decimal commas."""

import csv
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from phonograph.errors import InputError
from phonograph.files import MAX_BYTES, StrPath, read_text

HEADER_WITHIN_LINES = 50

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])', re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"[+-]?\d{1,3}(?P<mark>[., \u00a0\u202f'])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
_THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Table:
    """A header, and the lines under it. Columns that the header leaves unnamed at its end are not in `columns`."""

    path: StrPath
    columns: list[str]
    separator: str
    lines: list[str]
    header_line: int

    def find(self, name: str) -> int | None:
        """Return the position of the column called `name`, or failing that, called so in another letter case."""
        folded = [column.casefold() for column in self.columns]
        if name in self.columns:
            return self.columns.index(name)
        return folded.index(name.casefold()) if name.casefold() in folded else None

    def rows(self) -> Iterator[tuple[int, list[str] | InputError]]:
        """Yield each row's line number, and a field for each column or what is wrong with it. Skip empty rows."""
        lines, separator, columns = self.lines, self.separator, self.columns
        spaced, width = separator + " ", len(columns)
        parser = _QuotedRows(lines, separator, spaced in lines[self.header_line - 1])
        taken = self.header_line
        while taken < len(lines):
            line = lines[taken]
            number = taken = taken + 1
            try:
                if '"' in line or spaced in line or line[0] == " ":
                    fields, taken = parser.parse(number - 1, width)
                else:
                    fields = line.rstrip("\r\n").split(separator)
                if len(fields) == width and fields[0].strip() and fields != columns:
                    yield number, fields
                elif "".join(fields).strip() and fields[:width] != columns:
                    yield number, self._fit(fields)
            except csv.Error as error:
                yield number, InputError(f"{self.path}, line {number}: {error}")

    def number(self, field: str) -> float:
        """Return a field's value, with a decimal point or comma.

        Raises:
            ValueError: If it is no number, or could be either of two.
        """
        if self.separator == "," and _THOUSANDS_OR_FRACTION.fullmatch(field.strip()):
            raise ValueError(f'the comma in "{field}" may mark thousands or a fraction. Use a decimal point')
        return parse_number(field)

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
    lines = _lines_with_ends(read_text(path, encoding=encoding))
    stated = _SEPARATOR_LINE.match(lines[0]) if lines else None
    wanted = set(map(plain_name, keys))
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], 1):
        for separator in stated[1] if stated else _SEPARATORS:
            columns = _split_header(line, separator)
            if not wanted.isdisjoint(map(plain_name, columns)):
                _check_distinct(columns, f"{path}, line {number}")
                return Table(path, columns, separator, lines, number)
    if lines and not required and (columns := _split_header(lines[0], ",")):
        return Table(path, columns, ",", lines, 1)
    names = " or ".join(f'"{key}"' for key in list(keys)[:3])
    raise InputError(f"{path}: none of its first {HEADER_WITHIN_LINES} lines is a header with a column {names}.")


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


def _lines_with_ends(text: str) -> list[str]:
    # `splitlines` is much the quicker, but also splits at these characters, which belong to a field.
    if any(character in text for character in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return _LINE.findall(text)
    return text.splitlines(keepends=True)


def _split_header(line: str, separator: str) -> list[str]:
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


class _QuotedRows:
    """The rows that need a real CSV parser, which may take several lines for one."""

    def __init__(self, lines: list[str], separator: str, spaced_header: bool) -> None:
        self._lines, self._separator, self._taken = lines, separator, 0
        self._reader = self._new_reader()
        # A space after the separator marks prose, unless the table is written that way.
        after_id = re.escape(separator) + ("" if spaced_header else "(?! )")
        self._starts_with_id = re.compile(rf"\S+?{after_id}").match

    def parse(self, first: int, width: int) -> tuple[list[str], int]:
        """Return the fields of the row that starts at line `first`, from 0, and the line after it."""
        self._taken = first
        try:
            fields = next(self._reader)
        except csv.Error as error:
            return self._recover(first, width, error)
        if self._taken > first + 1 and all(self._is_row(line, width) for line in self._lines[first : self._taken]):
            raise csv.Error(f"a quote opens here and closes on line {self._taken}, around what look like other rows.")
        return fields, self._taken

    def _new_reader(self) -> Iterator[list[str]]:
        def following_lines() -> Iterator[str]:
            while self._taken < len(self._lines):
                self._taken += 1
                yield self._lines[self._taken - 1]

        return csv.reader(following_lines(), delimiter=self._separator, skipinitialspace=True, strict=True)

    def _recover(self, first: int, width: int, error: csv.Error) -> tuple[list[str], int]:
        self._reader = self._new_reader()
        if "field limit" in str(error) and csv.field_size_limit() < MAX_BYTES:
            limit = csv.field_size_limit(MAX_BYTES)
            try:
                return self.parse(first, width)
            finally:
                csv.field_size_limit(limit)
        if self._taken > first + 1 or "end of data" in str(error):
            raise csv.Error('a field starts with a double quote that nothing closes. Write one inside text as "".')
        # Text follows a closing quote, as in: "Hi," she said. Those quotes are part of the text.
        fields = self._lines[first].rstrip("\r\n").split(self._separator)
        if any(field.count('"') % 2 for field in fields):
            raise csv.Error('text follows a closing quote. Quote the whole field, and write a quote inside it as "".')
        return [_unquote(field.lstrip(" ")) for field in fields], first + 1

    def _is_row(self, line: str, width: int) -> bool:
        """Whether a line has a row's fields, and starts with an id rather than with prose."""
        return line.count(self._separator) == width - 1 and bool(self._starts_with_id(line))


def _unquote(field: str) -> str:
    whole = re.fullmatch(r'"((?:[^"]|"")*)"', field)
    return whole[1].replace('""', '"') if whole else field
