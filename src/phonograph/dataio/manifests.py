"""SpeechBrain's manifests as dicts, with their variables filled in."""

import gc
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from typing import Any

from phonograph.dataio.variables import BraceVariables, DollarVariables
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines
from phonograph.files.jsonfiles import is_json_lines, may_repeat_keys, parse_json, parse_json_lines, unique_keys
from phonograph.files.tables import Table, read_table

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, but making many has the garbage collector search the whole heap again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def load_data_csv(
    csv_path: StrPath,
    replacements: Mapping[str, Any] | None = None,
    col_types: Mapping[str, Callable[[Any], Any]] | None = None,
    *,
    encoding: str | None = None,
) -> dict[str, dict[str, Any]]:
    """Return each row of a table under its `ID`. Values are strings, but `duration` is a float, or None if empty.

    Args:
        replacements: What `$name` and `${name}` stand for, outside the ID. Any other `$` is text.
        col_types: A converter for each column that is to be something else than a string.

    Raises:
        InputError: For a row that cannot be read, or an ID that is empty or repeated. It names the line.
    """
    table = read_table(csv_path, ["ID"], encoding=encoding)
    lines, columns = _columns(table)
    ids = columns.pop(_name_of(table, "ID"))
    fill = DollarVariables(replacements or {}).fill_all
    values: dict[str, Sequence[Any]] = {name: fill(column) for name, column in columns.items() if name or any(column)}
    if (duration := _name_of(table, "duration")) in values:
        values = {"duration" if name == duration else name: column for name, column in values.items()}
        values["duration"] = _durations(table, lines, values["duration"])
    for name, kind in (col_types or {}).items():
        if name in values:
            values[name] = _convert(table, lines, name, values[name], partial(_as_type, table, kind))
    rows = zip(*values.values(), strict=True) if values else repeat((), len(ids))
    data = dict(zip(ids, map(dict, map(zip, repeat(tuple(values)), rows)), strict=True))
    if len(data) < len(ids) or "" in data:
        _refuse_ids(table, lines, ids)
    return data


@_collector_paused()
def load_data_json(
    json_path: StrPath, replacements: Mapping[str, Any] | None = None, *, encoding: str | None = None
) -> Any:
    """Return a JSON document. JSON lines give a dict if each has an `ID` or `id`, or maps ids to rows; else a list.

    Args:
        replacements: What `{name}` stands for in string values, at any depth. `{{` and `}}` are single braces, and
            any other brace is text.

    Raises:
        InputError: If it is not JSON, or an object repeats a key.
    """
    text = read_text(json_path, encoding=encoding)
    variables = BraceVariables(replacements or {})
    if is_json_lines(text):
        variables.fill_in_place(rows := [row for _, row in parse_json_lines(split_lines(text), json_path)])
        return _join_lines(rows, json_path)
    document = [parse_json(text, json_path, check_keys=False)]
    if may_repeat_keys(text, variables.fill_in_place(document)):
        parse_json(text, json_path)
    return document[0]


def _name_of(table: Table, name: str) -> str:
    position = table.find(name)
    return name if position is None else table.columns[position]


def _columns(table: Table) -> tuple[list[int], dict[str, list[str]]]:
    """Return each row's line, and the fields by column."""
    lines: list[int] = []
    fields: list[str] = []
    for numbers, rows in table.batches():
        for row in rows:
            if isinstance(row, InputError):
                raise row
            fields += row
        lines += numbers
    width = len(table.columns)
    return lines, {name: fields[position::width] for position, name in enumerate(table.columns)}


def _durations(table: Table, lines: list[int], fields: Sequence[str]) -> Sequence[float | None]:
    try:
        seconds = list(map(float, fields))
        if math.isfinite(sum(seconds)) and min(seconds) >= 0:
            return seconds
    except ValueError:
        pass  # Some have a decimal comma, or are empty or wrong.
    return _convert(table, lines, "duration", fields, partial(_as_duration, table))


def _as_duration(table: Table, field: str) -> float | None:
    seconds = table.number(field) if field.strip() else None
    if seconds is not None and seconds < 0:
        raise ValueError(f"{field} is less than zero")
    return seconds


def _as_type(table: Table, kind: Callable[[Any], Any], field: Any) -> Any:
    if isinstance(field, str) and kind is bool:
        if (truth := _TRUTHS.get(field.strip().lower())) is None:
            raise ValueError(f'"{field}" is neither true nor false')
        return truth
    if isinstance(field, str) and kind is float and "," in field:
        return table.number(field)
    return None if field is None else kind(field)


def _convert(table: Table, lines: list[int], name: str, fields: Sequence[Any], convert: Callable) -> list[Any]:
    values: list[Any] = []
    try:
        values.extend(map(convert, fields))
    except ValueError as error:
        raise InputError(f'{table.path}, line {lines[len(values)]}: in the column "{name}", {error}.') from error
    return values


def _refuse_ids(table: Table, lines: list[int], ids: list[str]) -> None:
    first: dict[str, int] = {}
    for line, name in zip(lines, ids, strict=True):
        if not name:
            raise InputError(f"{table.path}, line {line}: this row has no ID.")
        if first.setdefault(name, line) != line:
            raise InputError(f'{table.path}, line {line}: the ID "{name}" is a duplicate of line {first[name]}.')


def _join_lines(rows: list[Any], path: StrPath) -> Any:
    if errors := [row for row in rows if isinstance(row, InputError)]:
        raise errors[0]
    if not all(isinstance(row, dict) for row in rows):
        return rows
    try:
        for key in ("ID", "id"):
            if all(key in row for row in rows):
                return unique_keys([(str(row.pop(key)), row) for row in rows])
        if all(isinstance(value, dict) for row in rows for value in row.values()):
            return unique_keys([pair for row in rows for pair in row.items()])
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from error
    return rows
