"""From the steps of a path to the words, phones and confidences that users see."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.choices import Line
from phonograph.align.search.graph import BETWEEN
from phonograph.align.search.path import Steps
from phonograph.annotation import Interval, Phone, Word

BRIDGED_SECONDS = 0.3  # Untranscribed stretches that lie closer together are one.
SHORTEST_SECONDS = 0.04
EVEN_ODDS, STEEPNESS = 2.2, 2.5  # The surprise at which a word's confidence is a half, and how fast it falls there.
LEAST_PRESENCE = 0.5
ISLAND_PHONES = 6

Counts = NDArray[np.integer]


class Clock(NamedTuple):
    """Turns frames into seconds that lie between `start` and `end`."""

    step: float
    start: float
    end: float

    def seconds(self, frames: NDArray[np.float64]) -> list[float]:
        return np.clip(np.round(frames * self.step, 4), self.start, self.end).tolist()


def make_words(
    lines: Sequence[Line], speakers: Sequence[str | None], steps: Steps, filler: int, clock: Clock
) -> list[Word]:
    """Return a word for each line, given steps that count only the lines with choices."""
    num_spoken = sum(bool(line.choices) for line in lines)
    confidences = _confidences(steps, num_spoken, filler)
    steps = steps[steps["choice"] != BETWEEN]
    starts, ends, choices = clock.seconds(steps["start"]), clock.seconds(steps["end"]), steps["choice"].tolist()
    bounds = np.searchsorted(steps["word"], np.arange(num_spoken + 1)).tolist()
    spoken = zip(bounds, bounds[1:], confidences.tolist(), strict=False)
    words = []
    for line, speaker in zip(lines, speakers, strict=True):
        if not line.choices:
            words.append(Word(line.text, line.span, "note", speaker=speaker))
            continue
        first, stop, confidence = next(spoken)
        if first == stop:
            words.append(Word(line.text, line.span, "missing", None, None, 0.0, line.guessed, speaker))
            continue
        # A phone lasts until the next one starts, so that phones tile their word even where it holds a pause.
        edges = [*starts[first:stop], ends[stop - 1]]
        phones = tuple(map(Phone, line.labels[choices[first]], edges, edges[1:]))
        guessed = line.guessed or not phones
        words.append(Word(line.text, line.span, "aligned", edges[0], edges[-1], confidence, guessed, speaker, phones))
    return words


def find_untranscribed(
    steps: Steps, filler: int, sounds: Iterable[tuple[float, float]], clock: Clock, speaker: str | None
) -> list[Interval]:
    """Return the stretches that the filler took between words, joined with those of `sounds`, which are in frames."""
    taken = steps[(steps["unit"] == filler) & (steps["word"] == BETWEEN)]
    starts, ends = np.reshape(sorted([*taken[["start", "end"]].tolist(), *sounds]), (-1, 2)).T
    gaps = np.searchsorted(steps["start"][steps["word"] != BETWEEN], starts)
    stretches: list[Interval] = []
    last_gap = -1
    for start, end, gap in zip(clock.seconds(starts), clock.seconds(ends), gaps, strict=True):
        if gap == last_gap and start - stretches[-1].end < BRIDGED_SECONDS:
            start = stretches.pop().start
        stretches.append(Interval(start, end, speaker))
        last_gap = gap
    return [stretch for stretch in stretches if stretch.end - stretch.start >= SHORTEST_SECONDS]


def rate_file(words: Sequence[Word], untranscribed: Sequence[Interval]) -> float:
    """Return the words' mean confidence, lowered by up to a half for the share of the speech that the text lacks."""
    lacking = sum(interval.end - interval.start for interval in untranscribed)
    spoken = sum(end - start for start, end, _ in filter(None, (word.entry for word in words)))
    mean = fmean(word.confidence for word in words if word.confidence is not None)
    return round(mean * (1 - lacking / (lacking + spoken) / 2 if lacking else 1), 3)


def _confidences(steps: Steps, num_words: int, filler: int) -> NDArray[np.float64]:
    """Each phone counts alike, so that one which is squeezed into two frames, for want of its sound, stands out."""
    is_phone = steps["choice"] != BETWEEN
    words = steps["word"][is_phone]
    counts = np.maximum(np.bincount(words, minlength=num_words), 1)
    surprises, presences = (
        np.bincount(words, steps[name][is_phone], num_words) / counts for name in ("surprise", "presence")
    )
    # Where nobody speaks, no token scores far below another, so a word must also be likelier than silence.
    confidences = _logistic(STEEPNESS * (EVEN_ODDS - surprises)) * _logistic(STEEPNESS * (presences - LEAST_PRESENCE))
    is_extra = (steps["unit"] == filler) & (steps["word"] == BETWEEN)
    confidences[words] *= _discount_islands(words, np.cumsum(is_extra)[is_phone], is_extra.sum(), num_words)
    return np.round(confidences, 3)


def _logistic(values: NDArray[np.floating]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-values))


def _discount_islands(words: Counts, extras_before: Counts, num_extras: int, num_words: int) -> NDArray[np.float64]:
    """Return a factor for each phone. A few between two departures from the text may match by mere chance."""
    gaps = np.diff(words, prepend=-1, append=num_words) > 1
    departures = np.cumsum(gaps | (np.diff(extras_before, prepend=0, append=num_extras) > 0))
    runs = departures[:-1]
    sizes = np.bincount(runs)[runs]
    return np.where((runs > 0) & (runs < departures[-1]), 1 - 0.5 ** ((sizes / ISLAND_PHONES) ** 2), 1.0)
