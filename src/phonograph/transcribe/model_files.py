"""Finding a Whisper model's files. Only data is fetched, and never code."""

import json
import re
from pathlib import Path
from typing import Any

from phonograph.errors import InputError, needs_extra
from phonograph.files import StrPath
from phonograph.files.digests import cache_entry
from phonograph.models.hub.download import identify, split_revision

DEFAULT_MODEL = "openai/whisper-small"
CONVERTED = "model.bin"  # The weights of CTranslate2's own format.
TOKENIZER = "tokenizer.json"

_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")
_SETTINGS = ["*.json", "vocabulary.txt", "merges.txt"]
_CONVERSION = "int8, version 1"


def is_whisper(name: StrPath) -> bool:
    """Tell whether a folder or Hugging Face id holds a Whisper model. Of an id, only the settings are fetched."""
    if Path(name).is_dir():
        return _describes_whisper(Path(name) / "config.json")
    repository, revision = split_revision(str(name))
    if not _HUB_ID.fullmatch(repository):
        return False
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(repository, "config.json", revision=revision)
        config = cached if isinstance(cached, str) else hf_hub_download(repository, "config.json", revision=revision)
    except Exception:  # Loading meets the same trouble, and reports it. The name decides which extra it advises.
        return "whisper" in repository.casefold()
    return _describes_whisper(Path(config))


def prepare(name: str) -> Path:
    """Return a folder that CTranslate2 can load. A model in Hugging Face's format is converted once, into the cache."""
    folder = Path(name) if Path(name).is_dir() else _fetch(name)
    if not _describes_whisper(folder / "config.json"):
        raise InputError.at(name, "this is no Whisper model. A CTC model is for `Recognizer`.")
    if (folder / CONVERTED).is_file():
        return folder
    if not (weights := find_weights(folder)):
        raise InputError.at(name, "this Whisper model lacks its weights, or a part of them.")
    converted = cache_entry("whisper", key=_CONVERSION + identify([*weights, *sorted(folder.glob("*.json"))]))
    if not all((converted / file).is_file() for file in (CONVERTED, TOKENIZER, "config.json", "vocabulary.json")):
        from phonograph.transcribe.convert import convert

        convert(folder, weights, converted)
    return converted


def find_weights(folder: Path) -> list[Path]:
    """Return the files of a Hugging Face model's weights, or none unless all are there."""
    for name in "model.safetensors", "pytorch_model.bin":
        parts = set(read_settings(folder / f"{name}.index.json").get("weight_map", {}).values()) or {name}
        if all(map(Path.is_file, files := sorted(folder / Path(part).name for part in parts))):
            return files
    return []


def read_settings(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if there is no such file or object."""
    try:
        settings = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _describes_whisper(config: Path) -> bool:
    """CTranslate2's settings name no architecture, but only Whisper's suppress tokens at the start."""
    settings = read_settings(config)
    return settings.get("model_type") == "whisper" or "suppress_ids_begin" in settings


def _is_complete(folder: Path) -> bool:
    has_words = any(
        (folder / name).is_file() for name in ("vocabulary.json", "vocabulary.txt", TOKENIZER, "vocab.json")
    )
    return has_words and ((folder / CONVERTED).is_file() or bool(find_weights(folder)))


def _fetch(name: str) -> Path:
    """Return the folder of a Hugging Face id. One that was fetched before is used as it is, without going online."""
    repository, revision = split_revision(name)
    if not _HUB_ID.fullmatch(repository):
        raise InputError(f'The model "{name}" is no folder, nor a Hugging Face id such as "openai/whisper-base".')
    with needs_extra("whisper", f'The model "{name}"'):
        from huggingface_hub import snapshot_download, try_to_load_from_cache
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
        if isinstance(config, str) and _is_complete(Path(config).parent):
            return Path(config).parent
        folder = Path(snapshot_download(repository, revision=revision, allow_patterns=_SETTINGS))
        # A repository may hold the same weights in several formats and precisions. The first that is whole will do.
        for patterns in [CONVERTED], ["model.safetensors", "model-*.safetensors"], ["pytorch_model[.-]*bin"]:
            if _describes_whisper(folder / "config.json") and not _is_complete(folder):
                snapshot_download(repository, revision=revision, allow_patterns=patterns, ignore_patterns="*fp32*")
    except Exception as error:  # The client's errors have no common base but this.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f'The model "{name}" is no folder, and Hugging Face did not give it ({cause}).') from error
    return folder
