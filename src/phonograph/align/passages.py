"""Dividing a transcript into the parts that are aligned on their own."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from phonograph.align.script import Line
from phonograph.annotation import Segment, Transcript
from phonograph.errors import InputError


class Passage(NamedTuple):
    """Consecutive words, with the speaker of each, and the stretch and channel of the audio that they lie in."""

    lines: Sequence[Line]
    speakers: Sequence[str | None]
    start: float = 0.0
    end: float | None = None
    channel: int | None = None

    @property
    def speaker(self) -> str | None:
        """Who speaks, if it is one person throughout."""
        return self.speakers[0] if len(set(self.speakers)) == 1 else None

    def within(self, duration: float) -> tuple[float, float]:
        """Return its start and end in a recording that lasts so long."""
        start = min(max(self.start, 0.0), duration)
        return start, duration if self.end is None else min(max(self.end, start), duration)


def split_passages(transcript: Transcript, lines: Sequence[Line], channels: Mapping[str, int]) -> list[Passage]:
    """Return a passage for each timed segment. Without times that can be trusted, the whole text is one."""
    if unknown := [name for name in channels if name not in transcript.speakers]:
        known = ", ".join(f'"{name}"' for name in transcript.speakers) or "none"
        raise InputError(f'{transcript.path or "The transcript"}: it has no tier "{unknown[0]}"; its tiers: {known}.')
    segments = transcript.segments or (Segment((0, len(transcript.text))),)
    starts = [segment.span[0] for segment in segments]
    homes = [max(bisect_right(starts, line.span[0]) - 1, 0) for line in lines]

    def place(segment: Segment) -> Segment:
        """Return where the words of a segment may lie."""
        channel = channels.get(segment.speaker or "", segment.channel)
        if transcript.rough or (segment.start is None and segment.end is None):
            return Segment((0, len(transcript.text)), channel=channel if one_speaker else None)
        return replace(segment, channel=channel)

    one_speaker = len(transcript.speakers) <= 1
    places = [place(segment) for segment in segments]
    passages = []
    for where, pairs in groupby(zip(lines, homes, strict=True), lambda pair: places[pair[1]]):
        own_lines, own_homes = zip(*pairs, strict=True)
        speakers = [segments[home].speaker for home in own_homes]
        passages.append(Passage(own_lines, speakers, where.start or 0.0, where.end, where.channel))
    return passages
