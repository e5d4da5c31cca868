"""Dividing a transcript into the parts that are aligned on their own."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from phonograph.align.choices import TranscriptWord
from phonograph.annotation import Segment, Transcript
from phonograph.errors import InputError


@dataclass
class Passage:
    """Words in the order spoken, with the segment of each, and the stretch and channel that they lie in."""

    start: float
    end: float
    channel: int | None
    words: list[TranscriptWord] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)

    def extend(self, words: Sequence[TranscriptWord], segment: Segment, end: float) -> None:
        self.words += words
        self.segments += [segment] * len(words)
        self.end = max(self.end, end)

    @property
    def speakers(self) -> list[str | None]:
        """Who speaks each word."""
        return [segment.speaker for segment in self.segments]

    @property
    def speaker(self) -> str | None:
        """Who speaks, if it is one person throughout."""
        return self.segments[0].speaker if len(set(self.speakers)) == 1 else None

    def within(self, duration: float) -> tuple[float, float]:
        """Return its start and end in a recording that lasts so long."""
        start = min(max(self.start, 0.0), duration)
        return start, min(max(self.end, start), duration)


def segments_of(transcript: Transcript) -> Sequence[Segment]:
    """Return a transcript's segments, or one for its whole text."""
    return transcript.segments or (Segment((0, len(transcript.text))),)


def has_walls(transcript: Transcript) -> bool:
    """Say whether any of its words must stay between times that it gives."""
    return any(_is_timed(segment, transcript) for segment in transcript.segments)


def list_channels(transcript: Transcript, channels: Mapping[str, int]) -> list[int | None]:
    """Return the channels on which its words are sought, given those of some speakers. None stands for the mix."""
    if unknown := [name for name in channels if name not in transcript.speakers]:
        known = ", ".join(f'"{name}"' for name in transcript.speakers) or "none"
        raise InputError(f'{transcript.path or "The transcript"}: it has no tier "{unknown[0]}"; its tiers: {known}.')
    spoken = [segment for segment in segments_of(transcript) if transcript.text[slice(*segment.span)].strip()]
    return list(dict.fromkeys(_channel_of(segment, channels) for segment in spoken)) or [None]


def split_passages(
    transcript: Transcript, words: Sequence[TranscriptWord], channels: Mapping[str, int]
) -> list[Passage]:
    """Return a passage for each timed segment. Without times that can be trusted, a channel's whole text is one."""
    segments = segments_of(transcript)
    starts = [segment.span[0] for segment in segments]
    contents: list[list[TranscriptWord]] = [[] for _ in segments]
    for word in words:
        contents[max(bisect_right(starts, word.span[0]) - 1, 0)].append(word)

    in_order = list(zip(segments, contents, strict=True))
    # Typed stamps stand in the order spoken, though they may be mistyped or start again with a new tape.
    if not transcript.rough or all(segment.end is not None for segment in segments):
        in_order.sort(key=lambda pair: pair[0].start or 0.0)
    passages: list[Passage] = []
    latest: dict[object, Passage] = {}
    for segment, own in in_order:
        channel, timed = _channel_of(segment, channels), _is_timed(segment, transcript)
        start, end = _times(segment, transcript) if timed else (0.0, math.inf)
        # One voice cannot overlap itself. Without times, all the voices of a channel are taken in turn.
        voice = (channel, segment.speaker) if timed else channel
        if voice not in latest or start >= latest[voice].end or (timed and transcript.pinned):
            passages.append(Passage(start, end, channel))
            latest[voice] = passages[-1]
        latest[voice].extend(own, segment, end)
    return [passage for passage in passages if passage.words]


def _channel_of(segment: Segment, channels: Mapping[str, int]) -> int | None:
    return channels.get(segment.speaker or "", segment.channel)


def _is_timed(segment: Segment, transcript: Transcript) -> bool:
    return not transcript.rough and (segment.start is not None or segment.end is not None)


def _times(segment: Segment, transcript: Transcript) -> tuple[float, float]:
    start, end = segment.start or 0.0, math.inf if segment.end is None else segment.end
    if math.isnan(start) or math.isnan(end):
        raise InputError(f"{transcript.path or 'The transcript'}: a segment cannot run from {start} s to {end} s.")
    return start, end
