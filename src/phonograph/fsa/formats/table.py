"""Lines of numbers, which both text forms are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.ragged import Doubles, Ints, Mask, Offsets, Ragged, offsets_of

MAX_COLUMNS = 64
# Kernels keep an array entry for each state, so a stray huge number must not pass for a state.
MAX_UNUSED_STATES = 10_000_000

_BLOCK_LINES = 1 << 15
_LIST = re.compile(r"\[((?>(?:[ \t]*+-?[0-9]{1,9}+(?!-|[0-9]))*))[ \t]*\]")
_PIECE = re.compile(r".{1,1000000}[^\n]*\n?", re.DOTALL)


def check_num_states(num_states: int, num_arcs: int) -> None:
    if not 0 <= num_states <= 2 * num_arcs + MAX_UNUSED_STATES:
        raise InputError(
            f"it names state {num_states - 1:,}, but has only {num_arcs:,} arcs. Number the states densely."
        )


class LineError(InputError):
    def __init__(self, number: int, finding: str) -> None:
        super().__init__(f"line {number}: {finding}")


class NumberLines(NamedTuple):
    """The lines that are not blank.

    Attributes:
        numbers, starts, widths: For each line its number, its first cell, and how many cells it has.
        is_plain: Whether a line has digits alone, with no sign, point or list.
        cells: NaN stands for the next of the `lists`, such as `[ 3 4 ]`.
    """

    numbers: Offsets
    starts: Offsets
    widths: NDArray[np.integer]
    is_plain: Mask
    cells: Doubles
    lists: Sequence[list[int]]

    @classmethod
    def parse(cls, text: str | Iterable[str]) -> "NumberLines":
        """Read a text, or its pieces of whole lines."""
        if isinstance(text, str):
            text = (piece[0] for piece in _PIECE.finditer(text.removeprefix("\ufeff")))
        lists: list[list[int]] = []
        parts, num_lines = [], 0
        for piece in chain(text, [""]):
            widths, is_plain, cells = _parse_piece(piece, num_lines, lists)
            filled = np.flatnonzero(widths)
            parts.append((filled + num_lines + 1, widths[filled].astype(np.uint8), is_plain[filled], cells))
            num_lines += len(widths) - 1
        numbers, widths, is_plain, cells = map(np.concatenate, zip(*parts, strict=True))
        return cls(numbers, offsets_of(widths)[:-1], widths, is_plain, cells, lists)

    def where(self, wanted: Mask) -> "NumberLines":
        return NumberLines(
            self.numbers[wanted], self.starts[wanted], self.widths[wanted], self.is_plain[wanted], *self[4:]
        )

    def row(self, index: int) -> Doubles:
        return self.cells[self.starts[index] :][: self.widths[index]]

    def refuse(self, wrong: Mask, finding: str) -> None:
        """Raise an error for the first wrong line, if there is one."""
        if wrong.any():
            index = int(wrong.argmax())
            line = " ".join("[ ]" if np.isnan(cell) else f"{cell:.10g}" for cell in self.row(index))
            raise LineError(self.numbers[index], f'{finding}, in "{line[:80]}".')

    def column(self, column: int) -> Doubles:
        """Return a column, with 0 where a line ends before it."""
        values = self.cells.take(self.starts + column, mode="clip")
        values[self.widths <= column] = 0
        return values

    def integers(self, column: int, what: str, lowest: int = 0) -> Ints:
        values = self.column(column)
        is_possible = (values >= lowest) & (values < 2**31 - 1) & (values == np.floor(values))
        self.refuse(~is_possible, f"the {what} is impossible")
        return values.astype(np.int32)

    def reals(self, column: int, what: str) -> Doubles:
        values = self.column(column)
        self.refuse(np.isnan(values), f"the {what} is not a number")
        return values

    def ragged(self, column: int) -> Ragged:
        self.refuse(~np.isnan(self.column(column)), "expected a list of labels, such as [ 3 4 ]")
        places = np.flatnonzero(np.isnan(self.cells)).searchsorted(self.starts + column)
        return Ragged.from_lists(self.lists).take(places)


def _parse_piece(text: str, lines_before: int, lists: list[list[int]]) -> tuple[Offsets, Mask, Doubles]:
    """Return each line's width, whether it is plain, and all the cells. Add the lists to `lists`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = text if text.isascii() else re.sub(r"[^\S\n]", " ", text)
    codes = np.frombuffer(f"\n{_mark_lists(text)}\n".encode(errors="replace"), np.uint8)
    ends, is_blank = np.flatnonzero(codes == ord("\n")), codes <= ord(" ")
    starts_cell = np.append(False, is_blank[:-1] & ~is_blank[1:])
    widths = np.add.reduceat(starts_cell, ends[:-1], dtype=np.int32)
    if widths.max() > MAX_COLUMNS:
        raise LineError(lines_before + int(widths.argmax()) + 1, f"it has over {MAX_COLUMNS} columns, so it is no arc.")
    if (content := _read_cells(text)) is None:
        number, line = next(each for each in enumerate(text.split("\n"), lines_before + 1) if not _read_cells(each[1]))
        raise LineError(number, f"expected numbers, but found {line.strip()[:80]!r}. Labels must be ids, not symbols.")
    lists += content[1]
    return widths, ~np.logical_or.reduceat(~is_blank & (codes - ord("0") > 9), ends[:-1]), content[0]


def _mark_lists(text: str) -> str:
    return _LIST.sub(" nan ", text) if "[" in text else text


def _read_cells(text: str) -> tuple[Doubles, list[list[int]]] | None:
    """Return the cells and the lists, or None if the text holds anything else."""
    line = _mark_lists(text).replace("\n", " ")
    try:
        cells = np.loadtxt([line], comments=None, ndmin=1) if line.strip() else np.zeros(0)
    except ValueError:
        return None
    lists = [list(map(int, items.split())) for items in _LIST.findall(text)] if "[" in text else []
    return (cells, lists) if np.isnan(cells).sum() == len(lists) else None


def format_lines(columns: Sequence[NDArray | Ragged]) -> Iterator[str]:
    """Yield a line for each row, in blocks. A float32 gets the fewest digits that read back as the same number."""
    for start in range(0, len(columns[0]), _BLOCK_LINES):
        block = [_cells(column[start : start + _BLOCK_LINES]) for column in columns]
        cells: list[object] = [None] * (len(block) * len(block[0]))
        for place, own in enumerate(block):
            cells[place :: len(block)] = own
        yield (" ".join(["%s"] * len(block)) + "\n") * len(block[0]) % tuple(cells)


def _cells(values: NDArray | Ragged) -> list[object]:
    if isinstance(values, Ragged):
        return [" ".join(["[", *map(str, row), "]"]) for row in values.tolist()]
    if values.dtype.kind == "i":
        return values.tolist()
    distinct, places = np.unique(values.view(np.int32), return_inverse=True)
    return distinct.view(np.float32).astype(str).astype(object)[places].tolist()
