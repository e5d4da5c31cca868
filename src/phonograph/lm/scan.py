"""The inner loop of the ARPA reader: lines of bytes to scores and word ids."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.kernel_tools import bare_kernel, inlined
from phonograph.lm.model import LN_10, LOWEST, Ngrams

_NEWLINE, _SPACE, _BACKSLASH, _PLUS, _MINUS, _POINT, _COMMA, _ZERO, _E, _I, _N = b"\n \\+-.,0ein"
_LOWER_CASE = 32  # The bit that makes an ASCII letter small.


class Stop(IntEnum):
    """Why scanning stopped."""

    END_OF_DATA = 0
    HEADING = 1
    TOO_MANY = 2
    BAD_LINE = 3
    UNKNOWN_WORD = 4
    REPEATED_WORD = 5


class WordIndex(NamedTuple):
    """A hash table of words, which are told apart by a 64-bit hash as in KenLM. Its size is a power of two."""

    hashes: NDArray[np.uint64]
    ids: NDArray[np.int32]

    @classmethod
    def with_room_for(cls, words: int) -> Self:
        size = 4 << words.bit_length()
        return cls(np.zeros(size, np.uint64), np.zeros(size, np.int32))


@bare_kernel
def scan(data: NDArray[np.uint8], vocabulary: WordIndex, ngrams: Ngrams, row: int) -> tuple[int, int, int, int]:
    """Read whole lines into `ngrams` from `row` on. Unigrams define the words, whose ids are their rows.

    Returns:
        A `Stop`, the start of the line that caused it, the number of lines before that one, and the next free row.
    """
    order, position, lines = ngrams.words.shape[1], 0, 0
    while position < len(data):
        start, position = position, _skip_spaces(data, position)
        if data[position] == _BACKSLASH:
            return Stop.HEADING.value, start, lines, row
        if data[position] != _NEWLINE:
            if row == len(ngrams.scores):
                return Stop.TOO_MANY.value, start, lines, row
            score, position = _number(data, position)
            for column in range(order):
                if data[position] == _NEWLINE:
                    return Stop.BAD_LINE.value, start, lines, row
                word, position = _word(data, position)
                slot = _slot(vocabulary, word)
                if (vocabulary.hashes[slot] == word) == (order == 1):
                    return (Stop.REPEATED_WORD if order == 1 else Stop.UNKNOWN_WORD).value, start, lines, row
                if order == 1:
                    vocabulary.hashes[slot], vocabulary.ids[slot] = word, row
                ngrams.words[row, column] = vocabulary.ids[slot]
            backoff = 0.0
            if data[position] != _NEWLINE:
                backoff, position = _number(data, position)
            if not (score < 1 and backoff < 1000) or data[position] != _NEWLINE:
                return Stop.BAD_LINE.value, start, lines, row
            ngrams.scores[row], ngrams.backoffs[row] = max(score, LOWEST) * LN_10, max(backoff, LOWEST) * LN_10
            row += 1
        position, lines = position + 1, lines + 1
    return Stop.END_OF_DATA.value, position, lines, row


@inlined
def _skip_spaces(data: NDArray[np.uint8], position: int) -> int:
    while data[position] <= _SPACE and data[position] != _NEWLINE:
        position += 1
    return position


@inlined
def _word(data: NDArray[np.uint8], position: int) -> tuple[np.uint64, int]:
    """Return a field's FNV-1a hash, and the start of the next field."""
    value = np.uint64(0xCBF29CE484222325)
    while data[position] > _SPACE:
        value = (value ^ np.uint64(data[position])) * np.uint64(0x100000001B3)
        position += 1
    return value, _skip_spaces(data, position)


@inlined
def _slot(vocabulary: WordIndex, word: np.uint64) -> int:
    mask = len(vocabulary.hashes) - 1
    slot = np.int64(word ^ (word >> np.uint64(32))) & mask
    while vocabulary.hashes[slot] != word and vocabulary.hashes[slot] != 0:
        slot = (slot + 1) & mask
    return int(slot)


@inlined
def _number(data: NDArray[np.uint8], position: int) -> tuple[float, int]:
    """Return a field's value, or NaN, and the start of the next field. `-inf` is read as -99."""
    value, position = _decimal(data, position)
    letter = data[position] | _LOWER_CASE
    if letter == _E:
        exponent, position = _decimal(data, position + 1)
        value *= 10.0**exponent
    elif letter == _I and data[position - 1] == _MINUS and data[position + 1] | _LOWER_CASE == _N:
        return -99.0, _word(data, position)[1]
    return value if data[position] <= _SPACE else np.nan, _skip_spaces(data, position)


@inlined
def _decimal(data: NDArray[np.uint8], position: int) -> tuple[float, int]:
    sign = -1.0 if data[position] == _MINUS else 1.0
    position += data[position] == _MINUS or data[position] == _PLUS
    value, divisor, growth, digits = 0.0, 1.0, 1.0, 0
    while True:
        digit = np.int64(data[position]) - _ZERO
        if 0 <= digit <= 9:
            value, divisor, digits = value * 10 + digit, divisor * growth, digits + 1
        elif growth == 1 and (data[position] == _POINT or data[position] == _COMMA):
            growth = 10.0
        else:
            return sign * value / divisor if digits else np.nan, position
        position += 1
