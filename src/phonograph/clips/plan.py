"""Choose the clips of a recording: first every place where it may be cut, then the cuts that keep the most words."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from phonograph.annotation import Alignment, Word
from phonograph.clips.events import MISSING, Boundary, Event, find_events
from phonograph.clips.options import ClipOptions
from phonograph.errors import list_some

MIN_PAUSE_SECONDS = 0.1  # A shorter silence may be the closure of a stop, or the error of a boundary.
MIN_PAUSE_AT_FAULT_SECONDS = 0.5  # Inside a clause, the edges of the words beside a fault are far less sure.
MAX_PAUSE_SECONDS = 2.0  # No clip holds a longer one.
BEST_MIN_SECONDS = 3.0
BEST_MAX_SECONDS = 10.0

# The cost of a cut in no pause at all. It falls as the pause grows, since a reader's long pause ends a sentence
# whatever the text says. A lost word outweighs any choice among cuts.
_CUT_COSTS = {Boundary.WORD: 6.0, Boundary.CLAUSE: 1.5, Boundary.SENTENCE: 0.0, Boundary.BREAK: 0.0}
_CLEAR_PAUSE_SECONDS = 1.0
_CLEAR_PAUSE_COST = -1.0
_COST_PER_SECOND_OUTSIDE_BEST = 0.5
_LOST_WORD_COST = 100.0


@dataclass(frozen=True)
class Clip:
    """A stretch of a recording with its text, whether it is kept or left out.

    Attributes:
        start, end: In seconds, with the margins. They are equal for text that was not spoken.
        reason: Why it is left out; for one that is kept, what deserves a listen, if anything.
        words: Those that were spoken.
    """

    start: float
    end: float
    text: str
    kept: bool
    reason: str = ""
    words: tuple[Word, ...] = ()


class _Phrase(NamedTuple):
    """The events between two places where a cut may fall.

    Attributes:
        start, end: With the margins that it has at the edge of a clip.
        cut_cost: That of a cut after it.
        is_final: Whether a clip that holds it must end with it.
    """

    events: list[Event]
    words: list[Word]
    start: float
    end: float
    cut_cost: float
    is_final: bool
    fault: str


def plan_clips(alignment: Alignment, options: ClipOptions | None = None) -> list[Clip]:
    """Return the clips in order of time. Between them, those that are kept and those left out hold every word.

    Cuts fall in pauses at the ends of sentences and clauses. Only a clause that is too long for a clip, as in a text
    without punctuation, is cut at its other pauses.
    """
    options, events = options or ClipOptions(), find_events(alignment)
    clips = [Clip(0.0, 0.0, event.skipped, False, MISSING) for event in events if event.skipped and not event.word]
    heard = [event for event in events if event.word or event.fault]
    phrases = list(_find_phrases(heard, alignment.duration, options))
    noises = sorted((sound.start + sound.end) / 2 for sound in alignment.untranscribed if sound.kind == "noise")
    for first, stop, kept in _choose(phrases, options):
        own = [event for phrase in phrases[first:stop] for event in phrase.events]
        words = tuple(event.word for event in own if event.word)
        start, end = alignment.clip(phrases[first].start), alignment.clip(phrases[stop - 1].end)
        inside = noises[bisect_left(noises, start) : bisect_left(noises, end)]
        reason = _doubts(words, inside) if kept else _why_left_out(phrases[first], options)
        clips.append(Clip(start, end, "".join(event.text for event in own).strip(), kept, reason, words))
        clips += [Clip(end, end, event.skipped, False, MISSING) for event in own if event.skipped]
    return clips


def _find_phrases(events: list[Event], duration: float, options: ClipOptions) -> Iterator[_Phrase]:
    """Place n lies before event n. The silence there runs from `ends[n]` to `starts[n]`."""
    ends = list(accumulate((event.end for event in events), max, initial=0.0))
    starts = [*(event.start for event in events), duration]
    boundaries = [Boundary.BREAK]
    for event in events:  # A sound between two words has the text's boundary on both of its sides.
        boundaries.append(event.boundary if event.word else boundaries[-1])
    pauses = [max(start - end, 0.0) for start, end in zip(starts, ends, strict=True)]
    margins = [min(options.margin, pause / 2) for pause in pauses]
    margins[0], margins[-1] = min(options.margin, pauses[0]), min(options.margin, pauses[-1])

    def times(first: int, stop: int) -> tuple[float, float]:
        return starts[first] - margins[first], ends[stop] + margins[stop]

    def is_pause(place: int) -> bool:
        is_unsure = not boundaries[place] and (events[place - 1].fault or events[place].fault)
        return pauses[place] >= (MIN_PAUSE_AT_FAULT_SECONDS if is_unsure else MIN_PAUSE_SECONDS)

    def inner_pauses(first: int, stop: int) -> list[int]:
        return list(filter(is_pause, range(first + 1, stop)))

    clause_ends = [n for n in inner_pauses(0, len(events)) if boundaries[n] or pauses[n] > MAX_PAUSE_SECONDS]
    places = [0]
    for first, stop in pairwise([0, *clause_ends, len(events)] if events else []):
        start, end = times(first, stop)
        places += [*inner_pauses(first, stop), stop] if end - start > options.max_seconds else [stop]
    for first, stop in pairwise(places):
        own = events[first:stop]
        words = [event.word for event in own if event.word]
        clearness = min(pauses[stop] / _CLEAR_PAUSE_SECONDS, 1.0)
        cost = (1 - clearness) * _CUT_COSTS[boundaries[stop]] + clearness * _CLEAR_PAUSE_COST
        is_final = boundaries[stop] == Boundary.BREAK or pauses[stop] > MAX_PAUSE_SECONDS
        yield _Phrase(own, words, *times(first, stop), cost, is_final, _find_fault(own))


def _find_fault(events: list[Event]) -> str:
    faults = [event.fault for event in events if event.fault]
    if len({(event.word.speaker, event.word.channel) for event in events if event.word}) > 1:
        faults.append("no pause between two speakers")
    if any(event.skipped for event in events[:-1]):
        faults.append(f"words inside it are {MISSING}")
    return "; ".join(list(dict.fromkeys(faults))[:3])


def _choose(phrases: list[_Phrase], options: ClipOptions) -> list[tuple[int, int, bool]]:
    """Return the first phrase and the stop of each clip, and whether it is kept, by dynamic programming."""
    counts = [0, *accumulate(len(phrase.words) for phrase in phrases)]
    confidences = [0.0, *accumulate(sum(map(_confidence, phrase.words)) for phrase in phrases)]
    best = [(0.0, 0, False)] + [(math.inf, 0, False)] * len(phrases)
    for first, opening in enumerate(phrases):
        cost = best[first][0]
        best[first + 1] = min(best[first + 1], (cost + _LOST_WORD_COST * len(opening.words), first, False))
        for stop in range(first + 1, len(phrases) + 1):
            last = phrases[stop - 1]
            seconds, words = last.end - opening.start, counts[stop] - counts[first]
            if last.fault or seconds > options.max_seconds or not _is_one_voice(opening, last):
                break
            is_sure = confidences[stop] - confidences[first] >= options.min_confidence * words - 1e-9
            if seconds >= options.min_seconds and is_sure:
                outside = max(BEST_MIN_SECONDS - seconds, seconds - BEST_MAX_SECONDS, 0.0)
                total = cost + last.cut_cost + _COST_PER_SECOND_OUTSIDE_BEST * outside
                best[stop] = min(best[stop], (total, first, True))
            if last.is_final:
                break
    chosen, stop = [], len(phrases)
    while stop:
        _, first, kept = best[stop]
        chosen.append((first, stop, kept))
        stop = first
    return chosen[::-1]


def _is_one_voice(first: _Phrase, last: _Phrase) -> bool:
    return (first.words[0].speaker, first.words[0].channel) == (last.words[0].speaker, last.words[0].channel)


def _confidence(word: Word) -> float:
    """A word without a confidence was placed or checked by a person."""
    return 1.0 if word.confidence is None else word.confidence


def _why_left_out(phrase: _Phrase, options: ClipOptions) -> str:
    seconds = phrase.end - phrase.start
    if phrase.fault:
        return phrase.fault
    if seconds > options.max_seconds:
        return f"too long ({seconds:.1f} s), with no pause to cut in"
    if (confidence := sum(map(_confidence, phrase.words)) / len(phrase.words)) < options.min_confidence:
        return f"low confidence ({confidence:.2f})"
    return f"too short ({seconds:.1f} s), with no neighbour to join"


def _doubts(words: tuple[Word, ...], noises: list[float]) -> str:
    doubtful = [word.text for word in words if word.is_doubtful]
    findings = [f"doubtful: {list_some(doubtful)}"] if doubtful else []
    return "; ".join([*findings, *(f"a noise at {time:.2f} s" for time in noises)])
