"""Parse an ARPA file once; afterwards, map its arrays from the cache, so that processes share them."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from phonograph.files import StrPath, atomic_folder
from phonograph.files.digests import cache_entry
from phonograph.fsa.beam import BackoffAutomaton
from phonograph.lm.arpa import read_arpa
from phonograph.lm.model import NgramModel

VERSION = 1
MIN_BYTES = 1 << 20  # A smaller file is parsed in no time.


def load_lm(path: StrPath, *, encoding: str | None = None) -> NgramModel:
    """Return what `read_arpa` does, through the cache. A damaged or read-only cache only costs time."""
    if Path(path).stat().st_size < MIN_BYTES:
        return read_arpa(path, encoding=encoding)
    folder = cache_entry("lm", files=[path], key=f"{VERSION} {encoding}")
    with suppress(OSError, ValueError, EOFError):
        return _map(folder)
    model = read_arpa(path, encoding=encoding)
    with suppress(OSError), atomic_folder(folder) as scratch:
        _store(model, scratch)
    return model


def _store(model: NgramModel, folder: Path) -> None:
    (folder / "model.json").write_text(json.dumps([model.counts, model.words]))
    for name, array in model.automaton._asdict().items():
        np.save(folder / f"{name}.npy", array)


def _map(folder: Path) -> NgramModel:
    counts, words = json.loads((folder / "model.json").read_text())
    # Copy-on-write counts as writable, so the kernels need not be compiled again for read-only arrays.
    arrays = (np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c")) for name in BackoffAutomaton._fields)
    return NgramModel(words, tuple(counts), BackoffAutomaton(*arrays))
