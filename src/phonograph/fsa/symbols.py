"""Names for labels."""

import re
from collections.abc import Iterable, Iterator
from typing import Self, overload

import numpy as np

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, write_text

EPSILON = "<eps>"
MAX_ID = 2**31 - 1

# Only a space or a tab ends a symbol: other white space, such as a no-break space, may be one.
_ENTRY = re.compile(r"[ \t]*([^\t]*?)[ \t]+([0-9]{1,10})[ \t]*")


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
    def from_str(cls, text: str, name: StrPath = "The symbol table") -> Self:
        """Read lines of a symbol and its id."""
        table = cls()
        table._ids, table._symbols = {}, {}
        for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
            if entry := _ENTRY.fullmatch(line):
                try:
                    table.add(entry[1], int(entry[2]))
                except InputError as error:
                    raise InputError(f"{name}, line {number}: {error}") from None
            elif line.strip():
                raise InputError(f"{name}, line {number}: expected a symbol and its id, but found {line[:60]!r}.")
        if 0 not in table:
            if EPSILON in table:
                raise InputError(f"{name}: {EPSILON} has the id {table[EPSILON]}, but epsilon is always 0.")
            table.add(EPSILON, 0)
        return table

    @classmethod
    def from_file(cls, path: StrPath, *, encoding: str | None = None) -> Self:
        return cls.from_str(read_text(path, encoding=encoding), path)

    def to_str(self) -> str:
        return "".join(f"{self._symbols[number]} {number}\n" for number in self.ids)

    def to_file(self, path: StrPath) -> None:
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
        if not symbol or not 0 <= index <= MAX_ID:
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

    get = __getitem__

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
        return self._ids.items()

    @property
    def ids(self) -> list[int]:
        """All ids, sorted."""
        return sorted(self._symbols)

    @property
    def symbols(self) -> list[str]:
        """All symbols, sorted."""
        return sorted(self._ids)
