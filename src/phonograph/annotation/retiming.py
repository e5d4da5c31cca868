"""Move a subtitle file's own cues to where their words are spoken."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.captions import linger
from phonograph.annotation.transcript import Cue

_LEAST_ROOM = 0.1


def retime(alignment: Alignment) -> list[Cue]:
    """Return the transcript's cues, each timed by its own words.

    A cue in which nothing is spoken, such as `[music]`, moves with the cue before it and stays between its
    neighbours. Without room there, a note joins a neighbour and unspoken words are left out, as empty cues are.
    """
    cues = [
        (cue, words) for cue, words in zip(alignment.transcript.cues, _words_by_cue(alignment), strict=True) if words
    ]
    times = [_spoken_time(words) for _, words in cues]
    shift = next((time[0] - cue.start for (cue, _), time in zip(cues, times, strict=True) if time), 0.0)
    placed: list[Cue] = []
    waiting: list[str] = []
    for silent, run in groupby(range(len(cues)), key=lambda index: times[index] is None):
        indices = list(run)
        if not silent:
            for index in indices:
                cue, (start, end) = cues[index][0], times[index] or (0.0, 0.0)
                placed.append(cue._replace(start=start, end=end, text="\n".join([*waiting, cue.text])))
                shift, waiting = start - cue.start, []
            continue
        following = times[indices[-1] + 1] if indices[-1] + 1 < len(times) else None
        room = placed[-1].end if placed else 0.0, following[0] if following else alignment.duration
        if room[1] - room[0] >= _LEAST_ROOM * len(indices):
            placed += _fit([cues[index][0] for index in indices], shift, *room)
            continue
        waiting = [cues[index][0].text for index in indices if all(word.status == "note" for word in cues[index][1])]
        if placed and not following:
            placed[-1] = placed[-1]._replace(text="\n".join([placed[-1].text, *waiting]))
    return linger(sorted(placed, key=lambda cue: cue.start), alignment.duration)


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
