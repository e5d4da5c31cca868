"""The times of a text's lines. A line that was not found keeps a place between its neighbours."""

import warnings
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.formats.subtitles.new_cues import LONGEST_CUE_SECONDS
from phonograph.annotation.transcript import Entry

WANTED_LINE_SECONDS = 0.2  # For so long, a line that was not found borrows time from the line before it.
MIN_LINE_SECONDS = 0.02  # With less, the clocks of LRC and ASS could not tell it from the next.

Times = tuple[float, float]


def time_lines(lines: Sequence[Sequence[Word]], alignment: Alignment) -> list[Times | None]:
    """Return the start and end of each line, or None, with a warning, where too many in a row were not found."""
    spoken = [[entry for word in line if (entry := word.entry)] for line in lines]
    # The recording's start and end stand as the neighbours of the first line and the last.
    spoken = [[(0.0, 0.0, "")], *spoken, [(alignment.duration, alignment.duration, "")]]
    times: list[Times | None] = [(own[0][0], own[-1][1]) if own else None for own in spoken]
    speech = sorted((sound.start, sound.end) for sound in alignment.untranscribed if sound.kind == "speech")
    for before, after in pairwise([number for number, own in enumerate(spoken) if own]):
        count = after - before - 1
        if count and (room := _find_room(spoken[before][-1], spoken[after][0], count, speech)):
            start, end = room
            step = (end - start) / count
            starts = [start + number * step for number in range(count)]
            times[before + 1 : after] = [(time, time + min(step, LONGEST_CUE_SECONDS)) for time in starts]
            times[before] = (earlier := times[before]) and (earlier[0], min(earlier[1], start))
            times[after] = (later := times[after]) and (max(later[0], end), later[1])
    if lost := times.count(None):
        name = alignment.transcript.path or alignment.audio
        warnings.warn(f"{name}: {lost:,} lines are left out: they are not spoken, and there is no room.", stacklevel=2)
    return times[1:-1]


def _find_room(before: Entry, after: Entry, count: int, speech: list[Times]) -> Times | None:
    """Return the time for `count` lines between two words, each of which may lend up to half of its own."""
    inside = speech[bisect_left(speech, (before[1],)) : bisect_left(speech, (after[0],))]
    if inside and inside[-1][1] - inside[0][0] >= count * WANTED_LINE_SECONDS:
        return inside[0][0], min(inside[-1][1], after[0])  # Something was said there, and probably these lines.
    earliest, latest = (before[0] + before[1]) / 2, (after[0] + after[1]) / 2
    start = min(before[1], max(after[0] - count * WANTED_LINE_SECONDS, earliest))
    needed_end = start + count * MIN_LINE_SECONDS
    if after[0] < before[0]:  # The neighbours are in overlap, or are not in order of time.
        return before[1], before[1] + count * MIN_LINE_SECONDS
    return (start, max(after[0], needed_end)) if needed_end <= latest + 1e-9 else None
