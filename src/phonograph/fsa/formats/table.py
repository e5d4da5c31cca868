"""Lines of numbers, which both text forms are."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.files import split_lines
from phonograph.fsa.ragged import Ints

# Kernels keep an array entry for each state, so a stray huge number must not pass for a state.
MAX_UNUSED_STATES = 10_000_000


def check_num_states(num_states: int, num_arcs: int) -> None:
    if not 0 <= num_states <= 2 * num_arcs + MAX_UNUSED_STATES:
        raise InputError(
            f"it names state {num_states - 1:,}, but has only {num_arcs:,} arcs. Number the states densely."
        )


class LineError(InputError):
    def __init__(self, number: int, finding: str) -> None:
        super().__init__(f"line {number}: {finding}")


class Table(NamedTuple):
    """The lines that are not blank, split at white space, and their numbers."""

    numbers: NDArray[np.int64]
    rows: list[tuple[str, ...]]

    @classmethod
    def parse(cls, text: str) -> "Table":
        rows = [tuple(line.split()) for line in split_lines(text.removeprefix("\ufeff"))]
        return cls(np.arange(1, len(rows) + 1), rows).where(np.fromiter(map(bool, rows), bool))

    @property
    def widths(self) -> NDArray[np.int64]:
        return np.fromiter(map(len, self.rows), np.int64)

    def where(self, wanted: NDArray[np.bool_]) -> "Table":
        return Table(self.numbers[wanted], list(compress(self.rows, wanted.tolist())))

    def refuse(self, wrong: NDArray[np.bool_], finding: str) -> None:
        """Raise an error for the first wrong line, if there is one."""
        if wrong.any():
            row = wrong.argmax()
            raise LineError(self.numbers[row], f'{finding}, in "{" ".join(self.rows[row])[:80]}".')

    def integers(self, column: int, what: str, lowest: int = 0) -> Ints:
        values = self.reals(column, what)
        self.refuse(
            ~((values >= lowest) & (values < 2**31 - 1) & (values == np.floor(values))), f"the {what} is impossible"
        )
        return values.astype(np.int32)

    def reals(self, column: int, what: str) -> NDArray[np.float64]:
        """Return a column, with 0 where a line ends before it."""
        cells = [row[column] if column < len(row) else "0" for row in self.rows]
        try:
            values = np.array(cells, np.float64)
        except ValueError:
            values = np.array([_number_or_nan(cell) for cell in cells])
        self.refuse(np.isnan(values), f"the {what} is not a number")
        return values


def _number_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def format_lines(columns: Iterable[Sequence[object] | NDArray]) -> list[str]:
    """Return a line for each row. A float32 gets the fewest digits that read back as the same number."""
    cells = [column.astype(str).tolist() if isinstance(column, np.ndarray) else column for column in columns]
    return list(map(" ".join, zip(*cells, strict=True)))


def join_lines(*parts: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in chain(*parts))
