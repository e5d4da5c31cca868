"""The folder that a training writes: keeping other trainings out of it, and an earlier model in it safe."""

import filecmp
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from phonograph.errors import InputError
from phonograph.models.native.folder import G2P, LEXICON
from phonograph.train.job import WRITTEN

LOCK, BACKUP = ".lock", "earlier.bak"


@contextmanager
def occupy(output: Path) -> Iterator[None]:
    """Refuse the folder to any other training while the block runs. The system frees the lock of a killed process."""
    is_new = not output.exists()
    output.mkdir(parents=True, exist_ok=True)
    lock = FileLock(output / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError.at(output, "another training is writing to this folder. Wait, or give another.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes no open file, and there releasing the lock removes it.
            (output / LOCK).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):  # It goes only if it is empty.
                output.rmdir()


def back_up_model(output: Path, new: Path, written: Sequence[str] = WRITTEN) -> Path | None:
    """Copy the model in `output` to a folder of its own, and return that, unless the `new` one has all that it has."""
    present = [output / name for name in written if (output / name).exists()]
    files = [file for path in present for file in (path, *path.rglob("*")) if file.is_file()]
    names = [str(file.relative_to(output)) for file in files]
    if filecmp.cmpfiles(output, new, names, shallow=False)[0] == names:
        return None
    backup = next(path for number in count() if not (path := output / f"{BACKUP}{number or ''}").exists())
    for name in names:
        (backup / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(output / name, backup / name)
    return backup


def remove_earlier_words(output: Path, staged: Path) -> None:
    """A model that this one replaces may have had pronunciations, which would be used or shared with it."""
    if not (staged / LEXICON).exists():
        (output / LEXICON).unlink(missing_ok=True)
    if not (staged / G2P).exists():
        shutil.rmtree(output / G2P, ignore_errors=True)
