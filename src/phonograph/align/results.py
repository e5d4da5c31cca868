"""From the steps of a path to the words, phones and confidences that users see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.script import Line
from phonograph.align.steps import Steps
from phonograph.annotation import Interval, Phone, Word
from phonograph.graphs.transcript import BETWEEN

BRIDGED_SECONDS = 0.3  # Untranscribed stretches that lie closer together are one.
EVEN_ODDS, STEEPNESS = 1.5, 2.5


class Clock(NamedTuple):
    """Turns frames into seconds that lie between `start` and `end`."""

    step: float
    start: float
    end: float

    def seconds(self, frames: NDArray[np.float64]) -> list[float]:
        return np.clip(np.round(frames * self.step, 4), self.start, self.end).tolist()


def make_words(lines: Sequence[Line], speakers: Sequence[str | None], steps: Steps, clock: Clock) -> list[Word]:
    """Return a word for each line, given steps that count only the lines with choices."""
    steps = steps[steps["choice"] != BETWEEN]
    starts, ends, choices = clock.seconds(steps["start"]), clock.seconds(steps["end"]), steps["choice"].tolist()
    num_spoken = sum(bool(line.choices) for line in lines)
    bounds = np.searchsorted(steps["word"], np.arange(num_spoken + 1)).tolist()
    spoken = zip(bounds, bounds[1:], _confidences(steps, num_spoken).tolist(), strict=False)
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
        words.append(
            Word(line.text, line.span, "aligned", edges[0], edges[-1], confidence, line.guessed, speaker, phones)
        )
    return words


def find_untranscribed(steps: Steps, filler: int, clock: Clock, speaker: str | None) -> list[Interval]:
    """Return the stretches that the filler took between words."""
    words_before = np.cumsum(steps["word"] != BETWEEN)
    taken = (steps["unit"] == filler) & (steps["word"] == BETWEEN)
    stretches: list[Interval] = []
    last_gap = -1
    for start, end, gap in zip(
        clock.seconds(steps["start"][taken]), clock.seconds(steps["end"][taken]), words_before[taken], strict=True
    ):
        if gap == last_gap and start - stretches[-1].end < BRIDGED_SECONDS:
            start = stretches.pop().start
        stretches.append(Interval(start, end, speaker))
        last_gap = gap
    return stretches


def _confidences(steps: Steps, num_words: int) -> NDArray[np.float64]:
    """Each phone counts alike, so that one which is squeezed into two frames, for want of its sound, stands out."""
    counts = np.maximum(np.bincount(steps["word"], minlength=num_words), 1)
    surprises = np.bincount(steps["word"], steps["surprise"], num_words) / counts
    return np.round(1 / (1 + np.exp(STEEPNESS * (surprises - EVEN_ODDS))), 3)
