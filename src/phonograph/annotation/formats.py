"""Which module reads or writes which kind of file."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from phonograph.annotation import ctm, jsonfile, textgrid
from phonograph.annotation.alignment import Alignment
from phonograph.annotation.options import WriteOptions
from phonograph.annotation.transcript import Transcript
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, write_text


class Format(NamedTuple):
    """A way to write an alignment."""

    suffix: str
    render: Callable[[Alignment, WriteOptions], str]


FORMATS = {
    "textgrid": Format(".TextGrid", textgrid.render),
    "json": Format(".json", jsonfile.render),
    "ctm": Format(".ctm", ctm.render),
}

TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".textgrid", ".srt", ".vtt")


def format_of(path: StrPath) -> str:
    """Return the key in `FORMATS` that the extension of `path` stands for."""
    for name, candidate in FORMATS.items():
        if Path(path).suffix.lower() == candidate.suffix.lower():
            return name
    suffixes = ", ".join(candidate.suffix for candidate in FORMATS.values())
    raise InputError(f"{path}: the extension does not name a format. Use one of {suffixes}.")


def save(alignment: Alignment, path: StrPath, format: str | None, options: WriteOptions) -> None:
    """Write `alignment` atomically, but never over its own recording or transcript."""
    write_text(path, FORMATS[format or format_of(path)].render(alignment, options))


def read_transcript(path: StrPath, encoding: str | None = None) -> Transcript:
    """Read plain text, a TextGrid, or SRT or WebVTT subtitles."""
    path = Path(path)
    text = read_text(path, encoding=encoding)
    if path.suffix.lower() == ".textgrid":
        return textgrid.parse(text, path)
    return Transcript(text, path=path)
