"""SpeechBrain's manifests as dicts, with their variables filled in."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines
from phonograph.files.jsonfiles import is_json_lines, parse_json, parse_json_lines, unique_keys
from phonograph.files.tables import Table, read_table

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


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
    named = (replacements or {}).items()
    fill = _substitution({form: str(value) for name, value in named for form in (f"${name}", f"${{{name}}}")})
    values: dict[str, Sequence[Any]] = {
        name: [*map(fill, column)] for name, column in columns.items() if name or any(column)
    }
    if (duration := _name_of(table, "duration")) in values:
        values = {"duration" if name == duration else name: column for name, column in values.items()}
        values["duration"] = _convert(table, lines, "duration", values["duration"], partial(_as_duration, table))
    for name, kind in (col_types or {}).items():
        if name in values:
            values[name] = _convert(table, lines, name, values[name], partial(_as_type, table, kind))
    rows = zip(*values.values(), strict=True) if values else repeat((), len(ids))
    data = dict(zip(ids, map(dict, map(zip, repeat(tuple(values)), rows)), strict=True))
    if len(data) < len(ids) or "" in data:
        _refuse_ids(table, lines, ids)
    return data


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
    forms = {f"{{{name}}}": str(value) for name, value in (replacements or {}).items()} | {"{{": "{", "}}": "}"}
    fill = _substitution(forms)
    if is_json_lines(text):
        rows = [row for _, row in parse_json_lines(split_lines(text), json_path)]
        return _join_lines(_fill_strings(rows, fill), json_path)
    return _fill_strings([parse_json(text, json_path)], fill)[0]


def _substitution(values: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that replaces each spelling by its value in one pass, so that no value is searched in turn."""
    forms = sorted(values, key=len, reverse=True)
    pattern = re.compile("|".join(re.escape(form) + ("" if form[-1] in "{}" else r"(?!\w)") for form in forms))
    return partial(pattern.sub, lambda match: values[match[0]]) if values else str


def _fill_strings(values: list[Any], fill: Callable[[str], str]) -> list[Any]:
    """Fill the strings of parsed JSON in place, at any depth."""
    containers: list[Any] = [values]
    for container in containers:
        for key, value in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(value, str):
                container[key] = fill(value)
            elif isinstance(value, dict | list):
                containers.append(value)
    return values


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
            raise InputError.at(table.path, "this row has no ID.", line)
        if first.setdefault(name, line) != line:
            raise InputError.at(table.path, f'the ID "{name}" is a duplicate of line {first[name]}.', line)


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
        raise InputError.at(path, f"{error}.") from error
    return rows
