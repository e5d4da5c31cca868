"""A pronunciation model on disk."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from phonograph.errors import InputError, PhonographError
from phonograph.files import StrPath
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.phoneset import PhoneSet, find_phone_set
from phonograph.text import Language, find_language

VERSION = 2
BUILT_IN = {"english": Path(__file__).parent / "models" / "english"}
MULTILINGUAL = "multilingual"  # The model that has a folder for each language, inside LANGUAGES.
LANGUAGES = Path(__file__).parent / "models" / "languages"

SETTINGS = "g2p.json"
DICTIONARY = "dictionary.gz"
NETWORK = "letters.onnx"
NGRAMS = "letters.npz"
TRAINED_FILES = (SETTINGS, DICTIONARY, NETWORK, NGRAMS)
WORD_RANKS = "words.gz"
HOMOGRAPHS = "homographs.json"
HOMOGRAPH_NETWORK = "homographs.onnx.gz"
HOMOGRAPH_VOCABULARY = "homograph_vocabulary.gz"


def find_model(model: StrPath) -> Path:
    """Return the folder of "english" or of what `train-g2p` wrote, if this release can read it."""
    if model in BUILT_IN:
        return BUILT_IN[str(model)]
    folder = Path(model)
    if not (folder / SETTINGS).is_file():
        raise InputError(
            f'{model}: this is no pronunciation model. Use "english", or a folder that `phonograph train-g2p` wrote.'
        )
    with reading(folder):
        if (version := read_settings(folder)["version"]) > VERSION:
            raise InputError.at(model, f"this model has format {version}, which needs a newer phonograph.")
    return folder


class Conventions(NamedTuple):
    """The language that a model pronounces, and the phones that it writes."""

    language: Language
    phone_set: PhoneSet


def read_conventions(folder: Path) -> Conventions:
    """Return what a model's settings name."""
    with reading(folder):
        settings = read_settings(folder)
        names = (
            _names_of_version_1(folder) if settings["version"] == 1 else (settings["language"], settings["phone_set"])
        )
        return Conventions(find_language(names[0]), find_phone_set(names[1]))


def _names_of_version_1(folder: Path) -> tuple[str, str]:
    """Version 1 names neither. It was English if it had homographs, and read English numbers if it listed some."""
    if (folder / HOMOGRAPHS).exists():
        return "en", "arpabet"
    lists_numbers = all(map(Dictionary.load(folder / DICTIONARY).find, ("two", "three", "eight")))
    return "en" if lists_numbers else "und", "unnamed"


def read_dictionary(folder: Path) -> Dictionary:
    """Return a model's dictionary. That of English, which several parts need, is read once."""
    if folder == BUILT_IN["english"]:
        return _read_english_dictionary()
    with reading(folder):
        return Dictionary.load(folder / DICTIONARY)


@cache
def _read_english_dictionary() -> Dictionary:
    return Dictionary.load(BUILT_IN["english"] / DICTIONARY)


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
        raise InputError.at(folder, f"this model is damaged ({error}). Copy or train it again.") from error
