import re
from dataclasses import replace

import pytest

from phonograph.annotation import Alignment, Phone, Transcript, Word


@pytest.fixture(scope="session")
def speak():
    """Return a function that times a transcript's words at an even pace, with two phones each."""

    def speak(transcript, *, start=1.0, pace=0.3, unspoken=(), pauses=None, words=r"\[[^]]*\]|\S*\w\S*", **fields):
        transcript = Transcript(transcript) if isinstance(transcript, str) else transcript
        timed, time = [], start
        for match in re.finditer(words, transcript.text):
            owners = [segment.speaker for segment in transcript.segments if segment.span[0] <= match.start()]
            word = Word(match[0], match.span(), speaker=owners[-1] if owners else None)
            if match[0].startswith("[") or match[0] in unspoken:
                timed.append(replace(word, status="missing" if match[0] in unspoken else "note"))
                continue
            phones = Phone("AH0", time, time + pace / 2), Phone("T", time + pace / 2, time + pace)
            timed.append(replace(word, start=time, end=time + pace, confidence=0.9, phones=phones))
            time = time + pace + (pauses or {}).get(match[0], 0)
        return replace(Alignment("talk.wav", time + 1, tuple(timed), transcript=transcript), **fields)

    return speak


@pytest.fixture
def read(tmp_path):
    """Return a function that saves text under a name and reads it as a transcript."""
    from phonograph.annotation import read_transcript

    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_transcript(tmp_path / name)

    return read
