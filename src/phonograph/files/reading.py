"""Reading text as people save it: in any usual encoding, packed or not, and within a limit of size."""

import codecs
import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import IO

from phonograph.errors import InputError

StrPath = str | os.PathLike[str]

MAX_BYTES = 1 << 30
MAX_LINE_BYTES = 1 << 26

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_USUAL_CODE_PAGE = "cp1252"
# The other code pages, each with the confidence that chardet needs to choose it. A few Western words can pass for
# anything, and most easily for another Latin alphabet.
_CODE_PAGES = dict.fromkeys(["cp1251", "koi8-r", "cp1253", "gb18030"], 0.04)
_CODE_PAGES |= dict.fromkeys(["cp1250", "cp1254", "cp1255", "cp1256", "cp874", "big5hkscs", "cp932", "cp949"], 0.1)
_JUDGED_WORDS = 10_000
_BLOCK_BYTES = 1 << 20
_UNPACKERS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\0": "lzma"} | {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}


def decode_text(data: bytes, name: StrPath, *, encoding: str | None = None) -> str:
    """Return bytes as text, without a byte order mark: in `encoding`, or else in any common one."""
    try:
        text = data.decode(encoding) if encoding else _decode_any(data)
    except LookupError as error:
        raise InputError.at(name, f'"{encoding}" is not the name of a text encoding.') from error
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError.at(name, f"this is not text in {encoding or 'any common encoding'}.")
    return text.removeprefix("\ufeff")


def _decode_any(data: bytes) -> str:
    with suppress(UnicodeError):
        return data.decode("utf-16" if data.startswith(_UTF16_MARKS) else "utf-8")
    from chardet import detect

    # The times and markup of a TextGrid or a subtitle file would outweigh its few words, so only those are shown,
    # and of them only the ones long enough to tell: Italian "è" and Russian "и" are the same byte.
    telling = (word for word in dict.fromkeys(data.split()) if len(word) > 3 and not word.isascii())
    words = b" ".join(islice(telling, _JUDGED_WORDS))
    found = detect(
        words, include_encodings=[_USUAL_CODE_PAGE, *_CODE_PAGES], compat_names=False, empty_input_encoding=None
    )
    name = found["encoding"] or ""
    return data.decode(name if found["confidence"] >= _CODE_PAGES.get(name, math.inf) else _USUAL_CODE_PAGE)


def read_blocks(path: StrPath, *, limit: int = MAX_BYTES) -> Iterator[bytes]:
    """Yield a file's bytes a megabyte at a time, unpacked if they are gzip, bzip2 or xz.

    Raises:
        InputError: If there are more than `limit` bytes, or the packed data is damaged.
    """
    with Path(path).open("rb") as file:
        _check_size(os.fstat(file.fileno()).st_size, limit, path)
        head = file.peek(8)
        unpacker = next((module for magic, module in _UNPACKERS.items() if head.startswith(magic)), None)
        size = 0
        for block in _unpack(file, unpacker, path) if unpacker else _blocks(file):
            size += len(block)
            _check_size(size, limit, path)
            yield block


def read_bytes(path: StrPath, *, limit: int = MAX_BYTES) -> bytes:
    """Return all that `read_blocks` yields."""
    content = io.BytesIO()
    with _refusing_overflow(path):
        content.writelines(_measured_blocks(path, limit, few=64))
    return content.getvalue()


def read_text(path: StrPath, *, encoding: str | None = None, limit: int = MAX_BYTES) -> str:
    """Return a plain or packed text file's content, with its line ends as they are."""
    with _refusing_overflow(path):
        return decode_text(read_bytes(path, limit=limit), path, encoding=encoding)


def read_lines(path: StrPath, *, encoding: str | None = None, limit: int = MAX_BYTES) -> Iterator[str]:
    """Yield the lines of what `read_text` returns, each with its end, without holding the whole file."""
    pieces = read_pieces(path, encoding=encoding, limit=limit)
    return chain.from_iterable(io.StringIO(text, newline="") for text in pieces)


def read_pieces(path: StrPath, *, encoding: str | None = None, limit: int = MAX_BYTES) -> Iterator[str]:
    """Yield a text in pieces of whole lines, about a megabyte each. UTF-16 comes as one piece."""
    blocks = _measured_blocks(path, limit, few=2)
    head = next(blocks, b"")
    # In UTF-16, the byte of a line end is also part of other characters.
    is_wide = b"\0" in head if encoding else head.startswith(_UTF16_MARKS)
    with _refusing_overflow(path):
        for piece in [b"".join([head, *blocks])] if is_wide else _whole_lines(chain([head], blocks), path):
            yield decode_text(piece, path, encoding=encoding)


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone; `str.splitlines` also splits at characters that occur inside a line."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK_BYTES), b"")


def _measured_blocks(path: StrPath, limit: int, *, few: int) -> Iterator[bytes]:
    """Return the blocks of a file. More than a `few` are first counted, so that a refusal takes no memory."""
    blocks = read_blocks(path, limit=limit)
    first = list(islice(blocks, few))
    if len(first) < few or not Path(path).is_file():
        return chain(first, blocks)
    for _ in blocks:
        pass
    return read_blocks(path, limit=limit)


def _whole_lines(blocks: Iterable[bytes], path: StrPath) -> Iterator[bytes]:
    begun = bytearray()
    for block in blocks:
        # A CR at the very end may be the first half of a CRLF.
        if end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
            yield bytes(begun) + block[:end]
            begun.clear()
        begun += block[end:]
        if len(begun) > MAX_LINE_BYTES:
            raise InputError.at(path, f"a line is longer than {MAX_LINE_BYTES >> 20} MiB, the limit for one.")
    yield bytes(begun)


@contextmanager
def _refusing_overflow(path: StrPath) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError.at(path, "there is not enough memory to read this file.") from None


def _unpack(file: IO[bytes], module: str, path: StrPath) -> Iterator[bytes]:
    import lzma
    import zlib

    try:
        with _refusing_overflow(path), import_module(module).open(file) as stream:
            yield from _blocks(stream)
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError.at(path, f"this compressed file is damaged or cut short ({error}).") from error


def _check_size(size: int, limit: int, path: StrPath) -> None:
    if size > limit:
        raise InputError.at(path, f"it holds more than {limit / 2**20:,.4g} MiB, the limit for such a file.")
