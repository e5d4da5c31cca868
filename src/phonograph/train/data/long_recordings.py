"""Cutting a recording that is too long to train on into utterances, once it has been aligned."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from phonograph.annotation import Alignment, Segment, Word

WANTED_SECONDS = 15.0
MARGIN_SECONDS = 0.3  # Of the pause that is kept before and after an utterance.
FEWEST_WORDS = 3
LEAST_CONFIDENCE = 0.3  # Of an utterance's words, on average.


def cut_at_pauses(alignment: Alignment) -> list[Segment]:
    """Return utterances of one speaker each. They hold no missing word, and no speech that the text lacks."""
    extra = [(each.start, each.end) for each in alignment.untranscribed if each.kind == "speech"]
    words = [word for word in alignment.words if word.status != "note"]
    spoken = np.reshape([*extra, *((word.start, word.end) for word in words if word.start is not None)], (-1, 2))
    starts, ends = np.sort([*spoken[:, 0], alignment.duration]), np.sort([0, *spoken[:, 1]])
    segments = []
    for run in _unbroken_runs(words, np.sort([start for start, _ in extra])):
        for piece in _split(run):
            if len(piece) >= FEWEST_WORDS and np.mean([word.confidence or 0 for word in piece]) >= LEAST_CONFIDENCE:
                first, last, times = piece[0], piece[-1], _times(piece)
                start = max(times[0, 0] - MARGIN_SECONDS, ends[ends.searchsorted(times[0, 0], "right") - 1])
                end = min(times[-1, 1] + MARGIN_SECONDS, starts.take(starts.searchsorted(times[-1, 1]), mode="clip"))
                segments.append(Segment((first.span[0], last.span[1]), start, end, first.speaker, first.channel))
    return segments


def _unbroken_runs(words: list[Word], extra_starts: np.ndarray) -> Iterator[list[Word]]:
    def run_of(word: Word) -> object:
        return word.start is not None and (word.speaker, word.channel, extra_starts.searchsorted(word.start))

    return (list(run) for key, run in groupby(words, run_of) if key)


def _split(words: list[Word]) -> Iterator[list[Word]]:
    """Part the words at the longest pause in their middle half, until the parts are short enough."""
    times = _times(words)
    if times[-1, 1] - times[0, 0] <= WANTED_SECONDS or len(words) < 2 * FEWEST_WORDS:
        yield words
        return
    edge, pauses = len(words) // 4, times[1:, 0] - times[:-1, 1]
    place = 1 + edge + int(pauses[edge:-edge].argmax())
    yield from _split(words[:place])
    yield from _split(words[place:])


def _times(words: list[Word]) -> np.ndarray:
    return np.array([(word.start, word.end) for word in words], float)
