"""Choosing the speech that is decoded again, and between its two readings."""

from collections.abc import Iterator, Sequence

import numpy as np

from phonograph.annotation import Interval
from phonograph.transcribe.gaps import (
    SPEECH_PROBABILITY,
    Gap,
    count_letters,
    frames_between,
    mask_of,
    runs_of,
    speech_seconds,
)
from phonograph.transcribe.heard import HeardWord
from phonograph.transcribe.imagined import LEAST_BELIEF
from phonograph.transcribe.placing import UNFITTING_CONFIDENCE
from phonograph.transcribe.windows import FRAME_SECONDS, Window, best_cut, count_frames, middle, retime

PLAIN_SPEECH_PROBABILITY = 0.8  # It counts even where the recogniser believes that nobody speaks.
SHORTEST_SKIPPED_SECONDS = 0.6  # Of speech without words, that is worth another hearing.
SHORTEST_HALVED_SECONDS = 6.0
MIN_LETTERS_PER_SECOND = 4.0  # A draft with fewer has skipped much.
MAX_REPEATED_SHARE = 0.8  # Of a window. So much of the same audio would only give the same draft again.

# Another hearing is of a fragment, without its context, so it must be clearly better.
REPLACEMENT_FACTOR = 1.5
REPLACEMENT_MARGIN_LETTERS = 2.0
BRIEF_SECONDS = 1.5  # Less speech may be a grunt or a laugh, so words that do not fit are no better than none.


def has_bare_speech(gap: Gap, window: Window, unexplained: Sequence[Interval], belief: float) -> bool:
    """Tell whether a gap has enough speech that no word was aligned to, and that is no hesitation or laughter."""
    frames = frames_between(gap.start, gap.end)
    if (frames.stop - frames.start) * FRAME_SECONDS < SHORTEST_SKIPPED_SECONDS:
        return False
    bare = window.speech > (SPEECH_PROBABILITY if belief > LEAST_BELIEF else PLAIN_SPEECH_PROBABILITY)
    explained = [(word.start, word.end) for word in gap.words if word.word.phones]
    explained += [(sound.start, sound.end) for sound in unexplained if sound.kind in ("hesitation", "laughter")]
    for start, end in explained:
        bare[count_frames(start) : count_frames(end)] = False
    return bare[frames].sum() * FRAME_SECONDS >= SHORTEST_SKIPPED_SECONDS


def excerpt_together(gaps: list[Gap], window: Window) -> list[Window]:
    """Return the audio of all these gaps as one window, since a short window costs about as much as a long one."""
    chosen = mask_of(gaps, window)
    if chosen.mean() <= MAX_REPEATED_SHARE:
        return [window.excerpt(chosen)]
    return list(excerpt_apart(gaps, window))


def excerpt_apart(gaps: list[Gap], window: Window) -> Iterator[Window]:
    """Yield by itself each stretch of speech that has hardly any words; in halves, if it is most of the window."""
    skipped = [gap for gap in gaps if _is_skipped(gap, window)]
    for stretch in runs_of(mask_of(skipped, window) & (window.speech > 0)):  # Silence parts the gaps of an excerpt.
        if speech_seconds(stretch, window) < SHORTEST_SKIPPED_SECONDS:
            continue
        excerpt = window.excerpt(chosen := mask_of([stretch], window))
        if chosen.mean() > MAX_REPEATED_SHARE and excerpt.duration >= SHORTEST_HALVED_SECONDS:
            cut = best_cut(excerpt, len(excerpt) // 3, 2 * len(excerpt) // 3)
            yield from (excerpt[:cut], excerpt[cut:])
        elif not np.array_equal(excerpt.frames, window.frames):
            yield excerpt


def choose_reading(gap: Gap, second: list[HeardWord], window: Window) -> Gap:
    """Return the gap with its own words, or with those of another hearing if they explain it clearly better."""
    inside = [word for word in second if gap.start < middle(word.word) < gap.end]
    fits_better = _evidence(inside) > REPLACEMENT_FACTOR * _evidence(gap.words) + REPLACEMENT_MARGIN_LETTERS
    says_more = count_letters(inside) > REPLACEMENT_FACTOR * count_letters(gap.words) and _is_skipped(gap, window)
    if not (fits_better or (says_more and speech_seconds(gap, window) >= BRIEF_SECONDS)):
        return gap
    clipped = (retime(word.word, lambda time: min(max(time, gap.start), gap.end)) for word in inside)
    return gap._replace(words=[*map(HeardWord.with_word, inside, clipped)])


def _is_skipped(gap: Gap, window: Window) -> bool:
    return count_letters(gap.words) < MIN_LETTERS_PER_SECOND * speech_seconds(gap, window)


def _evidence(words: list[HeardWord]) -> float:
    """Return the letters of the words, each counted by its word's confidence."""
    return sum(count_letters([word]) * max(word.word.confidence or 0.0, UNFITTING_CONFIDENCE) for word in words)
