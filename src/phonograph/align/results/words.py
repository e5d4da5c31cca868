"""From the steps of a path to the words, phones and untranscribed stretches that users see."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.choices import TranscriptWord
from phonograph.align.results.confidence import rate_words
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.annotation import Interval, Phone, Word


class Clock(NamedTuple):
    """Turns frames into seconds that lie between `start` and `end`."""

    step: float
    start: float
    end: float

    def seconds(self, frames: NDArray[np.float64]) -> list[float]:
        return np.clip(np.round(frames * self.step, 4), self.start, self.end).tolist()


def make_words(
    written: Sequence[TranscriptWord],
    speakers: Sequence[str | None],
    steps: UnitPath,
    search: ChunkSearch,
    clock: Clock,
) -> list[Word]:
    """Return a result for each word and note, given a path that counts only those with choices."""
    num_spoken = sum(bool(word.choices) for word in written)
    confidences = rate_words(steps, num_spoken, search.filler, search.settings)
    steps = steps[steps["choice"] != BETWEEN]
    starts, ends, choices = clock.seconds(steps["start"]), clock.seconds(steps["end"]), steps["choice"].tolist()
    bounds = np.searchsorted(steps["word"], np.arange(num_spoken + 1)).tolist()
    spoken = zip(bounds, bounds[1:], confidences.tolist(), strict=False)
    words = []
    for word, speaker in zip(written, speakers, strict=True):
        if not word.choices:
            words.append(Word(word.text, word.span, "note", speaker=speaker))
            continue
        first, stop, confidence = next(spoken)
        if first == stop:
            words.append(Word(word.text, word.span, "missing", None, None, 0.0, word.guessed, speaker))
            continue
        # A phone lasts until the next one starts, so that phones tile their word even where it holds a pause.
        edges = [*starts[first:stop], ends[stop - 1]]
        phones = tuple(map(Phone, word.labels[choices[first]], edges, edges[1:]))
        guessed = word.guessed or not phones
        words.append(Word(word.text, word.span, "aligned", edges[0], edges[-1], confidence, guessed, speaker, phones))
    return words


def find_untranscribed(
    steps: UnitPath, search: ChunkSearch, sounds: Iterable[tuple[float, float]], clock: Clock, speaker: str | None
) -> list[Interval]:
    """Return the stretches that the filler took between words, joined with those of `sounds`, which are in frames."""
    taken = steps[(steps["unit"] == search.filler) & (steps["word"] == BETWEEN)]
    starts, ends = np.reshape(sorted([*taken[["start", "end"]].tolist(), *sounds]), (-1, 2)).T
    gaps = np.searchsorted(steps["start"][steps["word"] != BETWEEN], starts)
    stretches: list[Interval] = []
    last_gap = -1
    for start, end, gap in zip(clock.seconds(starts), clock.seconds(ends), gaps, strict=True):
        if gap == last_gap and start - stretches[-1].end < search.settings.bridged_seconds:
            start = stretches.pop().start
        stretches.append(Interval(start, end, speaker))
        last_gap = gap
    return [
        stretch
        for stretch in stretches
        if stretch.end - stretch.start >= search.settings.shortest_untranscribed_seconds
    ]
