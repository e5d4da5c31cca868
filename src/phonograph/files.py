"""Reading text as people save it, and writing so that a failure never costs the old file."""

import codecs
import errno
import io
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import IO

from phonograph.errors import InputError

StrPath = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_BYTES = 1 << 30
MAX_LINE_BYTES = 1 << 26

_BLOCK_BYTES = 1 << 20
_UNPACKERS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\0": "lzma"} | {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}


def decode_text(data: bytes, name: StrPath, *, encoding: str | None = None) -> str:
    """Return bytes as text, without a byte order mark: in `encoding`, or else UTF-8, UTF-16 or Windows-1252."""
    try:
        text = data.decode(encoding) if encoding else _decode_any(data)
    except LookupError as error:
        raise InputError(f'{name}: "{encoding}" is not the name of a text encoding.') from error
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(f"{name}: this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}.")
    return text.removeprefix("\ufeff")


def _decode_any(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # With an empty sample to judge, the first encoding that fits all the bytes wins. Judged by how plausible
    # the text looks, "£13.60" in UTF-8 passes for "Â£13.60" in Windows-1252.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    return None if match is None else str(match)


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
    is_wide = b"\0" in head if encoding else head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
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
            raise InputError(f"{path}: a line is longer than {MAX_LINE_BYTES >> 20} MiB, the limit for one.")
    yield bytes(begun)


@contextmanager
def _refusing_overflow(path: StrPath) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{path}: there is not enough memory to read this file.") from None


def _unpack(file: IO[bytes], module: str, path: StrPath) -> Iterator[bytes]:
    import lzma
    import zlib

    try:
        with _refusing_overflow(path), import_module(module).open(file) as stream:
            yield from _blocks(stream)
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: this compressed file is damaged or cut short ({error}).") from error


def _check_size(size: int, limit: int, path: StrPath) -> None:
    if size > limit:
        raise InputError(f"{path}: it holds more than {limit / 2**20:,.4g} MiB, the limit for such a file.")


def check_not_input(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Refuse an `output` that is one of `inputs` under any name: through a link, or in another letter case."""
    if not Path(output).exists():
        return
    for source in inputs:
        if source is not None and Path(source).exists() and Path(output).samefile(source):
            raise InputError(f"{output}: this output would replace the input {source}. Choose another place for it.")


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a scratch name beside `path`, with the same suffix, which replaces `path` if the block succeeds.

    A device or a pipe, such as /dev/stdout, cannot be replaced, so it is yielded itself.
    """
    target = Path(path)
    mode = _mode_of_writable(target)
    if mode and not stat.S_ISREG(mode):
        yield target
        return
    scratch = _scratch_name(real := target.resolve() if target.is_symlink() else target, target.suffix)
    try:
        if not mode:
            real.parent.mkdir(parents=True, exist_ok=True)
        elif not mode & stat.S_IROTH:
            scratch.touch(0o600)
        yield scratch
        if mode:
            scratch.chmod(stat.S_IMODE(mode))
        scratch.replace(real)
    except BaseException as error:
        with suppress(OSError):
            scratch.unlink()
        _rename_in(error, scratch, path)
        raise


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """Yield an empty scratch folder, whose files appear in `path` only if the block succeeds.

    A new folder appears whole. In one that exists, the files are renamed into place once all are written,
    and files of other names stay.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
    scratch = _scratch_name(target / "inside" if target.exists() else target)
    try:
        scratch.mkdir(parents=True)
        yield scratch
        _move_into(scratch, target)
    except OSError as error:
        _rename_in(error, scratch, path)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 atomically, with the line ends that `text` has."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def create_text(path: StrPath, text: str) -> None:
    """Write UTF-8 atomically unless `path` exists, so that of several processes only the first one writes."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch_name(target)
    try:
        scratch.write_text(text, encoding="utf-8", newline="")
        with suppress(OSError):
            target.hardlink_to(scratch)
        if not target.exists():  # a file system without hard links
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _mode_of_writable(path: Path) -> int:
    """Return a file's mode, or 0 if there is none. A rename would replace even one that is write-protected."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return 0
    if stat.S_ISDIR(mode) or not os.access(path, os.W_OK):
        code = errno.EISDIR if stat.S_ISDIR(mode) else errno.EACCES
        raise OSError(code, os.strerror(code), str(path))
    return mode


def _scratch_name(beside: Path, suffix: str = "") -> Path:
    return beside.with_name(f".{os.urandom(6).hex()}.partial{suffix}")


def _rename_in(error: BaseException, scratch: Path, path: StrPath) -> None:
    """Make a system's error name the user's file, where it names the scratch one or, like a full disk, none."""
    if isinstance(error, OSError) and error.errno:
        error.filename = str(error.filename or scratch).replace(str(scratch), str(path))


def _move_into(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in list(source.iterdir()):
            _move_into(entry, target / entry.name)
    else:
        source.replace(target)
