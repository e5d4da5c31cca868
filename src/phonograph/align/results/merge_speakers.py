"""Putting together speakers who were aligned apart."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from phonograph.annotation import Interval, Word

MARGIN_SECONDS = 0.15  # Before and after a speaker's words, the sound still counts as theirs.
OWN_PAUSE_SECONDS = 0.7  # So does a pause up to this length between two such stretches.


@dataclass
class Voice:
    """What was found of one speaker on one channel."""

    words: list[Word] = field(default_factory=list)
    untranscribed: list[Interval] = field(default_factory=list)


def join_voices(voices: Collection[Voice], shortest: float) -> tuple[list[Word], list[Interval]]:
    """Return all words in the text's order, and in order of time the speech that no voice's words account for.

    A microphone also hears the other speakers, whose words the text does not lack.
    """
    words = sorted((word for voice in voices for word in voice.words), key=lambda word: word.span)
    untranscribed: list[Interval] = []
    for voice in voices:
        if voice.untranscribed:
            spoken = _stretches(word for other in voices if other is not voice for word in other.words)
            untranscribed += (part for interval in voice.untranscribed for part in _outside(interval, spoken, shortest))
    return words, sorted(untranscribed, key=lambda interval: interval.start)


def _stretches(words: Iterable[Word]) -> list[Interval]:
    """Return the times that the words cover with their short pauses, in order and without overlap."""
    stretches: list[Interval] = []
    for start, end, _ in sorted(filter(None, (word.entry for word in words))):
        start, end = round(start - MARGIN_SECONDS, 4), round(end + MARGIN_SECONDS, 4)
        if stretches and start <= stretches[-1].end + OWN_PAUSE_SECONDS:
            last = stretches.pop()
            start, end = last.start, max(end, last.end)
        stretches.append(Interval(start, end))
    return stretches


def _outside(interval: Interval, stretches: list[Interval], shortest: float) -> Iterator[Interval]:
    first, stop = (bisect_right(stretches, time, key=lambda each: each.end) for time in (interval.start, interval.end))
    start = interval.start
    for stretch in [*stretches[first : stop + 1], Interval(interval.end, interval.end)]:
        if (end := min(stretch.start, interval.end)) - start >= shortest:
            yield replace(interval, start=start, end=end)
        start = stretch.end
