"""The JSON of Whisper and its kin: OpenAI's, faster-whisper's, WhisperX's, whisper.cpp's and that of Transformers."""

from pathlib import Path
from typing import Any

from phonograph.annotation.formats.plaintext import parse_text
from phonograph.annotation.formats.tier_roles import Part, read_rough
from phonograph.annotation.transcript import Transcript, as_time
from phonograph.errors import InputError
from phonograph.files.jsonfiles import is_json_lines, parse_json, parse_json_lines

_LISTS = ("segments", "transcription", "chunks", "words")
_AUDIO = {"audio_filepath", "wav", "path", "audio"}


def parse(text: str, path: Path) -> Transcript:
    """Return the segments, with their speakers if they have any. A recogniser's times are only about right."""
    document = _load(text, path)
    if isinstance(document, dict) and "untranscribed" in document:
        raise InputError.at(path, "this JSON is an alignment, not a transcript. Give the text, or the TextGrid.")
    segments = document
    if isinstance(document, dict):
        segments = next((document[name] for name in _LISTS if isinstance(document.get(name), list)), None)
        if not segments and isinstance(document.get("text"), str):
            return parse_text(document["text"].strip())
    if not isinstance(segments, list):
        raise InputError.at(
            path, 'this JSON is no transcript: it has neither "segments" nor "text", as Whisper\'s has.'
        )
    if len({str(each.get(name)) for each in segments if isinstance(each, dict) for name in _AUDIO & each.keys()}) > 1:
        raise InputError.at(path, "its rows name several audio files. Give it alone, as a corpus.")
    parts = []
    for number, segment in enumerate(segments, 1):
        try:
            parts.append(_part(segment))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError.at(path, f'segment {number} has no "text", or times that are no numbers.') from error
    return read_rough(parts)


def _load(text: str, path: Path) -> Any:
    if not is_json_lines(text):
        return parse_json(text, path)
    rows = [row for _, row in parse_json_lines(text.split("\n"), path)]
    if errors := [row for row in rows if isinstance(row, InputError)]:
        raise errors[0]
    return rows


def _part(segment: dict[str, Any]) -> Part:
    if "offsets" in segment:
        times = [segment["offsets"][name] / 1000 for name in ("from", "to")]
    else:
        times = segment.get("timestamp") or [segment.get("start"), segment.get("end")]
    start, end = (None if time is None else as_time(time) for time in times)
    text, speaker = segment["text"] if "text" in segment else segment["word"], segment.get("speaker")
    return (
        text.strip(),
        start,
        None if start is None else end,
        None if speaker is None else str(speaker).strip() or None,
    )
