"""Using rough times, such as those of subtitles, as evidence.

The text is first aligned without them. The cues that are found tell how the times have drifted. Whatever then lies
away from its corrected time, or was not found, is aligned again, with a cost for straying from that time.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.long_audio.anchors import Anchor
from phonograph.align.long_audio.chunks import Chunks
from phonograph.align.long_audio.score_buffer import ScoreBuffer
from phonograph.align.long_audio.workers import Workers
from phonograph.align.passages import Passage
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.annotation import Word
from phonograph.annotation.drift import CONVINCING_PHONES, TOLERANCE_SECONDS, Drift, Sighting, count_sure_phones
from phonograph.annotation.transcript import Entry, Span
from phonograph.models.native.features import long_runs

LEAST_SLACK_SECONDS = 0.3  # A word may start so far outside its cue at no cost,
SLACK_SPREADS = 2.0  # or so many times as far as cues usually miss their start.
SECONDS_PER_UNIT = 0.07  # A cue is given at least this long, whatever its end says.
FASTEST_SECONDS_PER_UNIT = 0.05
# Before cues are taken to be out of step, a few are sought this near to their own times, for they may be said twice.
TRIED_CUES = 6
NEAR_SECONDS = 8.0
LONGEST_TRIED_SECONDS = 15.0
LEAST_OVERLAP_SECONDS = 0.1
OVERLAP_GAIN = 0.3  # In confidence, summed over its words, that a cue must gain by being searched on its own.
SPARE_PHONES = 3  # Aligning again may lose so many sure phones, beyond those that could have been chance.

ReadWords = Callable[[range, UnitPath, range], Sequence[Word]]
"""Returns the results of some of the words that have choices, given their path and its frames."""


class _Cue(NamedTuple):
    """The words from one written start to the next, counted among those that have choices."""

    words: range
    start: float
    end: float
    speaker: str | None = None  # If it has an end of its own, and one voice.


class RoughTimes:
    """Improves the path of one passage by its segments' times."""

    def __init__(self, search: ChunkSearch, passage: Passage, scores: ScoreBuffer, read: ReadWords) -> None:
        self._search, self._scores, self._read = search, scores, read
        self._words = [word for word in passage.words if word.choices]
        self._choices = [word.choices for word in self._words]
        self._cues = list(_find_cues(passage))
        self._expected: NDArray[np.float64] | None = None

    def improve(self, steps: UnitPath, found: Sequence[Word], frames: range, workers: Workers) -> UnitPath | None:
        """Return a better path than `steps`, whose results are `found`; or None if it agrees with the times."""
        by_span = {word.span: word for word in found}
        # An optional word that was not heard has no result of its own.
        words = [by_span.get(word.span) or Word(word.text, word.span, "note") for word in self._words]
        sightings = [Sighting.of(words[cue.words.start : cue.words.stop], cue.end - cue.start) for cue in self._cues]
        drift = self._fit_drift(sightings, frames)
        if not self._cues or not drift.is_steady:
            return None
        self._expected = expected = self._expected_starts(drift)
        chunks = Chunks(self._search, self._choices, self._scores, expected)
        is_chance = np.zeros(len(words), bool)
        for cue, sighting in zip(self._cues, sightings, strict=True):
            is_chance[cue.words.start : cue.words.stop] = sighting is None or sighting.weight < 1

        def align_again(stretch: tuple[Anchor, Anchor]) -> tuple[Anchor, Anchor, UnitPath] | None:
            start, end = stretch
            again = chunks.follow([start, *self._waypoints(chunks, expected, start, end), end])
            own = range(start.word, end.word)
            # A long cue that is surely elsewhere stays there.
            needed = count_sure_phones([words[number] for number in own if not is_chance[number]]) - SPARE_PHONES
            needed = max(needed, count_sure_phones(words[own.start : own.stop]) - 2 * CONVINCING_PHONES)
            is_no_worse = needed <= 0 or count_sure_phones(self._read(own, again, _frames(start, end))) >= needed
            return (start, end, again) if is_no_worse else None

        stretches = self._doubtful_stretches(steps, words, sightings, expected, frames)
        patches = list(filter(None, workers.map(align_again, stretches)))
        return _splice(steps, patches) if patches else None

    def separate_voices(self, found: Sequence[Word], frames: range) -> dict[Span, Word]:
        """Return better results for the words of cues that overlap another speaker's, each searched on its own.

        One path cannot hold two people who speak at once. Call this after `improve`, with the results of its path.
        """
        better: dict[Span, Word] = {}
        if (expected := self._expected) is None or not (overlapping := _find_overlapping(self._cues)):
            return better
        by_span, step = {word.span: word for word in found}, self._search.step
        chunks = Chunks(self._search, self._choices, self._scores, expected)
        for cue in overlapping:
            first, stop = expected[cue.words.start, 0], expected[cue.words.stop - 1, 1] + TOLERANCE_SECONDS / step
            # One voice cannot overlap itself.
            before, after = range(cue.words.start - 1, -1, -1), range(cue.words.stop, len(self._words))
            reached = next((end for _, end, _ in self._said_by(cue.speaker, before, by_span)), 0.0)
            limit = next((start for start, _, _ in self._said_by(cue.speaker, after, by_span)), frames.stop * step)
            start = Anchor(max(round(first), math.ceil(reached / step), frames.start), cue.words.start)
            end = Anchor(min(round(stop), math.floor(limit / step), frames.stop), cue.words.stop)
            if start.frame < end.frame:
                alone = self._read(cue.words, chunks.follow([start, end]), _frames(start, end))
                alone = [word for word in alone if word.span in by_span and word.status != "note"]
                if _credit(alone) > _credit([by_span[word.span] for word in alone]) + OVERLAP_GAIN:
                    for word in alone:
                        by_span[word.span] = better[word.span] = replace(word, speaker=cue.speaker)
        return better

    def _said_by(self, speaker: str | None, numbers: range, by_span: Mapping[Span, Word]) -> Iterator[Entry]:
        """Yield the times of those of some words that a speaker was heard to say."""
        words = filter(None, (by_span.get(self._words[number].span) for number in numbers))
        return filter(None, (word.entry for word in words if word.speaker == speaker))

    def _fit_drift(self, sightings: Sequence[Sighting | None], frames: range) -> Drift:
        starts = [cue.start for cue in self._cues]
        drift = Drift.fit(starts, sightings)
        moves = {number: abs(each.start - starts[number]) for number, each in enumerate(sightings) if each}
        moved = [number for number, move in moves.items() if move > TOLERANCE_SECONDS]
        moved = [number for number in moved if abs(drift.correct(starts[number]) - starts[number]) > TOLERANCE_SECONDS]
        short = [number for number in moved if self._cues[number].end - starts[number] <= LONGEST_TRIED_SECONDS]
        tried = short[:: max(math.ceil(len(short) / TRIED_CUES), 1)]
        nearer = {
            number: sighting
            for number in tried
            if (sighting := self._seek_near(self._cues[number], frames))
            and abs(sighting.start - starts[number]) < moves[number] - TOLERANCE_SECONDS
        }
        if 2 * len(nearer) <= len(tried):
            return drift
        kept = sorted((set(range(len(starts))) - set(moved)) | set(nearer))
        return Drift.fit(
            [starts[number] for number in kept], [nearer.get(number, sightings[number]) for number in kept]
        )

    def _seek_near(self, cue: _Cue, frames: range) -> Sighting | None:
        step = self._search.step
        first = max(round((cue.start - NEAR_SECONDS) / step), frames.start)
        stop = min(round((cue.end + NEAR_SECONDS) / step), frames.stop)
        if first >= stop:
            return None
        own_times = np.tile([cue.start / step, cue.end / step], (len(cue.words), 1))
        chunks = Chunks(self._search, self._choices[cue.words.start : cue.words.stop], self._scores, own_times)
        steps = chunks.align(Anchor(first, 0), Anchor(stop, len(cue.words)))
        steps["word"][steps["word"] != BETWEEN] += cue.words.start
        return Sighting.of(self._read(cue.words, steps, range(first, stop)), cue.end - cue.start)

    def _expected_starts(self, drift: Drift) -> NDArray[np.float64]:
        """Return for each word the earliest and the latest frame at which its cue lets it start."""
        expected = np.tile([-math.inf, math.inf], (len(self._words), 1))
        slack = max(LEAST_SLACK_SECONDS, SLACK_SPREADS * drift.spread)
        for cue in self._cues:
            earliest, latest = drift.bounds(cue.start)
            units_before = np.cumsum([0, *(self._words[number].fewest_units for number in cue.words)])
            needed = SECONDS_PER_UNIT * units_before[-1]
            length = max(drift.rate * (cue.end - cue.start), needed)
            # Each word must leave room for those before it, and for itself and those after it.
            before, after = FASTEST_SECONDS_PER_UNIT * np.array([units_before, units_before[-1] - units_before])[:, :-1]
            expected[cue.words.start : cue.words.stop].T[:] = earliest - slack + before, latest + length + slack - after
        return expected / self._search.step

    def _doubtful_stretches(
        self,
        steps: UnitPath,
        words: Sequence[Word],
        sightings: Sequence[Sighting | None],
        expected: NDArray[np.float64],
        frames: range,
    ) -> Iterator[tuple[Anchor, Anchor]]:
        """Yield the stretches with a word that strays or a cue that was not found, from one sure word to another."""
        in_words = steps[steps["word"] != BETWEEN]
        starts, ends = np.full(len(words), math.nan), np.full(len(words), math.nan)
        starts[in_words["word"][::-1]], ends[in_words["word"]] = in_words["start"][::-1], in_words["end"]
        is_wrong = (starts < expected[:, 0]) | (starts > expected[:, 1])
        for cue, sighting in zip(self._cues, sightings, strict=True):
            if sighting is None and any(words[number].status != "note" for number in cue.words):
                is_wrong[cue.words.start : cue.words.stop] = True
        is_sure = np.array([word.status == "aligned" and not word.is_doubtful for word in words]) & ~is_wrong
        # The sure word on each side is aligned again too, since its neighbour may have pushed it.
        is_open = ~(is_sure & np.append(True, is_sure[:-1]) & np.append(is_sure[1:], True))
        for first, stop in long_runs(is_open, 1):
            if is_wrong[first:stop].any():
                start = round(ends[first - 1]) if first else frames.start
                end = round(starts[stop]) if stop < len(words) else frames.stop
                yield Anchor(start, first), Anchor(end, stop)

    def _waypoints(self, chunks: Chunks, expected: NDArray[np.float64], start: Anchor, end: Anchor) -> Iterator[Anchor]:
        """Yield places at which to cut a long stretch: where one cue is over, and where the next is about to start."""
        if chunks.is_one_chunk(start, end):
            return
        anchors, tolerance = [], TOLERANCE_SECONDS / self._search.step
        for word in (*(cue.words.start for cue in self._cues if start.word <= cue.words.start < end.word), end.word):
            over = expected[word - 1, 1] if word > start.word else -math.inf
            due = expected[word, 0] if word < end.word else math.inf
            # The end of each chunk is aligned again with the next, so cues may overlap a little. Near a cut they
            # overlap by more, and tell nothing.
            places = (over, due) if over < due else (over,) if over - due < tolerance else ()
            anchors += [Anchor(round(frame), word) for frame in places if math.isfinite(frame)]
        yield from chunks.waypoints(anchors, start, end)


def _find_cues(passage: Passage) -> Iterator[_Cue]:
    """Yield the cues of a passage. A stamp without an end lasts until the next, with all untimed segments after it."""
    segments = [segment for word, segment in zip(passage.words, passage.segments, strict=True) if word.choices]
    timed: list[tuple[int, float, float | None]] = []
    for _, group in groupby(enumerate(segments), lambda pair: pair[1].span):
        number, segment = next(group)
        if segment.start is None or not math.isfinite(segment.start):
            timed[-1:] = [(first, start, None) for first, start, _ in timed[-1:]]
        elif not timed or timed[-1][1:] != (segment.start, segment.end):  # Two voices may share a cue.
            timed.append((number, segment.start, segment.end))
    following = [*timed[1:], (len(segments), math.inf, None)]
    for (first, start, end), (stop, next_start, _) in zip(timed, following, strict=False):
        if end is None:
            yield _Cue(range(first, stop), start, next_start if next_start > start else math.inf)
        else:
            speakers = {segment.speaker for segment in segments[first:stop]}
            yield _Cue(range(first, stop), start, end, speakers.pop() if len(speakers) == 1 else None)


def _find_overlapping(cues: Sequence[_Cue]) -> list[_Cue]:
    """Return the cues that overlap one of another speaker."""
    overlapping: dict[_Cue, None] = {}
    latest: dict[str, _Cue] = {}
    for cue in cues:
        if cue.speaker is not None and math.isfinite(cue.end):
            latest = {name: other for name, other in latest.items() if other.end - cue.start > LEAST_OVERLAP_SECONDS}
            if others := [other for name, other in latest.items() if name != cue.speaker]:
                overlapping |= dict.fromkeys([*others, cue])
            latest[cue.speaker] = cue
    return list(overlapping)


def _credit(words: Sequence[Word]) -> float:
    """Return the words' summed confidence, and more for each that has a time at all."""
    return sum(OVERLAP_GAIN + (word.confidence or 0.0) for word in words if word.status == "aligned")


def _frames(start: Anchor, end: Anchor) -> range:
    return range(start.frame, end.frame)


def _splice(steps: UnitPath, patches: Sequence[tuple[Anchor, Anchor, UnitPath]]) -> UnitPath:
    """Return a path with other steps between some pairs of places."""
    middles, reached = (steps["start"] + steps["end"]) / 2, 0
    parts: list[UnitPath] = []
    for start, end, patch in patches:
        first, stop = np.searchsorted(middles, (start.frame, end.frame))
        parts += steps[reached:first], patch
        reached = stop
    path = np.concatenate([*parts, steps[reached:]])
    path["end"][:-1] = np.minimum(path["end"][:-1], path["start"][1:])  # The places were rounded to a frame.
    return path
