"""JSON, the one format that holds everything an alignment knows."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from phonograph.annotation.alignment import Alignment, Interval, Phone, Word
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.transcript import Cue, Segment, Span, Tier, Transcript, as_time
from phonograph.errors import InputError

T = TypeVar("T")

VERSION = 2

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write one object, with a line for each word."""
    head = {
        "version": VERSION,
        "audio": alignment.audio and str(alignment.audio),
        "duration": alignment.duration,
        "language": alignment.language,
        "confidence": _rounded(alignment.confidence),
        "text": alignment.transcript.text,
    }
    words = ",\n  ".join(_encode(_word_object(word, alignment)) for word in alignment.words)
    gaps = [
        {"start": alignment.clip(gap.start), "end": alignment.clip(gap.end)}
        | ({"speaker": gap.speaker} if gap.speaker is not None else {})
        for gap in alignment.untranscribed
    ]
    parts = [
        _encode(head)[:-1],
        f'"words": [\n  {words}\n ]',
        f'"untranscribed": {_encode(gaps)}',
        f'"transcript": {_encode(_transcript_object(alignment.transcript))}',
    ]
    return ",\n ".join(parts) + "}\n"


def _transcript_object(transcript: Transcript) -> dict[str, Any]:
    """Return what the transcript's file said besides its text."""
    return {
        "segments": [{name: getattr(segment, name) for name in Segment.__slots__} for segment in transcript.segments],
        "rough": transcript.rough,
        "asides": transcript.asides,
        "tiers": [tier._asdict() for tier in transcript.tiers],
        "cues": [cue._asdict() for cue in transcript.cues],
        "preamble": transcript.preamble,
    }


def _word_object(word: Word, alignment: Alignment) -> dict[str, Any]:
    clip = alignment.clip
    return {
        "text": word.text,
        "span": word.span,
        "status": word.status,
        "start": None if word.start is None else clip(word.start),
        "end": None if word.end is None else clip(word.end),
        "confidence": _rounded(word.confidence),
        "guessed": bool(word.guessed),
        "speaker": word.speaker,
        "channel": word.channel,
        "phones": [{"text": phone.text, "start": clip(phone.start), "end": clip(phone.end)} for phone in word.phones],
    }


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(float(confidence), 4)


def parse(text: str, path: Path) -> Alignment:
    """Read back what `render` wrote, in this release or an earlier one."""
    try:
        data = json.loads(text)
        if data.get("version", VERSION) > VERSION:
            raise InputError.at(path, f"a later release wrote this file (version {data['version']}). Please upgrade.")
        words = tuple(map(_word, data["words"]))
        gaps = tuple(Interval(*_times(gap), _speaker(gap)) for gap in data["untranscribed"])
        transcript = _transcript(str(data.get("text", "")), data.get("transcript", {}))
        confidence, language = float(data.get("confidence", 1.0)), _optional(str, data.get("language"))
        return Alignment(data["audio"], as_time(data["duration"]), words, gaps, transcript, confidence, None, language)
    except json.JSONDecodeError as error:
        raise InputError.at(path, f"this is not JSON ({error.msg}).", error.lineno) from error
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError.at(path, f"this JSON is not an alignment ({type(error).__name__}: {error}).") from error


def _word(data: dict[str, Any]) -> Word:
    start, end = (None, None) if data["start"] is None else _times(data)
    phones = tuple(Phone(str(phone["text"]), *_times(phone)) for phone in data["phones"])
    details = data["confidence"], data["guessed"], _speaker(data)
    channel = _optional(int, data.get("channel"))
    return Word(str(data["text"]), _span(data["span"]), data["status"], start, end, *details, phones, channel)


def _transcript(text: str, data: dict[str, Any]) -> Transcript:
    """Version 1 kept only the text, so each of the other parts may be absent."""
    return Transcript(
        text,
        tuple(map(_segment, data.get("segments", ()))),
        bool(data.get("rough")),
        tuple(map(_span, data.get("asides", ()))),
        tuple(map(_tier, data.get("tiers", ()))),
        tuple(Cue(*_times(cue), *(str(cue[name]) for name in Cue._fields[2:])) for cue in data.get("cues", ())),
        str(data.get("preamble", "")),
    )


def _segment(data: dict[str, Any]) -> Segment:
    start, end = _optional(as_time, data["start"]), _optional(as_time, data["end"])
    return Segment(_span(data["span"]), start, end, _speaker(data), _optional(int, data["channel"]))


def _tier(data: dict[str, Any]) -> Tier:
    entries = tuple((as_time(start), as_time(end), str(label)) for start, end, label in data["entries"])
    return Tier(str(data["name"]), entries, bool(data["points"]))


def _span(data: list[int]) -> Span:
    return int(data[0]), int(data[1])


def _optional(convert: Callable[[Any], T], value: Any) -> T | None:
    return None if value is None else convert(value)


def _times(data: dict[str, Any]) -> tuple[float, float]:
    return as_time(data["start"]), as_time(data["end"])


def _speaker(data: dict[str, Any]) -> str | None:
    return _optional(str, data.get("speaker"))
