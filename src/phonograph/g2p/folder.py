"""A pronunciation model on disk."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phonograph.errors import InputError, PhonographError
from phonograph.files import StrPath

VERSION = 1
ENGLISH = Path(__file__).parent / "models" / "english"

SETTINGS = "g2p.json"
DICTIONARY = "dictionary.gz"
NETWORK = "letters.onnx"
NGRAMS = "letters.npz"
TRAINED_FILES = (SETTINGS, DICTIONARY, NETWORK, NGRAMS)
HOMOGRAPHS = "homographs.json"
HOMOGRAPH_NETWORK = "homographs.onnx.gz"
HOMOGRAPH_VOCABULARY = "homograph_vocabulary.gz"


def find_model(model: StrPath) -> Path:
    """Return the folder of "english" or of what `train-g2p` wrote, if this release can read it."""
    if model == "english":
        return ENGLISH
    folder = Path(model)
    if not (folder / SETTINGS).is_file():
        raise InputError(
            f'{model}: this is no pronunciation model. Use "english", or a folder that `phonograph train-g2p` wrote.'
        )
    with reading(folder):
        if (version := read_settings(folder)["version"]) > VERSION:
            raise InputError(f"{model}: this model has format {version}, which needs a newer phonograph.")
    return folder


def read_settings(folder: Path) -> dict[str, Any]:
    return json.loads((folder / SETTINGS).read_bytes())


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Name the model when one of its files cannot be read: JSON, gzip, zip and ONNX each fail in their own way."""
    try:
        yield
    except PhonographError:
        raise
    except Exception as error:
        raise InputError(f"{folder}: this model is damaged ({error}). Copy or train it again.") from error
