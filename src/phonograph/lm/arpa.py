"""ARPA files, in the dialects that toolkits and editors leave."""

import codecs
import re
import warnings
from collections.abc import Iterator
from itertools import chain

import numpy as np

from phonograph.errors import InputError
from phonograph.files import StrPath, decode_text, read_blocks, read_text
from phonograph.lm.build import build_model
from phonograph.lm.model import END, MARKERS, START, UNKNOWN, NgramModel, Ngrams
from phonograph.lm.scan import Stop, WordIndex, scan

MAX_ORDER = 16
MAX_NGRAMS = 10**9
MAX_BYTES = 1 << 36
MAX_UTF16_BYTES = 1 << 28  # Such a file is read whole.
_MAX_SLACK = 1 << 20  # For a line, for the text before the counts, and for the blank lines of a section.
_MAX_BYTES_PER_NGRAM = 1 << 10

_COUNT = re.compile(rb"ngram\s*(\d{1,9})\s*=\s*(\d{1,18})")
_UNIGRAM = re.compile(rb"^[\0-\t\v- ]*[!-\xff]+[\0- ]+([!-\xff]+)", re.MULTILINE)
_STAND_INS = {START: -99, END: 0, UNKNOWN: -100}  # KenLM's score for a missing <unk>.
_OTHER_FORMATS = {
    (b"mmap lm",): "a KenLM binary",
    (b"Trie Language Model",): "a Sphinx binary",
    (b"\xd6\xfd\xb2~",): "an FST",
    # The first two look like ARPA files, but their numbers are not the model's scores.
    (b"iARPA", b"qARPA", b"blmt", b"Qblmt"): "in one of IRSTLM's own formats, which its `compile-lm` converts",
}


def read_arpa(path: StrPath, *, encoding: str | None = None) -> NgramModel:
    """Read an ARPA file, plain or packed with gzip, bzip2 or xz.

    A missing sentence marker is supplied, and a back-off weight on the top order ignored, each with a warning.

    Args:
        encoding: That of the words, where it is not recognised.

    Raises:
        InputError: If the file is cut short or malformed; the message names the line.
    """
    reader = _Reader(path, encoding)
    counts = reader.read_counts()
    orders = [reader.read_section(order, count) for order, count in enumerate(counts, 1)]
    reader.read_end()
    if orders[-1].backoffs.any():
        warnings.warn(
            f"{path}: the {len(orders)}-grams are the top order, so their back-offs are ignored.", stacklevel=2
        )
    try:
        return build_model(reader.words, orders)
    except InputError as error:
        raise InputError.at(path, f"{error}") from None
    except MemoryError:
        raise InputError.at(path, f"its {sum(counts):,} n-grams do not fit in memory.") from None


class _Reader:
    """Walks through a file in chunks of whole lines, and counts those for its messages."""

    def __init__(self, path: StrPath, encoding: str | None) -> None:
        self.path, self.encoding = path, encoding
        self.words: list[str] = []
        self.vocabulary = WordIndex.with_room_for(0)
        self.chunks = self._whole_lines()
        self.chunk, self.position, self.line_number = b"", 0, 0

    def read_counts(self) -> list[int]:
        self._fill()
        kind = next((kind for magic, kind in _OTHER_FORMATS.items() if self.chunk.lstrip().startswith(magic)), None)
        if kind or not (header := re.search(rb"(?im)^\s{0,99}\\data\\[ \t]*\n", self.chunk)):
            finding = f"this is {kind}" if kind else "no \\data\\ line was found"
            raise InputError.at(self.path, f"{finding}. Give an ARPA file, such as `phonograph train-lm` writes.")
        self.position, self.line_number = header.end(), self.chunk.count(b"\n", 0, header.end())
        counts: list[int] = []
        while match := _COUNT.fullmatch(self._peek().lower()):
            counts.append(int(match[2]))
            if int(match[1]) != len(counts):
                raise self._error(f"expected the count of {len(counts)}-grams.")
            if len(counts) > MAX_ORDER or sum(counts) > MAX_NGRAMS:
                raise self._error(f"the limits are the order {MAX_ORDER} and {MAX_NGRAMS:,} n-grams.")
            self._skip_line()
        if not counts:
            raise self._error('expected a count, such as "ngram 1=5000".')
        return counts

    def read_section(self, order: int, count: int) -> Ngrams:
        heading = f"\\{order}-grams:"
        if count or self._peek().lower() == heading.encode():
            self._expect(heading)
        room = count + len(MARKERS)
        try:
            ngrams = Ngrams(np.empty((room, order), np.int32), np.empty(room, np.float32), np.empty(room, np.float32))
            if order == 1:
                self.vocabulary = WordIndex.with_room_for(room)
        except MemoryError:
            raise self._error(f"{count:,} {order}-grams do not fit in memory.") from None
        self._scan(_first(ngrams, count))
        return _first(ngrams, self._add_markers(ngrams) if order == 1 else count)

    def read_end(self) -> None:
        self._expect("\\end\\")
        self._peek()  # A packed file's checksum comes after its last line.

    def _expect(self, heading: str) -> None:
        if self._peek().lower() != heading.encode():
            raise self._error(f"expected {heading}" if self._peek() else f"the file is cut short before {heading}")
        self._skip_line()

    def _scan(self, ngrams: Ngrams) -> None:
        (count, order), row, size, stop = ngrams.words.shape, 0, 0, Stop.END_OF_DATA
        spellings: list[bytes] = []
        while stop == Stop.END_OF_DATA and self._fill():
            data = np.frombuffer(self.chunk, np.uint8, offset=self.position)
            stop, used, lines, row = scan(data, self.vocabulary, ngrams, row)
            if order == 1:
                spellings += _UNIGRAM.findall(self.chunk, self.position, self.position + used)
            self.position, self.line_number, size = self.position + used, self.line_number + lines, size + used
            if size > _MAX_SLACK + row * _MAX_BYTES_PER_NGRAM:
                raise self._error("this section is mostly blank.")
        problems = {
            Stop.END_OF_DATA: f"the file is cut short after {row:,} of its {count:,} {order}-grams.",
            Stop.HEADING: f"the header announces {count:,} {order}-grams, but there are {row:,}.",
            Stop.TOO_MANY: f"there are more {order}-grams than the {count:,} that the header announces.",
            Stop.BAD_LINE: f"expected a log10 probability, {order} word(s) and perhaps a back-off. Is the file whole?",
            Stop.UNKNOWN_WORD: "one of these words is not among the 1-grams.",
            Stop.REPEATED_WORD: "this word is listed twice.",
        }
        if stop not in (Stop.END_OF_DATA, Stop.HEADING) or row < count:
            raise self._error(problems[stop])
        if spellings:
            self.words = decode_text(b"\n".join(spellings), self.path, encoding=self.encoding).split("\n")

    def _add_markers(self, unigrams: Ngrams) -> int:
        """Write the markers in lower case, supply the missing ones, and return the size of the vocabulary."""
        for marker in MARKERS:
            if marker in self.words:
                continue
            if marker.upper() in self.words:
                self.words[self.words.index(marker.upper())] = marker
                continue
            if marker != UNKNOWN:
                warnings.warn(f"{self.path}: the sentence marker {marker} is missing, so it was added.", stacklevel=4)
            line = f"{_STAND_INS[marker]} {marker}\n".encode()
            scan(np.frombuffer(line, np.uint8), self.vocabulary, unigrams, len(self.words))
            self.words.append(marker)
        return len(self.words)

    def _whole_lines(self) -> Iterator[bytes]:
        blocks = read_blocks(self.path, limit=MAX_BYTES)
        first = next(blocks, b"")
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            first, blocks, self.encoding = read_text(self.path, limit=MAX_UTF16_BYTES).encode(), iter(()), "utf_8"
        rest = b""
        for block in chain([first.removeprefix(codecs.BOM_UTF8)], blocks):
            block = rest + block
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n")
                block = block[:-1].replace(b"\r", b"\n") + block[-1:]  # The last may be half of a CRLF.
            cut = block.rfind(b"\n") + 1
            rest = block[cut:]
            if len(rest) > _MAX_SLACK:
                raise InputError.at(self.path, "a line is longer than 1 MiB, so this is no ARPA file.")
            yield block[:cut]
        yield rest + b"\n" if rest else b""

    def _fill(self) -> bool:
        """Move on to the next chunk if this one is used up, and tell whether anything is left."""
        if self.position == len(self.chunk):
            self.chunk, self.position = next(filter(None, self.chunks), b""), 0
        return bool(self.chunk)

    def _peek(self) -> bytes:
        """Move to the next line that is not blank and return it; at the end, return nothing."""
        skipped = 0
        while skipped < _MAX_SLACK and self._fill():
            line = self.chunk[self.position : self.chunk.index(b"\n", self.position)]
            if line.strip():
                return line.strip()
            skipped += len(line) + 1
            self._skip_line()
        return b""

    def _skip_line(self) -> None:
        self.position, self.line_number = self.chunk.index(b"\n", self.position) + 1, self.line_number + 1

    def _error(self, finding: str) -> InputError:
        line = self._peek()
        shown = f" It reads: {line[:80].decode(errors='replace')!r}" if line else ""
        return InputError(f"{self.path}, line {self.line_number + bool(line)}: {finding}{shown}")


def _first(ngrams: Ngrams, count: int) -> Ngrams:
    return Ngrams(ngrams.words[:count], ngrams.scores[:count], ngrams.backoffs[:count])
