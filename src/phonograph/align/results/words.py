"""From the steps of a path to the words, phones and untranscribed stretches that users see."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.choices import TranscriptWord
from phonograph.align.results.confidence import rate_words
from phonograph.align.results.loud_pauses import find_sounds
from phonograph.align.results.notes import settle_optional, time_named_sounds
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.align.settings import Settings
from phonograph.annotation import Interval, Phone, Word
from phonograph.annotation.alignment import SoundKind
from phonograph.models.native.features import Floats


class Clock(NamedTuple):
    """Turns frames into seconds that lie between `start` and `end`."""

    step: float
    start: float
    end: float

    def seconds(self, frames: NDArray[np.float64]) -> list[float]:
        return np.clip(np.round(frames * self.step, 4), self.start, self.end).tolist()


def read_path(
    written: Sequence[TranscriptWord],
    speakers: Sequence[str | None],
    steps: UnitPath,
    search: ChunkSearch,
    clock: Clock,
    powers: Floats,
    frames: range,
) -> tuple[list[Word], list[Interval]]:
    """Return the words and notes of a passage, and the sounds in it that none of them accounts for.

    Args:
        steps: A path over `frames`, which counts only the words that have choices.
        powers: The power in each frame of the recording.
    """
    speaker = speakers[0] if len(set(speakers)) == 1 else None
    if any(word.note for word in written):
        written, speakers, steps = settle_optional(written, speakers, steps)
    words = make_words(written, speakers, steps, search, clock)
    untranscribed = find_untranscribed(steps, search, find_sounds(steps, search, powers, frames), clock, speaker)
    return time_named_sounds(words, [word.sound for word in written], untranscribed)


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
    """Return the stretches between words that are no pause, joined with those of `sounds`, which are in frames."""
    between = steps[(steps["word"] == BETWEEN) & (steps["unit"] != search.pause)]
    # A unit that fits badly has only stood in for speech, since it is cheaper to open than the filler.
    found = [
        (start, end, search.events.kinds[unit] if gap <= search.settings.most_event_gap else "speech")
        for start, end, unit, gap in between[["start", "end", "unit", "mean_log_gap"]].tolist()
    ]
    loud: SoundKind = "noise" if search.events.hears_noise else "speech"
    found = sorted([*found, *((start, end, loud) for start, end in sounds)])
    if not found:
        return []
    starts, ends, kinds = zip(*found, strict=True)
    gaps = np.searchsorted(steps["start"][steps["word"] != BETWEEN], np.array(starts)).tolist()
    stretches: list[Interval] = []
    last_gap = -1
    for start, end, kind, gap in zip(*map(clock.seconds, np.array([starts, ends])), kinds, gaps, strict=True):
        stretch = Interval(start, end, speaker, kind)
        if gap == last_gap and (joined := _join(stretches[-1], stretch, search.settings)):
            stretches[-1] = joined
        else:
            stretches.append(stretch)
        last_gap = gap
    shortest = search.settings.shortest_untranscribed_seconds
    return [stretch for stretch in stretches if stretch.end - stretch.start >= shortest]


def _join(first: Interval, second: Interval, settings: Settings) -> Interval | None:
    """Return one stretch for two close ones. Of two kinds the longer one wins, but breaths stay apart."""
    if second.start - first.end >= settings.bridged_seconds or (first.kind == "breath") != (second.kind == "breath"):
        return None
    return replace(max(first, second, key=lambda each: each.end - each.start), start=first.start, end=second.end)
