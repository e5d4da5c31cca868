"""Move a subtitle file's own cues to where their words are spoken."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.drift import Drift, Sighting
from phonograph.annotation.formats.subtitles.new_cues import linger
from phonograph.annotation.transcript import Cue

_LEAST_ROOM_SECONDS = 0.2  # For a cue that was not found, if its neighbours can lend so much.
_MOST_LENT_SHARE = 0.5
_SHORTEST_SECONDS = 0.002  # A file gives milliseconds, and players pass over a cue without length.
_UNHEARD_WORD_SECONDS = 0.8  # The most that a cue reaches past what was heard of it, for each word that was not.
# A short cue that is heard this far from its corrected time is a chance match, if so many others agree on the drift.
_STRAY_SECONDS = 3.0
_CONVINCING_CUES = 3


def retime(alignment: Alignment) -> list[Cue]:
    """Return every cue of the transcript that is not blank, in order of time, each timed by its own words.

    A cue that is not found with confidence, or in which nothing is spoken, keeps its own time, corrected as its
    neighbours were. It stays between them, unless it overlapped one of them before.
    """
    pairs = zip(alignment.transcript.cues, _words_by_cue(alignment), strict=True)
    shown = sorted(((cue, words) for cue, words in pairs if cue.text.strip()), key=lambda pair: pair[0].start)
    cues = [cue for cue, _ in shown]
    sightings = [Sighting.of(words, cue.end - cue.start) for cue, words in shown]
    spoken = [number for number, (_, words) in enumerate(shown) if any(word.status != "note" for word in words)]
    drift = Drift.fit([cues[number].start for number in spoken], [sightings[number] for number in spoken])

    placed = [_corrected(cue, drift) for cue in cues]
    found = [n for n, each in enumerate(sightings) if each and not _is_chance(each, cues[n], drift, len(spoken))]
    for number, cue in zip(found, _heard(found, placed, sightings), strict=True):
        placed[number] = cue
    for before, after in zip([-1, *found], [*found, len(cues)], strict=True):
        if after - before > 1:
            _fit_between(before, after, placed, cues)
    order = sorted(range(len(cues)), key=lambda number: placed[number].start)
    lingering, is_found = linger([placed[number] for number in order], alignment.duration), set(found)
    return [longer if number in is_found else placed[number] for number, longer in zip(order, lingering, strict=True)]


def _words_by_cue(alignment: Alignment) -> list[list[Word]]:
    starts = [span[0] for span in alignment.transcript.cue_spans]
    groups: list[list[Word]] = [[] for _ in starts]
    for word in alignment.words:
        groups[bisect_right(starts, word.span[0]) - 1].append(word)
    return groups


def _corrected(cue: Cue, drift: Drift) -> Cue:
    start = drift.correct(cue.start)
    return cue._replace(start=round(start, 4), end=round(start + drift.rate * max(cue.end - cue.start, 0), 4))


def _is_chance(sighting: Sighting, cue: Cue, drift: Drift, spoken_cues: int) -> bool:
    """Say whether a short cue was heard far from where the others, found or not, would have it."""
    earliest, latest = drift.bounds(cue.start)
    strays = not earliest - _STRAY_SECONDS <= sighting.start <= latest + cue.end - cue.start + _STRAY_SECONDS
    is_known = len(drift.times) >= _CONVINCING_CUES or (not drift.times and spoken_cues > 1)
    return sighting.weight < 1 and strays and drift.is_steady and is_known


def _heard(found: Sequence[int], corrected: Sequence[Cue], sightings: Sequence[Sighting | None]) -> list[Cue]:
    """Return the found cues at their words' times, or nearer their own where the first or last words were not heard."""
    heard = [sighting for number in found if (sighting := sightings[number])]
    cues, reached = [], 0.0
    for number, own, next_start in zip(found, heard, [*(each.start for each in heard[1:]), math.inf], strict=False):
        cue = corrected[number]
        start = min(own.start, max(cue.start, own.start - _UNHEARD_WORD_SECONDS * own.words_before, reached))
        reached = max(own.end, min(cue.end, own.end + _UNHEARD_WORD_SECONDS * own.words_after, next_start))
        cues.append(cue._replace(start=start, end=reached))
    return cues


def _fit_between(before: int, after: int, placed: list[Cue], written: Sequence[Cue]) -> None:
    """Keep the cues between two found ones off those two. Where the pause is too short, one of the two lends time."""
    neighbours = [written[number] for number in (before, after) if 0 <= number < len(placed)]
    inside = []
    for number in range(before + 1, after):
        own = written[number]
        overlaps = (min(own.end, other.end) - max(own.start, other.start) for other in neighbours)
        if max(overlaps, default=0.0) < _LEAST_ROOM_SECONDS or placed[number].start < 0:
            inside.append(number)
    earliest = placed[before].end if before >= 0 else 0.0
    latest = max(placed[after].start, earliest) if after < len(placed) else math.inf
    if (lacking := _LEAST_ROOM_SECONDS * len(inside) - (latest - earliest)) > 0:
        lender = placed[before if before >= 0 else after]
        lent = min(lacking, _MOST_LENT_SHARE * (lender.end - lender.start))
        if before >= 0:
            placed[before] = lender._replace(end=(earliest := earliest - lent))
        else:
            placed[after] = lender._replace(start=(latest := latest + lent))
    for number, cue in zip(inside, _fit([placed[number] for number in inside], earliest, latest), strict=True):
        placed[number] = cue


def _fit(cues: Sequence[Cue], earliest: float, latest: float) -> Iterator[Cue]:
    """Push and shorten cues as little as keeps them in order between two times."""
    if all(earliest <= cue.start and cue.end <= latest for cue in cues):
        yield from cues
        return
    room = max(min(_LEAST_ROOM_SECONDS, (latest - earliest) / len(cues)), _SHORTEST_SECONDS)
    for left, cue in zip(range(len(cues) - 1, -1, -1), cues, strict=True):
        limit = latest - left * room
        # One that lies wholly outside takes its share of what there is. Any other loses what sticks out.
        share = max(min(cue.end - cue.start, (latest - earliest) / (left + 1)), room)
        start = max(min(cue.start, limit - share), earliest)
        earliest = max(min(cue.end, limit), start + (room if cue.start < 0 and left else share))
        yield cue._replace(start=start, end=earliest)
