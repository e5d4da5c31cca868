"""Times for the words that the aligner could not place, where there is speech for them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from phonograph.transcribe.draft import Draft
from phonograph.transcribe.gaps import Gap, count_letters, frames_between, mean_speech
from phonograph.transcribe.heard import HeardWord
from phonograph.transcribe.windows import FRAME_SECONDS, Window

FAINT_SPEECH_PROBABILITY = 0.1
STRAY_PROBABILITY = 0.25  # A doubtful word on less speech was put in the wrong place, if it has any.
LINGERING_SECONDS = 0.1  # The detector goes on hearing speech for so long after a word.
MAX_LETTERS_PER_SECOND = 30.0  # Quick speech has 20.
UNFITTING_CONFIDENCE = 0.1  # Of a word that only the recogniser heard.
LONGEST_UNFITTING_WORD_SECONDS = 2.0


def place_words(gap: Gap, draft: Draft, window: Window) -> Iterator[HeardWord]:
    """Yield those words of a gap for which there is speech, with times for the ones that the aligner did not place."""
    strays = (not word.fits and mean_speech([word], window) < STRAY_PROBABILITY for word in gap.words)
    gap = gap._replace(
        words=[_unplaced(word) if stray else word for word, stray in zip(gap.words, strays, strict=True)]
    )
    for own in _runs(gap._replace(words=_make_room(gap, window))):
        if own.words[0].is_placed:
            yield from () if _is_squeezed_into_pause(own, window) else own.words
        elif _has_room(own, window):
            yield from _spread(own, draft, window)


def _runs(gap: Gap) -> list[Gap]:
    """Return each run of placed or of unplaced words, with the time between the placed words around it."""
    runs = [list(run) for _, run in groupby(gap.words, lambda word: word.is_placed)]
    return [_between(gap, runs[:place], run, runs[place + 1 :]) for place, run in enumerate(runs)]


def _between(gap: Gap, before: list[list[HeardWord]], words: list[HeardWord], after: list[list[HeardWord]]) -> Gap:
    start = max((word.end for run in before for word in run if word.is_placed), default=gap.start)
    end = min((word.start for run in after for word in run if word.is_placed), default=gap.end)
    return Gap(start, end, words)


def _make_room(gap: Gap, window: Window) -> list[HeardWord]:
    """Return the words, with those doubtful ones unplaced that crowd out a neighbour in the midst of speech."""
    words, first = list(gap.words), 0
    for run in _runs(gap):
        low, high, first = max(first - 1, 0), first + len(run.words) + 1, first + len(run.words)
        if not run.words[0].is_placed and run.end - run.start < LINGERING_SECONDS:
            shared = _between(gap, [gap.words[:low]], gap.words[low:high], [gap.words[high:]])
            if _has_room(shared, window):
                words[low:high] = map(_unplaced, shared.words)
    return words


def _unplaced(heard: HeardWord) -> HeardWord:
    return heard.with_word(replace(heard.word, status="missing", phones=()))


def _has_room(gap: Gap, window: Window) -> bool:
    return _shortest_seconds(gap.words) <= _room_seconds(gap, window)


def _is_squeezed_into_pause(gap: Gap, window: Window) -> bool:
    """The aligner would rather give a short word a few frames than leave it out. In fluent speech it is right."""
    fits_at_all = any((word.word.confidence or 0.0) > UNFITTING_CONFIDENCE for word in gap.words)
    return (
        not fits_at_all
        and _room_seconds(gap, window) < _shortest_seconds(gap.words) < gap.end - gap.start - LINGERING_SECONDS
    )


def _shortest_seconds(words: list[HeardWord]) -> float:
    return count_letters(words) / MAX_LETTERS_PER_SECOND


def _room_seconds(gap: Gap, window: Window) -> float:
    """Return how much speech the detector expects in a gap."""
    speech = window.speech[frames_between(gap.start, gap.end)]
    return float(speech[speech > FAINT_SPEECH_PROBABILITY].sum()) * FRAME_SECONDS - LINGERING_SECONDS


def _spread(gap: Gap, draft: Draft, window: Window) -> Iterator[HeardWord]:
    """Yield the words at the recogniser's own times, within the speech of their gap."""
    frames = frames_between(gap.start, gap.end)
    voiced = frames.start + np.flatnonzero(window.speech[frames] > FAINT_SPEECH_PROBABILITY)
    start, end = voiced[0] * FRAME_SECONDS, (voiced[-1] + 1) * FRAME_SECONDS
    places = [max(word.word.span[0] - len(word.before), 0) for word in gap.words]
    attended = np.clip(draft.locate([*places, gap.words[-1].word.span[1]]), start, end)
    letters = np.cumsum([0, *(count_letters([word]) for word in gap.words)])
    even = np.interp(letters, [0, letters[-1]], [start, end])
    # So much of the gap is shared out evenly that each word has the least time in which it could be said.
    share = _shortest_seconds(gap.words) / (end - start)
    edges = (share * even + (1 - share) * attended).tolist()
    for heard, (first, last) in zip(gap.words, pairwise(edges), strict=True):
        last = min(last, first + LONGEST_UNFITTING_WORD_SECONDS)
        yield heard.with_word(
            replace(heard.word, status="aligned", start=first, end=last, confidence=UNFITTING_CONFIDENCE)
        )
