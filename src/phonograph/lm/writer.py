"""Write ARPA files that KenLM, SRILM and Kaldi read."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.files import StrPath, atomic_path
from phonograph.fsa.kernel_tools import inlined, kernel
from phonograph.fsa.ragged import Offsets, offsets_of
from phonograph.lm.model import LN_10, LOWEST, NgramModel, Ngrams

# At the libraries' own levels, packing takes far longer than estimating the model.
_PACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 4, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb", preset=0),
}
_LINES = 1 << 16
_DECIMALS = 6
_NUMBER_WIDTH = 16
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write_arpa(model: NgramModel, path: StrPath) -> None:
    """Write `model` atomically as UTF-8, packed if `path` ends in .gz, .bz2 or .xz."""
    pack = _PACKERS.get(Path(path).suffix.lower(), nullcontext)
    with atomic_path(path) as scratch, scratch.open("wb") as file, pack(file) as packed:
        packed.writelines(_render(model))


def _render(model: NgramModel) -> Iterator[bytes]:
    spellings = [word.encode() for word in model.words]
    letters, offsets = np.frombuffer(b"".join(spellings), np.uint8), offsets_of(list(map(len, spellings)))
    widths = np.diff(offsets) + 1
    yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in enumerate(model.counts, 1))
    for order, count in enumerate(model.counts, 1):
        yield b"\n\\%d-grams:\n" % order
        ngrams = model.ngrams(order)
        for first in range(0, count, _LINES):
            part = Ngrams._make(column[first : first + _LINES] for column in ngrams)
            text = np.empty(widths[part.words].sum() + 2 * _NUMBER_WIDTH * len(part.words), np.uint8)
            yield text[: _format(part, letters, offsets, text)].tobytes()
    yield b"\n\\end\\\n"


@kernel
def _format(ngrams: Ngrams, letters: NDArray[np.uint8], offsets: Offsets, text: NDArray[np.uint8]) -> int:
    """Write a line for each n-gram into `text`, and return their length."""
    end = 0
    for row in range(len(ngrams.words)):
        end = _put_log10(ngrams.scores[row], text, end)
        for column in range(ngrams.words.shape[1]):
            text[end], end = _SPACE if column else _TAB, end + 1
            for index in range(offsets[ngrams.words[row, column]], offsets[ngrams.words[row, column] + 1]):
                text[end], end = letters[index], end + 1
        if ngrams.backoffs[row] != 0:
            text[end] = _TAB
            end = _put_log10(ngrams.backoffs[row], text, end + 1)
        text[end], end = _NEWLINE, end + 1
    return end


@inlined
def _put_log10(score: float, text: NDArray[np.uint8], end: int) -> int:
    number = round(min(abs(score / LN_10), -LOWEST) * 10**_DECIMALS)
    if score < 0:
        text[end], end = _MINUS, end + 1
    point = end + 1 + (number >= 10 ** (_DECIMALS + 1)) + (number >= 10 ** (_DECIMALS + 2))
    point += number >= 10 ** (_DECIMALS + 3)
    text[point] = _POINT
    for place in range(point + _DECIMALS, end - 1, -1):
        if place != point:
            text[place], number = _ZERO + number % 10, number // 10
    return point + _DECIMALS + 1
