"""The text to align, with what its file says of times and speakers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

Span = tuple[int, int]
Entry = tuple[float, float, str]


def as_time(value: str | float) -> float:
    """Return a file's number as seconds. Infinity and NaN raise the `ValueError` of any other word."""
    if not abs(seconds := float(value)) < 1e9:
        raise ValueError(f"{seconds} is no time")
    return seconds


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of a transcript: a cue, an interval of a tier, or a segment of a manifest.

    Attributes:
        span: Characters of `Transcript.text`.
        start, end: Seconds in the recording, where the file gives them.
        channel: The audio channel, from 0, where the file gives one.
    """

    span: Span
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    channel: int | None = None


class Tier(NamedTuple):
    """A tier of a TextGrid. An entry is a start, an end and a label; a point's start and end are equal."""

    name: str
    entries: tuple[Entry, ...]
    points: bool = False


class Cue(NamedTuple):
    """A subtitle as its file has it.

    Attributes:
        text: Its lines, with their markup.
        identifier: The line above its times.
        settings: What follows its times, such as a position.
        comment: The NOTE blocks above it, in WebVTT.
    """

    start: float
    end: float
    text: str
    identifier: str = ""
    settings: str = ""
    comment: str = ""


@dataclass(frozen=True)
class Transcript:
    """What was said in one recording.

    Attributes:
        text: A plain file as it is; of other files, the labels or cues, without times and markup.
        segments: In the order of the text. Without any, the whole text is untimed.
        rough: Whether the segments' times are mere hints, as a subtitle's are, so that words may lie outside them.
        asides: The characters that are not meant to be spoken, such as `INT:` or a time stamp, in order.
        tiers: Every tier of the TextGrid or table that this came from, to be kept in a TextGrid that is written.
        cues: The subtitles that this came from, one for each segment.
        preamble: The header and style blocks of the WebVTT file that this came from.
        optional: Characters that may or may not be spoken, in order. Each stretch is words if it is heard, and else
            a note.
        pinned: Whether each segment is one word whose start and end are to be kept, as in a corrected word tier.
    """

    text: str
    segments: tuple[Segment, ...] = ()
    rough: bool = False
    asides: tuple[Span, ...] = field(default=(), repr=False)
    tiers: tuple[Tier, ...] = field(default=(), repr=False)
    cues: tuple[Cue, ...] = field(default=(), repr=False)
    preamble: str = field(default="", repr=False)
    path: Path | None = field(default=None, compare=False)
    optional: tuple[Span, ...] = field(default=(), repr=False)
    pinned: bool = field(default=False, repr=False)

    @classmethod
    def join(cls, parts: Iterable[tuple[str, float | None, float | None, str | None]]) -> Self:
        """Make a transcript with a line and a segment for each text, start, end and speaker."""
        texts, segments, offset = [], [], 0
        for text, start, end, speaker in parts:
            texts.append(text)
            segments.append(Segment((offset, offset + len(text)), start, end, speaker))
            offset += len(text) + 1
        return cls("\n".join(texts), tuple(segments))

    @cached_property
    def spoken(self) -> str:
        """The text with spaces in place of its asides, so that every span holds in both."""
        parts: list[str] = []
        reached = 0
        for start, end in self.asides:
            parts += self.text[reached:start], " " * (end - start)
            reached = end
        return "".join([*parts, self.text[reached:]])

    @property
    def speakers(self) -> tuple[str, ...]:
        """The speakers that the segments name, in order of appearance."""
        return tuple(dict.fromkeys(segment.speaker for segment in self.segments if segment.speaker is not None))

    def at(self, path: Path | None) -> Self:
        """Return the same transcript, named in messages by `path`."""
        return replace(self, path=path)
