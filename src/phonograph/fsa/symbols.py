"""Names for labels."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, overload

import numpy as np

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines, write_text

EPSILON = "<eps>"
MAX_ID = 2**31 - 1
MAX_BYTES = 64 << 20

# Only a space or a tab ends a symbol: other white space, such as a no-break space, may be one.
_ENTRY = re.compile(r"[ \t]*([^ \t]+)[ \t]+([0-9]{1,10})[ \t]*")
_SEPARATOR = re.compile(r"[ \t\r\n]")


class UnknownSymbolError(InputError, KeyError):
    """A table lacks a symbol or an id."""

    __str__ = InputError.__str__


class SymbolTable:
    """Symbols and their ids, both ways: `table[x]` and `x in table` go by id for an integer, and else by symbol.

    Id 0 is always there, as `<eps>` unless it was given another name.
    """

    def __init__(self, symbols: Iterable[str] = ()) -> None:
        """Number `symbols` from 1."""
        self._ids = {symbol: number for number, symbol in enumerate(dict.fromkeys([EPSILON, *symbols]))}
        self._symbols = dict(enumerate(self._ids))
        self._next_id = len(self._ids)

    @classmethod
    def from_ids(cls, ids: Mapping[str, int]) -> Self:
        """Return the table of these symbols and ids."""
        table = cls._blank()
        for symbol, number in ids.items():
            table.add(symbol, number)
        return table._with_epsilon()

    @classmethod
    def from_str(cls, text: str, name: StrPath = "The symbol table") -> Self:
        """Read lines of a symbol and its id. Errors call the text by `name`."""
        table = cls._blank()
        for number, line in enumerate(split_lines(text.removeprefix("\ufeff")), 1):
            try:
                if entry := _ENTRY.fullmatch(line):
                    table.add(entry[1], int(entry[2]))
                elif line.strip():
                    raise InputError(f"expected a symbol and its id, but found {line[:60]!r}.")
            except InputError as error:
                raise InputError.at(name, f"{error!s:.300}", number) from None
        return table._with_epsilon()

    @classmethod
    def from_file(cls, path: StrPath, *, encoding: str | None = None) -> Self:
        """Read a file such as `words.txt`."""
        return cls.from_str(read_text(path, encoding=encoding, limit=MAX_BYTES), path)

    @classmethod
    def _blank(cls) -> Self:
        table = cls()
        table._ids, table._symbols = {}, {}
        return table

    def _with_epsilon(self) -> Self:
        if 0 not in self:
            self.add(EPSILON, 0)
        return self

    def to_str(self) -> str:
        """Return a line for each symbol and its id, in the order of the ids."""
        if spaced := next(filter(_SEPARATOR.search, self), None):
            raise InputError(f"The symbol {spaced!r} has white space in it, which a table's text cannot hold.")
        return "".join(f"{self._symbols[number]} {number}\n" for number in self.ids)

    def to_file(self, path: StrPath) -> None:
        """Write what `to_str` returns, atomically."""
        write_text(path, self.to_str())

    def add(self, symbol: str, index: int | None = None) -> int:
        """Return the id of `symbol`, giving it `index`, or the next free id, if it is new."""
        if symbol in self._ids:
            if index not in (None, self._ids[symbol]):
                raise InputError(f'"{symbol}" cannot have the id {index}, since it has the id {self._ids[symbol]}.')
            return self._ids[symbol]
        index = self._next_id if index is None else int(index)
        if index in self._symbols:
            raise InputError(f'"{symbol}" cannot have the id {index}, since "{self._symbols[index]}" has it.')
        if not (symbol and isinstance(symbol, str) and 0 <= index <= MAX_ID):
            raise InputError(f'"{symbol}" {index} is no entry: it takes a symbol, and an id from 0 to {MAX_ID}.')
        self._ids[symbol], self._symbols[index] = index, symbol
        self._next_id = max(self._next_id, index + 1)
        return index

    @overload
    def __getitem__(self, key: str) -> int: ...
    @overload
    def __getitem__(self, key: int) -> str: ...
    def __getitem__(self, key: str | int) -> str | int:
        if key not in self:
            raise UnknownSymbolError(f"The symbol table has no {key!r}.")
        return self._ids[key] if isinstance(key, str) else self._symbols[key]

    def get(self, key: str | int, default: Any = None) -> Any:
        """Return `table[key]`, or `default` if one is given and the key is missing."""
        return self[key] if default is None or key in self else default

    def __contains__(self, key: object) -> bool:
        return key in (self._symbols if isinstance(key, int | np.integer) else self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SymbolTable) and self._ids == other._ids

    def __repr__(self) -> str:
        return f"<SymbolTable: {len(self)} symbols>"

    def items(self) -> Iterable[tuple[str, int]]:
        """Return each symbol with its id."""
        return self._ids.items()

    @property
    def ids(self) -> list[int]:
        """All ids, sorted."""
        return sorted(self._symbols)

    @property
    def symbols(self) -> list[str]:
        """All symbols, sorted."""
        return sorted(self._ids)
