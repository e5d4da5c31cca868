"""Which module reads or writes which kind of file."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from phonograph.annotation import csvfile, ctm, durations, jsonfile, subtitles, textgrid
from phonograph.annotation.alignment import Alignment
from phonograph.annotation.options import WriteOptions
from phonograph.annotation.transcript import Transcript
from phonograph.errors import InputError
from phonograph.files import StrPath, check_not_input, read_text, write_text


class Format(NamedTuple):
    """A way to write an alignment."""

    suffix: str
    render: Callable[[Alignment, WriteOptions], str]


def _render_text(alignment: Alignment, options: WriteOptions) -> str:
    return " ".join(word.text for word in alignment.words if word.status != "missing") + "\n"


FORMATS = {
    "textgrid": Format(".TextGrid", textgrid.render),
    "json": Format(".json", jsonfile.render),
    "ctm": Format(".ctm", ctm.render),
    "csv": Format(".csv", csvfile.render),
    "srt": Format(".srt", subtitles.render_srt),
    "vtt": Format(".vtt", subtitles.render_vtt),
    "durations": Format(".durations", durations.render),
    "text": Format(".txt", _render_text),
}

TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".textgrid", ".srt", ".vtt")
MAX_TRANSCRIPT_BYTES = 1 << 28

_TEXTGRID_START = re.compile(r'\s*File type = "ooTextFile')
_SUBTITLES_START = re.compile(r"\s*(?:WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)")


def format_of(path: StrPath) -> str:
    """Return the key in `FORMATS` that the extension of `path` stands for."""
    for name, candidate in FORMATS.items():
        if Path(path).suffix.lower() == candidate.suffix.lower():
            return name
    suffixes = ", ".join(candidate.suffix for candidate in FORMATS.values())
    raise InputError(f"{path}: the extension does not name a format. Use one of {suffixes}.")


def render(alignment: Alignment, format: str, options: WriteOptions) -> str:
    """Return the text of the file that holds `alignment` in a format."""
    if format.lower() not in FORMATS:
        raise InputError(f'There is no format "{format}". Use one of {", ".join(FORMATS)}.')
    text = FORMATS[format.lower()].render(alignment, options)
    # A file's name may hold bytes that are not text.
    return text.encode(errors="backslashreplace").decode()


def save(alignment: Alignment, path: StrPath, format: str | None, options: WriteOptions) -> None:
    """Write `alignment` atomically, but never over its own recording or transcript."""
    check_not_input(path, [alignment.audio, alignment.transcript.path])
    write_text(path, render(alignment, format or format_of(path), options))


def read_transcript(path: StrPath, encoding: str | None = None) -> Transcript:
    """Read plain text, a TextGrid, or SRT or WebVTT subtitles; the content tells which, and else the extension.

    Raises:
        InputError: If the file is not text, or breaks the rules of its format.
    """
    path = Path(path)
    text = read_text(path, encoding=encoding, limit=MAX_TRANSCRIPT_BYTES)
    if path.suffix.lower() == ".textgrid" or _TEXTGRID_START.match(text):
        return textgrid.parse(text, path)
    if path.suffix.lower() in (".srt", ".vtt") or _SUBTITLES_START.match(text):
        return subtitles.parse(text, path)
    return Transcript(text, path=path)
