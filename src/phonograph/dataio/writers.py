"""Writing manifests and plain text."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Number
from pathlib import Path
from typing import IO, Any

from phonograph.dataio.tables import Table, read_table
from phonograph.errors import InputError
from phonograph.files import StrPath, check_not_input, write_text
from phonograph.tensors import is_tensor, to_python

_PLAIN = (str, float, int)
_NEEDS_QUOTES = re.compile(r'^ |[",\r\n]').search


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
        self._blank = dict.fromkeys(self.fields, "")
        self._ids: set[str] = set()
        self._outstream = outstream
        outstream.write(_csv_line(self.fields))

    def set_default(self, field: str, value: Any) -> None:
        """Give a column a value for the rows that do not name it."""
        self._check_names([field])
        self.defaults[field] = value

    def write(self, *args: Any, **kwargs: Any) -> None:
        """Write a row: a value for every column in order, or the `ID` and any others by name."""
        cells = [f"{value}" if type(value) in _PLAIN else _cell(value) for value in self._in_order(args, kwargs)]
        if cells[0] in self._ids or not cells[0]:
            raise _bad_id(cells[0])
        self._outstream.write("\n" + _csv_line(cells))
        self._ids.add(cells[0])

    def write_batch(self, *args: Iterable[Any], **kwargs: Iterable[Any]) -> None:
        """Write rows, given as for `write` but with a list for each column. If one is wrong, none is written."""
        if not args and not kwargs:
            return
        given = [
            [f"{value}" if type(value) in _PLAIN else _cell(value) for value in column]
            for column in (*args, *kwargs.values())
        ]
        if len(lengths := set(map(len, given))) > 1:
            raise InputError(f"The columns of a batch must be equally long, but have {sorted(lengths)} values.")
        self._in_order(args, kwargs)
        named = dict(zip(kwargs or self.fields, given, strict=True))
        columns = [named.get(name) or [_cell(self.defaults.get(name))] * len(given[0]) for name in self.fields]
        ids: set[str] = set()
        for name in columns[0]:
            if name in ids or name in self._ids or not name:
                raise _bad_id(name)
            ids.add(name)
        self._outstream.write("".join(["\n" + _csv_line(row) for row in zip(*columns, strict=True)]))
        self._ids |= ids

    def _in_order(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Iterable[Any]:
        if not kwargs and len(args) == len(self.fields):
            return args
        if args or "ID" not in kwargs:
            raise InputError(f"Give all {len(self.fields)} fields in order, or the ID and any others by name.")
        row = {**self._blank, **self.defaults, **kwargs}
        if len(row) > len(self.fields):
            self._check_names(row)
        return row.values()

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
        raise InputError(f"{target}: no files were given to merge into it.")
    check_not_input(target, paths)
    tables = [read_table(path, ["ID"], required=False) for path in paths]
    ids: list[str] = []
    bodies = [_body(table, tables[0], ids) for table in tables]
    write_text(target, "".join([_csv_line(tables[0].columns), "\n", *bodies]))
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
    if is_tensor(value):
        value = (value.float() if value.is_floating_point() and value.itemsize < 4 else value).numpy(force=True)
    if hasattr(value, "flat"):
        return " ".join(map(str, value.flat))
    return "" if value is None else str(value)


def _csv_line(cells: Sequence[str]) -> str:
    line = ",".join(cells)
    if line.count(",") >= len(cells) or '"' in line or "\n" in line or "\r" in line or ", " in line or line[:1] == " ":
        return ",".join(['"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES(cell) else cell for cell in cells])
    return line


def _body(table: Table, model: Table, ids: list[str]) -> str:
    """Return a table's rows in the columns of `model`, and add their IDs to `ids`."""
    lines = table.lines[table.header_line :]
    text, key = "".join(lines), model.find("ID")
    if (table.columns, table.separator, key) == (model.columns, ",", 0) and '"' not in text and "\r" not in text:
        ids += filter(str.strip, [line.partition(",")[0] for line in lines])
        return text + "\n" if text and text[-1] != "\n" else text
    rows = list(_rows_like(table, model))
    ids += [] if key is None else [row[key] for row in rows]
    return "".join([_csv_line(row) + "\n" for row in rows])


def _rows_like(table: Table, model: Table) -> Iterator[list[str]]:
    order = [position for name in model.columns if (position := table.find(name)) is not None]
    if not len(order) == len(model.columns) == len(table.columns):
        raise InputError(f"{table.path}: its columns are {table.columns}, but {model.path} has {model.columns}.")
    duration = None if table.separator == "," else table.find("duration")
    for _, row in table.rows():
        if isinstance(row, InputError):
            raise row
        if duration is not None:
            row[duration] = row[duration].replace(",", ".")
        yield [row[position] for position in order]
