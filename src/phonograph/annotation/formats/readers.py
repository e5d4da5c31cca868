"""Which module reads which kind of transcript."""

import re
from itertools import islice
from pathlib import Path

from phonograph.annotation.formats import textgrid_syntax, timed_table
from phonograph.annotation.formats.plaintext import parse_text
from phonograph.annotation.formats.subtitles import srt_vtt
from phonograph.annotation.formats.tier_roles import read_tiers
from phonograph.annotation.transcript import Transcript
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text

TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".textgrid", ".srt", ".vtt")
MAX_TEXTGRID_BYTES = 128 << 20
MAX_TEXT_BYTES = 16 << 20
MAX_LINES = 500_000
MAX_WORDS = 1_000_000

_TEXTGRID_START = re.compile(r'\s*+File type = "ooTextFile')
_SUBTITLES_START = re.compile(r"\s*+(?:WEBVTT\b|(?:\d++\s++)?\d++:\d\d:\d\d[,.]\d++ *+-->)")
# Most of these are text too, and their markup would be aligned as words.
_CONVERT = {
    suffix: advice
    for suffixes, advice in {
        ".doc .docx .odt .pages .rtf .pdf .htm .html": "Save it as plain text",
        ".eaf": "In ELAN, export it as a Praat TextGrid",
        ".exb .trs .xml": "Export it as a Praat TextGrid or as plain text",
        ".ass .ssa .dfxp .ttml .sbv .scc .smi .stl .sub": "Save it as SRT or WebVTT",
        ".csv .ods .xls .xlsx": "Save it as text with tabs between its columns",
        ".ctm .json": "Give the text itself",
    }.items()
    for suffix in suffixes.split()
}


def read_transcript(path: StrPath, encoding: str | None = None) -> Transcript:
    """Read plain text, a TextGrid, a timed table, SRT or WebVTT; the content tells which, and else the extension.

    Raises:
        InputError: If the file is none of these, is too large, or breaks the rules of its format.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _CONVERT:
        raise InputError.at(path, f"a {suffix} file is not read as a transcript. {_CONVERT[suffix]}.")
    text = read_text(path, encoding=encoding, limit=MAX_TEXTGRID_BYTES if suffix == ".textgrid" else MAX_TEXT_BYTES)
    transcript = _parse(text, path)
    if len(transcript.text) > MAX_WORDS and next(islice(re.finditer(r"\w+", transcript.text), MAX_WORDS, None), None):
        raise InputError.at(path, f"it has more than {MAX_WORDS:,} words, the limit for one recording.")
    return transcript.at(path)


def _parse(text: str, path: Path) -> Transcript:
    if path.suffix.lower() == ".textgrid" or _TEXTGRID_START.match(text):
        return read_tiers(textgrid_syntax.parse_tiers(text, path))
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError.at(path, f"it has more than {MAX_LINES:,} lines, the limit for one recording.")
    if path.suffix.lower() in (".srt", ".vtt") or _SUBTITLES_START.match(text):
        return srt_vtt.parse(text, path)
    return read_tiers(timed_table.parse_tiers(text, path)) if timed_table.is_table(text) else parse_text(text)
