"""JSON, the one format that holds everything an alignment knows."""

import json
from pathlib import Path
from typing import Any

from phonograph.annotation.alignment import Alignment, Interval, Phone, Word
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.transcript import Transcript, as_time
from phonograph.errors import InputError

VERSION = 1

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def render(alignment: Alignment, options: WriteOptions) -> str:
    """Write one object, with a line for each word."""
    head = {
        "version": VERSION,
        "audio": alignment.audio and str(alignment.audio),
        "duration": alignment.duration,
        "confidence": _rounded(alignment.confidence),
        "text": alignment.transcript.text,
    }
    words = ",\n  ".join(_encode(_word_object(word, alignment)) for word in alignment.words)
    gaps = [
        {"start": alignment.clip(gap.start), "end": alignment.clip(gap.end)}
        | ({"speaker": gap.speaker} if gap.speaker is not None else {})
        for gap in alignment.untranscribed
    ]
    return f'{_encode(head)[:-1]},\n "words": [\n  {words}\n ],\n "untranscribed": {_encode(gaps)}}}\n'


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
        "phones": [{"text": phone.text, "start": clip(phone.start), "end": clip(phone.end)} for phone in word.phones],
    }


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(float(confidence), 4)


def parse(text: str, path: Path) -> Alignment:
    """Read back what `render` wrote."""
    try:
        data = json.loads(text)
        if data.get("version", VERSION) > VERSION:
            raise InputError(f"{path}: a later release wrote this file (version {data['version']}). Please upgrade.")
        words = tuple(map(_word, data["words"]))
        gaps = tuple(Interval(*_times(gap), _speaker(gap)) for gap in data["untranscribed"])
        transcript, confidence = Transcript(str(data.get("text", ""))), float(data.get("confidence", 1.0))
        return Alignment(data["audio"], as_time(data["duration"]), words, gaps, transcript, confidence)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON ({error.msg}).") from error
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: this JSON is not an alignment ({type(error).__name__}: {error}).") from error


def _word(data: dict[str, Any]) -> Word:
    start, end = (None, None) if data["start"] is None else _times(data)
    phones = tuple(Phone(str(phone["text"]), *_times(phone)) for phone in data["phones"])
    details = data["confidence"], data["guessed"], _speaker(data)
    return Word(str(data["text"]), (data["span"][0], data["span"][1]), data["status"], start, end, *details, phones)


def _times(data: dict[str, Any]) -> tuple[float, float]:
    return as_time(data["start"]), as_time(data["end"])


def _speaker(data: dict[str, Any]) -> str | None:
    return None if data.get("speaker") is None else str(data["speaker"])
