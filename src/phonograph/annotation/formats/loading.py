"""Read a result back, whichever of the two formats it is in."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats import json, textgrid_result
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text

if TYPE_CHECKING:
    from phonograph.audio import Samples

RESULT_SUFFIXES = (".textgrid", ".json")
MAX_RESULT_BYTES = 512 << 20


def load(path: StrPath, encoding: str | None) -> Alignment:
    """Return the alignment in a TextGrid or a JSON file. The content tells which it is, and else the extension."""
    path = Path(path)
    text = read_text(path, encoding=encoding, limit=MAX_RESULT_BYTES)
    opening = text[:200].lstrip()
    if opening.startswith("{") or (path.suffix.lower() == ".json" and "ooTextFile" not in opening):
        return _with_sound(json.parse(text, path))
    if "ooTextFile" in opening or path.suffix.lower() == ".textgrid":
        return textgrid_result.parse(text, path)
    raise InputError.at(path, "this is no result that can be read back. Give a TextGrid, or phonograph's JSON.")


def _with_sound(alignment: Alignment) -> Alignment:
    if not alignment.audio or not os.path.isfile(alignment.audio):  # noqa: PTH113 (never raises)
        return alignment
    return replace(alignment, sound=partial(_read_sound, Path(alignment.audio).absolute(), alignment.track))


def _read_sound(audio: Path, track: int | None, start: float = 0.0, end: float | None = None) -> "Samples":
    from phonograph.audio import load_audio
    from phonograph.audio.sound import SOUND_RATE

    return load_audio(audio, SOUND_RATE, start=start, end=end, track=track)
