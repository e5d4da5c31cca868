"""What is known of a Hugging Face model, and finding its files. Only data is fetched, and never code."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from phonograph.errors import InputError, needs_extra
from phonograph.files.digests import digest, fingerprint_files

_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(?:@\w[\w./-]*)?")
_SETTINGS = ["*.json", "*.model", "vocab.txt", "merges.txt"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # The second is read with torch's `weights_only`.


class Card(NamedTuple):
    """Stored as JSON beside an export.

    Attributes:
        tokens: By column.
        hop: Samples per frame.
        normalizes: Whether the network expects samples of mean 0 and variance 1.
        spells: Whether the tokens are letters or word pieces, rather than phones.
        tokenizer: The rules that split a word into pieces, in the JSON of the `tokenizers` library.
    """

    tokens: list[str]
    blank: int | None
    sample_rate: int
    hop: int
    normalizes: bool
    spells: bool
    tokenizer: str | None


def locate(name: str) -> Path:
    """Return the folder of a model. One that was fetched before is used as it is, without going online."""
    if Path(name).is_dir():
        folder = Path(name)
    elif _HUB_ID.fullmatch(name) and not Path(name).exists():
        with needs_extra("hub", f'Unlike the built-in "english", the model "{name}"'):
            folder = _fetch(name)
    else:
        raise InputError(f'The model "{name}" is not "english", a folder, or a Hugging Face id such as "owner/name".')
    if not _is_complete(folder):
        raise InputError(
            f"{name}: this is no model. Give a folder that `phonograph train` wrote, or a Hugging Face model with its "
            "config.json and all its weights."
        )
    return folder


def split_revision(name: str) -> tuple[str, str | None]:
    """Return the repository and the commit, tag or branch of "owner/name@revision"; None if it has no revision."""
    repository, _, revision = name.partition("@")
    return repository, revision or None


def identify(files: list[Path]) -> str:
    """Return a digest that changes with a model's files, without reading all of its weights."""
    return digest([path.name for path in files], fingerprint_files(files))


def model_files(folder: Path) -> list[Path]:
    """Return the settings and the weights that would be loaded."""
    weights = next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), [])
    return weights and [*sorted(path for pattern in _SETTINGS for path in folder.glob(pattern)), *weights]


def _is_complete(folder: Path) -> bool:
    """A download may have been stopped between two parts of the weights."""
    names = {path.name for path in model_files(folder)}
    try:
        indexes = [json.loads(path.read_bytes())["weight_map"] for path in folder.glob("*.index.json")]
    except (ValueError, KeyError, TypeError):
        return False
    return "config.json" in names and (not indexes or any(names >= set(index.values()) for index in indexes))


def _fetch(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    repository, revision = split_revision(name)
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
        if isinstance(config, str) and _is_complete(Path(config).parent) and _has_tokenizer(Path(config).parent):
            return Path(config).parent
        folder = Path(snapshot_download(repository, revision=revision, allow_patterns=_SETTINGS))
        for pattern in _WEIGHTS:
            if not _is_complete(folder):
                snapshot_download(repository, revision=revision, allow_patterns=[pattern])
    except Exception as error:  # The client's errors have no common base but this.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f'The model "{name}" is no built-in model or folder, and Hugging Face did not give it ({cause}).'
        ) from error
    return folder


def _has_tokenizer(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("vocab.json", "tokenizer.json", "tokenizer.model"))
