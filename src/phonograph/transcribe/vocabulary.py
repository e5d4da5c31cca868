"""Whisper's tokens, from whichever of its files a model's folder has."""

import json
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from phonograph.errors import InputError
from phonograph.files import read_text, split_lines
from phonograph.transcribe.model_files import TOKENIZER, read_settings


def load_tokenizer(folder: Path) -> Tokenizer:
    """Return a model's tokenizer. Without its file, the list of tokens gives one that reads them back exactly."""
    try:
        if (folder / TOKENIZER).is_file():
            return Tokenizer.from_file(str(folder / TOKENIZER))
        ids = _read_ids(folder)
    except Exception as error:  # The library raises nothing more specific.
        raise InputError.at(folder, f"this model's {TOKENIZER} is absent or damaged ({error}).") from error
    # Only hotwords are ever split into tokens, and the longest match is nearly always the split that Whisper learnt.
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="<|endoftext|>", continuing_subword_prefix=""))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    return tokenizer


def _read_ids(folder: Path) -> dict[str, int]:
    if ids := read_settings(folder / "vocab.json"):
        return ids | read_settings(folder / "added_tokens.json")
    if (folder / "vocabulary.txt").is_file():
        tokens = split_lines(read_text(folder / "vocabulary.txt", encoding="utf-8"))
    else:
        tokens = json.loads((folder / "vocabulary.json").read_bytes())
    return {token: number for number, token in enumerate(tokens)}
