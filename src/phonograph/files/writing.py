"""Writing so that a failure never costs the old file, and an output never an input."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phonograph.errors import InputError
from phonograph.files.reading import StrPath

RECEIPTS = ".phonograph"  # The hidden folder, beside results, that tells what each was made from.


def check_not_input(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Refuse an `output` that is one of `inputs` under any name: through a link, or in another letter case."""
    if not Path(output).exists():
        return
    for source in inputs:
        if source is not None and Path(source).exists() and Path(output).samefile(source):
            raise InputError.at(output, f"this output would replace the input {source}. Choose another place for it.")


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
