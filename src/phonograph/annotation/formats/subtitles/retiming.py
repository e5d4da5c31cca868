"""Move a subtitle file's own cues to where their words are spoken."""

import warnings
from bisect import bisect_right
from collections.abc import Iterator

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.formats.subtitles.new_cues import linger
from phonograph.annotation.transcript import Cue

_LEAST_ROOM = 0.2
_MOST_LENT = 0.5


def retime(alignment: Alignment) -> list[Cue]:
    """Return the transcript's cues in order of time, each timed by its own words. Those without any are left out.

    A cue in which nothing is spoken, such as `[music]` or the translation of a sign, moves with the cue before it
    and stays between its neighbours.
    """
    pairs = zip(alignment.transcript.cues, _words_by_cue(alignment), strict=True)
    cues = sorted(((cue, _spoken_time(words)) for cue, words in pairs if words), key=lambda pair: pair[0].start)
    shift = next((time[0] - cue.start for cue, time in cues if time), 0.0)
    placed: list[Cue] = []
    silent: list[Cue] = []
    for cue, time in cues:
        if time is None:
            silent.append(cue)
            continue
        placed.append(cue._replace(start=_place(silent, shift, placed, *time), end=time[1]))
        shift, silent = time[0] - cue.start, []
    _place(silent, shift, placed, alignment.duration, alignment.duration)
    if lost := len(cues) - len(placed):
        name = alignment.transcript.path or alignment.audio
        warnings.warn(f"{name}: {lost:,} cue(s) are left out: they are not spoken, and there is no room.", stacklevel=2)
    return linger(sorted(placed, key=lambda cue: cue.start), alignment.duration)


def _place(silent: list[Cue], shift: float, placed: list[Cue], start: float, end: float) -> float:
    """Add silent cues before a spoken one that runs from `start` to `end`, and return when that one may start.

    Where the pause is too short for them, the cue before lends them its end, or the very first cue its start.
    """
    earliest = placed[-1].end if placed else 0.0
    lacking = _LEAST_ROOM * len(silent) - (start - earliest)
    if not silent or lacking > _MOST_LENT * (placed[-1].end - placed[-1].start if placed else end - start):
        return start
    if lacking > 0 and placed:
        earliest -= lacking
        placed[-1] = placed[-1]._replace(end=earliest)
    elif lacking > 0:
        start += lacking
    placed += _fit(silent, shift, earliest, start)
    return start


def _words_by_cue(alignment: Alignment) -> list[list[Word]]:
    starts = [segment.span[0] for segment in alignment.transcript.segments]
    groups: list[list[Word]] = [[] for _ in starts]
    for word in alignment.words:
        groups[bisect_right(starts, word.span[0]) - 1].append(word)
    return groups


def _spoken_time(words: list[Word]) -> tuple[float, float] | None:
    entries = [entry for word in words if word.status == "aligned" and (entry := word.entry)]
    return (entries[0][0], entries[-1][1]) if entries else None


def _fit(cues: list[Cue], shift: float, earliest: float, latest: float) -> Iterator[Cue]:
    """Shift cues, then push and shorten them as little as keeps them in order between two times."""
    for left, cue in zip(range(len(cues) - 1, -1, -1), cues, strict=True):
        limit = latest - left * _LEAST_ROOM
        length = min(max(cue.end - cue.start, _LEAST_ROOM), (latest - earliest) / (left + 1))
        start = min(max(cue.start + shift, earliest), limit - length)
        earliest = start + length
        yield cue._replace(start=start, end=earliest)
