"""A Hugging Face model's export: made once, and from then on run without torch or transformers."""

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import needs_extra
from phonograph.files import atomic_folder
from phonograph.files.digests import cache_entry
from phonograph.models.hub.download import Card, identify, model_files
from phonograph.runtime.onnx import open_network

RunNetwork = Callable[[NDArray[np.float32]], NDArray[np.float32]]

VERSION = 4
_MOST_DRIFT = 0.1  # Of the logits on a test sound, as a share of their spread.


class OnnxNetwork:
    """Takes samples, and returns logits, frames x tokens."""

    def __init__(self, folder: Path, card: Card, threads: int) -> None:
        self._session = open_network(folder / "model.onnx", threads=threads)
        self._normalizes = card.normalizes

    def __call__(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._normalizes:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        return self._session.run(None, {"samples": samples[None]})[0][0]


def load_network(folder: Path, name: str, *, exact: bool, threads: int) -> tuple[RunNetwork, Card]:
    """Return the export if there is or can be one, and `exact` allows; otherwise the original."""
    if exact:
        return _load_original(folder, name, None, threads)
    entry = cache_entry("models", key=f"{VERSION} {identify(model_files(folder))}")
    with suppress(Exception):  # Absent or damaged; ONNX Runtime's errors have no common base but this.
        card = Card(**json.loads((entry / "card.json").read_bytes()))
        return OnnxNetwork(entry, card, threads), card
    return _load_original(folder, name, entry, threads)


def _load_original(folder: Path, name: str, entry: Path | None, threads: int) -> tuple[RunNetwork, Card]:
    """Load the model with transformers, and export it to `entry` if that is given."""
    with needs_extra("hub", f'The model "{name}"'):
        from phonograph.models.hub.quantise import export
        from phonograph.models.hub.torch import TorchNetwork

    original = TorchNetwork(folder, name)
    card = original.describe()
    if entry is None or not original.reads_samples:
        return original, card
    try:
        with atomic_folder(entry) as scratch:
            export(original.module, scratch / "model.onnx")
            _compare(OnnxNetwork(scratch, card, threads), original)
            (scratch / "card.json").write_text(json.dumps(card._asdict()))
        return OnnxNetwork(entry, card, threads), card
    except Exception as error:  # Whatever keeps an architecture from being exported, the original still works.
        warnings.warn(f"{name} could not be exported, so it runs more slowly ({str(error)[:200]}).", stacklevel=2)
        return original, card


def _compare(export: RunNetwork, original: RunNetwork) -> None:
    """Tracing can freeze a length into a graph, so the test sound has another."""
    times = np.arange(20_000, dtype=np.float32)
    sound = np.sin(times**2 / 9e4) * np.sin(times / 700)
    ours, theirs = export(sound), original(sound)
    if ours.shape != theirs.shape or not np.std(ours - theirs) <= _MOST_DRIFT * np.std(theirs):
        raise ValueError("the export gives other scores")
