"""Writing manifests and plain text."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Number
from pathlib import Path
from typing import IO, Any

from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_path, check_not_input, write_text
from phonograph.files.tables import Table, read_table
from phonograph.runtime.tensors import is_tensor, to_python


class IterativeCSVWriter:
    """Writes a manifest row by row, so that `load_data_csv` reads back what was given.

    The columns are `ID`, `duration`, and for each of `data_fields` itself, its `_format` and its `_opts`. The header
    is written at once, and a line end before each row.
    """

    def __init__(
        self, outstream: IO[str], data_fields: Iterable[str], defaults: Mapping[str, Any] | None = None
    ) -> None:
        self.fields = ["ID", "duration", *(name + end for name in data_fields for end in ("", "_format", "_opts"))]
        self.defaults = dict(defaults or {})
        self._ids: set[str] = set()
        self._outstream = outstream
        outstream.write(_csv_line(self.fields))

    def set_default(self, field: str, value: Any) -> None:
        """Give a column a value for the rows that do not name it."""
        self._check_names([field])
        self.defaults[field] = value

    def write(self, *args: Any, **kwargs: Any) -> None:
        """Write a row: a value for every column in order, or the `ID` and any others by name."""
        self.write_batch(**{name: [value] for name, value in self._by_name(args, kwargs).items()})

    def write_batch(self, *args: Iterable[Any], **kwargs: Iterable[Any]) -> None:
        """Write rows, given as for `write` but with a list for each column. If one is wrong, none is written."""
        if not args and not kwargs:
            return
        given = {name: list(map(_cell, column)) for name, column in self._by_name(args, kwargs).items()}
        self._check_names([*self.defaults, *given])
        if len(lengths := set(map(len, given.values()))) > 1:
            raise InputError(f"The columns of a batch must be equally long, but have {sorted(lengths)} values.")
        ids: set[str] = set()
        for name in given["ID"]:
            if name in ids or name in self._ids or not name:
                raise _bad_id(name)
            ids.add(name)
        columns = [given.get(name) or [_cell(self.defaults.get(name))] * len(ids) for name in self.fields]
        self._outstream.write("".join(["\n" + ",".join(row) for row in zip(*columns, strict=True)]))
        self._ids |= ids

    def _by_name(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        if not args and "ID" in kwargs:
            return kwargs
        if kwargs or len(args) != len(self.fields):
            raise InputError(f"Give all {len(self.fields)} fields in order, or the ID and any others by name.")
        return dict(zip(self.fields, args, strict=True))

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.fields:
                raise InputError(f'There is no field "{name}". The fields are {", ".join(self.fields)}.')


def merge_csvs(data_folder: StrPath, csv_lst: Iterable[StrPath], merged_csv: StrPath) -> None:
    """Write the rows of several tables as one, which replaces `merged_csv`. All names are relative to `data_folder`.

    Columns are matched by name. Repeated IDs are kept, with a warning, since the result will not load.
    """
    target, paths = Path(data_folder, merged_csv), [Path(data_folder, name) for name in csv_lst]
    if not paths:
        raise InputError.at(target, "no files were given to merge into it.")
    check_not_input(target, paths)
    tables = (read_table(path, ["ID"], required=False) for path in paths)
    model = next(tables)
    ids: list[str] = []
    with atomic_path(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        out.write(_csv_line(model.columns) + "\n")
        for table in chain([model], tables):
            out.writelines(_body(table, model, ids))
    if repeats := len(ids) - len(set(ids)):
        warnings.warn(f"{target}: {repeats} row(s) repeat an ID, so load_data_csv will refuse it.", stacklevel=2)


def write_txt_file(data: Any, filename: StrPath, sampling_rate: Any = None) -> None:
    """Write a string or a number as a line; a list, tuple, array or tensor as a line an item; a dict as `key value`."""
    write_text(filename, _as_lines(data))


def write_stdout(data: Any, filename: Any = None, sampling_rate: Any = None) -> None:
    """Write to standard output what `write_txt_file` would write to a file."""
    sys.stdout.write(_as_lines(data))


def _as_lines(data: Any) -> str:
    data = to_python(data)
    if isinstance(data, str | Number):
        return f"{data}\n"
    if isinstance(data, Mapping):
        return "".join([f"{key} {to_python(value)}\n" for key, value in data.items()])
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise TypeError(f"A value of type {type(data).__name__} cannot be written as lines of text.")
    return "".join([f"{item}\n" for item in data])


def _bad_id(name: str) -> InputError:
    return InputError(f'The ID "{name}" is given a second time.' if name else "A row needs an ID.")


def _cell(value: Any) -> str:
    """Return a value as it stands in a row, in quotes if it needs them."""
    value = _spell(value)
    # `csv.writer` would leave a leading space unquoted, and the reader drops that.
    if value.startswith(" ") or any(mark in value for mark in ',"\n\r'):
        return '"' + value.replace('"', '""') + '"'
    return value


def _spell(value: Any) -> str:
    if is_tensor(value):
        value = (value.float() if value.is_floating_point() and value.itemsize < 4 else value).numpy(force=True)
    if hasattr(value, "flat"):
        return " ".join(map(str, value.flat))
    return "" if value is None else str(value)


def _csv_line(values: Iterable[Any]) -> str:
    return ",".join(map(_cell, values))


def _body(table: Table, model: Table, ids: list[str]) -> Iterator[str]:
    """Yield a table's text in the columns of `model`, and add its IDs to `ids`."""
    key = model.find("ID")
    for row in _rows_like(table, model):
        ids += [] if key is None else [row[key]]
        yield _csv_line(row) + "\n"


def _rows_like(table: Table, model: Table) -> Iterator[list[str]]:
    order = [position for name in model.columns if (position := table.find(name)) is not None]
    if not len(order) == len(model.columns) == len(table.columns):
        raise InputError.at(table.path, f"its columns are {table.columns}, but {model.path} has {model.columns}.")
    duration = None if table.separator == "," else table.find("duration")
    for _, row in table.rows():
        if isinstance(row, InputError):
            raise row
        if duration is not None:
            row[duration] = row[duration].replace(",", ".")
        yield [row[position] for position in order]
