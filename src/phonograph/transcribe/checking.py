"""The aligner's check of what the recogniser wrote for one window.

Words that fit the audio are trusted. Between them lie gaps, and three things may be wrong in a gap:

- It has words, but no speech to hold them. They were invented or looped, and are dropped.
- It has speech that its words do not explain. That is decoded again, and the better reading is kept.
- It has words and speech, which fit badly, as in a song. The words stay, with a low confidence.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from phonograph.align import Aligner
from phonograph.annotation import Interval, Transcript, Word
from phonograph.errors import InputError
from phonograph.text import find_language, tokenize
from phonograph.transcribe.draft import Draft
from phonograph.transcribe.heard import HeardWord, Hearing, with_marks
from phonograph.transcribe.imagined import LEAST_BELIEF, drop_imagined
from phonograph.transcribe.loops import drop_loops, shorten_endless
from phonograph.transcribe.windows import FRAME_SECONDS, SAMPLE_RATE, Window, best_cut, count_frames, middle, retime

MAX_HEARINGS = 3  # Of any one stretch of audio.
SPEECH_PROBABILITY = 0.5
PLAIN_SPEECH_PROBABILITY = 0.8  # It counts even where the recogniser believes that nobody speaks.
FAINT_SPEECH_PROBABILITY = 0.1

SHORTEST_SKIPPED_SECONDS = 0.6  # Of speech without words, that is worth another hearing.
SHORTEST_HALVED_SECONDS = 6.0
MAX_LETTERS_PER_SECOND = 30.0  # Quick speech has 20.
MIN_LETTERS_PER_SECOND = 4.0  # A draft with fewer has skipped much.
MAX_REPEATED_SHARE = 0.8  # Of a window. So much of the same audio would only give the same draft again.
UNFITTING_CONFIDENCE = 0.1  # Of a word that only the recogniser heard.
LONGEST_UNFITTING_WORD_SECONDS = 2.0

# Another hearing is of a fragment, without its context, so it must be clearly better.
REPLACEMENT_FACTOR = 1.5
REPLACEMENT_MARGIN_LETTERS = 2.0

Write = Callable[[Window, str | None], Draft]
"""Returns the draft of a window, in the given language or else in one of its choice."""


class Gap(NamedTuple):
    """The seconds between two trusted words, and the words that the draft has there."""

    start: float
    end: float
    words: list[HeardWord]


class Checker:
    """Hears windows.

    Args:
        aligner_of: Returns the aligner of a language, or None if there is none.
    """

    def __init__(self, write: Write, aligner_of: Callable[[str], Aligner | None]) -> None:
        self._write, self._aligner_of = write, aligner_of

    def hear(self, window: Window, language: str | None = None, hearings: int = MAX_HEARINGS) -> Hearing:
        """Return the words of a window and the speech that is left without any, at their times in its source."""
        draft = self._write(window, language)
        words, unexplained = self._align(draft._replace(text=shorten_endless(draft.text)), window)
        trusted, gaps = _split(drop_loops(words), window.duration)
        gaps = [gap._replace(words=list(_settle(gap, draft, window))) for gap in gaps]
        if hearings > 1:
            doubted = [_needs_hearing(gap, window, unexplained, draft.belief) for gap in gaps]
            again = [gap for gap, is_doubted in zip(gaps, doubted, strict=True) if is_doubted]
            second = self._hear_again(again, window, draft.language, hearings - 1)
            gaps = [_better(gap, second) if is_doubted else gap for gap, is_doubted in zip(gaps, doubted, strict=True)]
        words = sorted([*trusted, *(word for gap in gaps for word in gap.words)], key=lambda word: word.start)
        words = list(drop_imagined(words, window, draft.belief))
        untranscribed = [part for interval in unexplained for part in _outside(interval, words)]
        untranscribed = [each for each in untranscribed if each.kind != "speech" or _is_voiced(each, window)]
        return Hearing(
            [word.with_word(window.to_source(word.word)) for word in words], [*map(window.to_source, untranscribed)]
        )

    def _align(self, draft: Draft, window: Window) -> tuple[list[HeardWord], Sequence[Interval]]:
        """Return the draft's words, and the sounds that they do not explain."""
        try:
            aligner = self._aligner_of(draft.language)
            found = aligner and aligner.align(window.samples, Transcript(draft.text), sample_rate=SAMPLE_RATE)
        except InputError:  # The draft has no words, or more than the audio could hold.
            found = None
        if found:
            return with_marks(found.words, draft.text, draft.language), found.untranscribed
        tokens = tokenize(draft.text, language=find_language(draft.language))
        words = [Word(token.text, token.span, "note" if token.is_note else "missing") for token in tokens]
        return with_marks(words, draft.text, draft.language), _speech_runs(window)

    def _hear_again(self, gaps: list[Gap], window: Window, language: str, hearings: int) -> list[HeardWord]:
        """Return the words of these gaps, heard together. If they are most of the window, it is heard in halves."""
        chosen = np.zeros(len(window), bool)
        for gap in gaps:
            chosen[_frames(gap.start, gap.end)] = True
        if not chosen.any():
            return []
        parts = [excerpt := window.excerpt(chosen)]
        if len(excerpt) > MAX_REPEATED_SHARE * len(window):
            if sum(_letters(gap.words) for gap in gaps) > MIN_LETTERS_PER_SECOND * _speech_seconds(excerpt):
                return []
            if excerpt.duration >= SHORTEST_HALVED_SECONDS:
                cut = best_cut(excerpt, len(excerpt) // 3, 2 * len(excerpt) // 3)
                parts = [excerpt[:cut], excerpt[cut:]]
            elif chosen.all():
                return []
        return [word for part in parts for word in self.hear(part, language, hearings).words]


def _split(words: list[HeardWord], duration: float) -> tuple[list[HeardWord], list[Gap]]:
    """Return the trusted words, and the gap before each and after the last. A lone fit among misses may be chance."""
    trusted: list[HeardWord] = []
    gaps, pending, start = [], [], 0.0
    for place, word in enumerate(words):
        neighbours = [*words[max(place - 1, 0) : place], *words[place + 1 : place + 2]]
        if word.fits and (not neighbours or any(each.is_placed for each in neighbours)):
            trusted.append(word)
            gaps.append(Gap(start, word.start, pending))
            pending, start = [], word.end
        else:
            pending.append(word)
    return trusted, [*gaps, Gap(start, duration, pending)]


def _settle(gap: Gap, draft: Draft, window: Window) -> Iterator[HeardWord]:
    """Yield those words of a gap for which there is speech, with times for the ones that the aligner did not place."""
    runs = [list(run) for _, run in groupby(gap.words, lambda word: word.is_placed)]
    start = gap.start
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if run[0].is_placed:
            start = run[-1].end
            yield from run
        else:
            yield from _spread(Gap(start, following[0].start if following else gap.end, run), draft, window)


def _spread(gap: Gap, draft: Draft, window: Window) -> Iterator[HeardWord]:
    """Yield the words at the recogniser's own times, within the speech of their gap; none if it cannot hold them."""
    frames = _frames(gap.start, gap.end)
    voiced = frames.start + np.flatnonzero(window.speech[frames] > FAINT_SPEECH_PROBABILITY)
    if _letters(gap.words) > MAX_LETTERS_PER_SECOND * FRAME_SECONDS * len(voiced):
        return
    start, end = voiced[0] * FRAME_SECONDS, (voiced[-1] + 1) * FRAME_SECONDS
    places = [max(word.word.span[0] - len(word.before), 0) for word in gap.words]
    attended = np.clip(draft.locate([*places, gap.words[-1].word.span[1]]), start, end)
    letters = np.cumsum([0, *(_letters([word]) for word in gap.words)])
    even = np.interp(letters, [0, letters[-1]], [start, end])
    # So much of the gap is shared out evenly that each word has the least time in which it could be said.
    share = letters[-1] / MAX_LETTERS_PER_SECOND / (end - start)
    edges = (share * even + (1 - share) * attended).tolist()
    for heard, (first, last) in zip(gap.words, pairwise(edges), strict=True):
        last = min(last, first + LONGEST_UNFITTING_WORD_SECONDS)
        yield heard.with_word(
            replace(heard.word, status="aligned", start=first, end=last, confidence=UNFITTING_CONFIDENCE)
        )


def _needs_hearing(gap: Gap, window: Window, unexplained: Sequence[Interval], belief: float) -> bool:
    """Tell whether a gap has enough speech that no word was aligned to, and that is no hesitation or laughter."""
    frames = _frames(gap.start, gap.end)
    if (frames.stop - frames.start) * FRAME_SECONDS < SHORTEST_SKIPPED_SECONDS:
        return False
    bare = window.speech > (SPEECH_PROBABILITY if belief > LEAST_BELIEF else PLAIN_SPEECH_PROBABILITY)
    aligned = (word.word for word in gap.words if word.word.phones)
    for each in (*aligned, *(sound for sound in unexplained if sound.kind in ("hesitation", "laughter"))):
        bare[count_frames(each.start or 0.0) : count_frames(each.end or 0.0)] = False
    return bare[frames].sum() * FRAME_SECONDS >= SHORTEST_SKIPPED_SECONDS


def _better(gap: Gap, second: list[HeardWord]) -> Gap:
    """Return the gap with its own words, or with those of another hearing if they explain it clearly better."""
    inside = [word for word in second if gap.start < middle(word.word) < gap.end]
    if _evidence(inside) <= REPLACEMENT_FACTOR * _evidence(gap.words) + REPLACEMENT_MARGIN_LETTERS:
        return gap
    clipped = (retime(word.word, lambda time: min(max(time, gap.start), gap.end)) for word in inside)
    return gap._replace(words=[*map(HeardWord.with_word, inside, clipped)])


def _evidence(words: list[HeardWord]) -> float:
    """Return the letters of the words, each counted by its word's confidence."""
    return sum(_letters([word]) * max(word.word.confidence or 0.0, UNFITTING_CONFIDENCE) for word in words)


def _letters(words: list[HeardWord]) -> int:
    """Return a measure of how long words take to say that holds in any script."""
    return sum(max(sum(map(str.isalnum, anyascii(word.word.text))), 1) for word in words)


def _frames(start: float, end: float) -> slice:
    """Return the frames that lie wholly between two times."""
    first = int(np.ceil(start / FRAME_SECONDS - 1e-6))
    return slice(first, max(int(end / FRAME_SECONDS + 1e-6), first))


def _speech_seconds(window: Window) -> float:
    return np.count_nonzero(window.speech > SPEECH_PROBABILITY) * FRAME_SECONDS


def _is_voiced(interval: Interval, window: Window) -> bool:
    return bool(_speech_seconds(window[_frames(interval.start, interval.end)]))


def _speech_runs(window: Window) -> list[Interval]:
    edges = np.flatnonzero(np.diff(window.speech > SPEECH_PROBABILITY, prepend=False, append=False)) * FRAME_SECONDS
    return [Interval(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def _outside(interval: Interval, words: list[HeardWord]) -> Iterator[Interval]:
    """Yield the interval if no word has come to lie in it, and otherwise the long parts of it that are still bare."""
    inside = [word for word in words if word.start < interval.end and interval.start < word.end]
    starts, ends = [interval.start, *(word.end for word in inside)], [*(word.start for word in inside), interval.end]
    for start, end in zip(starts, ends, strict=True):
        if not inside or end - start >= SHORTEST_SKIPPED_SECONDS:
            yield replace(interval, start=start, end=end)
