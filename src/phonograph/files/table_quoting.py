"""The rows of a table as people type them, in which a stray quote costs at most its own row."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from phonograph.files import MAX_LINE_BYTES

_UNCLOSED = 'a field starts with a double quote that nothing closes. Write one inside text as "".'


@dataclass(frozen=True)
class Layout:
    """A table's header, and the text under it in `pieces` of whole lines, which can be read once.

    Attributes:
        columns: Without those that the header leaves unnamed at its end.
        spaced: Whether a space follows the header's separators.
    """

    columns: list[str]
    separator: str
    spaced: bool
    pieces: Iterator[str]


def lines_of(text: str) -> list[str]:
    """Return the lines with their ends; `str.splitlines` also splits at characters that belong to a field."""
    return io.StringIO(text, newline="").readlines()


def csv_rows(lines: Iterator[str] | list[str], separator: str) -> Iterator[list[str]]:
    """Return a reader that drops the spaces before a field, and raises `csv.Error` for a misplaced quote."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


class QuotedRows:
    """Parses `lines`, the first of which has this `number`. For a field that runs on past them, it adds more."""

    def __init__(self, table: Layout, lines: list[str], number: int) -> None:
        self._lines, self._number = lines, number
        self._pieces, self._separator, self._width = table.pieces, table.separator, len(table.columns)
        self._first = self._taken = self._unclosed_until = 0
        self._reader = csv_rows(self._following_lines(), table.separator)
        # A space after the separator marks prose, unless the table is `spaced` that way.
        self._starts_with_id = re.compile(rf"\S+?{re.escape(table.separator)}{'' if table.spaced else '(?! )'}").match

    def parse(self, first: int) -> tuple[list[str], int]:
        """Return the fields of the row that starts at line `first`, from 0, and the line after it.

        Raises:
            csv.Error: If its quotes leave the fields in doubt.
        """
        self._first = self._taken = first
        try:
            fields = next(self._reader)
        except csv.Error as error:
            self._reader = csv_rows(self._following_lines(), self._separator)
            if "field limit" in str(error) and csv.field_size_limit() < MAX_LINE_BYTES:
                return self._parse_long(first)
            if self._taken > first + 1 or "end of data" in str(error):
                return self._split_unclosed(_UNCLOSED), first + 1
            return self._split_quoted_prose(), first + 1
        if self._taken > first + 1 and all(map(self._is_row, self._lines[first : self._taken])):
            fault = f"a quote opens here and closes on line {self._number + self._taken - 1}, around other rows."
            return self._split_unclosed(fault), first + 1
        return fields, self._taken

    def _following_lines(self) -> Iterator[str]:
        # A quote that opens within the reach of an unclosed one would end as that did, so the search is not repeated.
        while not self._first < self._taken < self._unclosed_until:
            if self._taken == len(self._lines):
                self._lines += lines_of(next(filter(None, self._pieces), ""))
            if self._taken == len(self._lines):
                return
            self._taken += 1
            yield self._lines[self._taken - 1]

    def _parse_long(self, first: int) -> tuple[list[str], int]:
        limit = csv.field_size_limit(MAX_LINE_BYTES)
        try:
            return self.parse(first)
        finally:
            csv.field_size_limit(limit)

    def _split_unclosed(self, fault: str) -> list[str]:
        """Tab-separated files are often written with no quoting at all, so there a whole row stands as it is."""
        self._unclosed_until = max(self._unclosed_until, self._taken - 1)
        if self._separator == "\t" and len(fields := self._split()) == self._width:
            return fields
        raise csv.Error(fault)

    def _split_quoted_prose(self) -> list[str]:
        """Text follows a closing quote, as in: "Hi," she said. Those quotes are part of the text."""
        fields = self._split()
        if self._separator != "\t" and any(field.count('"') % 2 for field in fields):
            raise csv.Error('text follows a closing quote. Quote the whole field, and write a quote inside it as "".')
        return [unquote(field.lstrip(" ")) for field in fields]

    def _split(self) -> list[str]:
        return self._lines[self._first].rstrip("\r\n").split(self._separator)

    def _is_row(self, line: str) -> bool:
        """Whether a line has a row's fields, and starts with an id rather than with prose."""
        return line.count(self._separator) == self._width - 1 and bool(self._starts_with_id(line))


def unquote(field: str) -> str:
    """Return a field without the quotes that a spreadsheet puts around the whole of it."""
    whole = re.fullmatch(r'"((?>(?:[^"]++|"")*))"', field)
    return whole[1].replace('""', '"') if whole else field
