"""How a transcript's rough times relate to the recording's: by one rate, and by an offset that a cut scene changes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import NamedTuple, Self

from phonograph.annotation.alignment import Word

FOUND_SHARE = 0.4  # Of a cue's words, which must be heard with confidence. Subtitles often shorten what is said.
CONVINCING_PHONES = 20  # So many are no chance match. A cue with fewer weighs less than 1.
LONGEST_PAUSE_SECONDS = 3.0  # Inside a cue, beyond its own length.
JOINED_SECONDS = 0.4  # A doubtful word so close to a sure one is taken to be in its place.

TOLERANCE_SECONDS = 1.5  # A cue that starts further than this from where the drift puts it disagrees with it.
CUT_COST = 1.5  # Of a change of offset, in cues that disagree.
OFFSET_STEP_SECONDS = 0.5
MOST_OFFSETS = 48
RATE_COST_RATIO = 1.5  # A rate other than 1 must fit so many times better.
FEWEST_CUES_FOR_RATE = 4
NEIGHBOURS = 2  # On each side of a cue, whose median offset is its own.


class Sighting(NamedTuple):
    """Where the words of a cue were heard.

    Attributes:
        weight: Up to 1, for a cue that is too long to have matched by chance.
        words_before, words_after: How many of its words lie outside this stretch, since they were not heard.
    """

    start: float
    end: float
    weight: float
    words_before: int
    words_after: int

    @classmethod
    def of(cls, words: Sequence[Word], seconds: float) -> Self | None:
        """Return where the words of a cue that lasts so long were found with confidence, or None if they were not."""
        words = [word for word in words if word.status != "note"]
        times = {place: entry for place, word in enumerate(words) if (entry := word.entry)}
        clusters: list[list[int]] = []
        for place in (place for place in times if not words[place].is_doubtful):
            if not clusters or times[place][0] - times[clusters[-1][-1]][1] > max(seconds, 0) + LONGEST_PAUSE_SECONDS:
                clusters.append([])
            clusters[-1].append(place)
        sure = max(clusters, key=len, default=[])
        phones = count_sure_phones([words[place] for place in sure])
        if not sure or (len(sure) < FOUND_SHARE * len(words) and phones < CONVINCING_PHONES):
            return None
        first, last = sure[0], sure[-1]
        while first - 1 in times and times[first][0] - times[first - 1][1] < JOINED_SECONDS:
            first -= 1
        while last + 1 in times and times[last + 1][0] - times[last][1] < JOINED_SECONDS:
            last += 1
        return cls(times[first][0], times[last][1], min(phones / CONVINCING_PHONES, 1), first, len(words) - 1 - last)


def count_sure_phones(words: Sequence[Word]) -> int:
    """Return how many phones the words have that were placed with confidence."""
    return sum(
        len(word.phones) or len(word.text) for word in words if word.status == "aligned" and not word.is_doubtful
    )


class _Point(NamedTuple):
    written: float
    found: float
    weight: float


@dataclass(frozen=True)
class Drift:
    """Turns a written time into the recording's. Without any evidence it leaves times as they are.

    Attributes:
        times, offsets: The written start of each cue that agrees, in order, and what is added there after the rate.
        spread: By how many seconds such a cue usually misses its corrected start.
        is_steady: Whether most cues agree. If not, the written times tell little more than the order.
    """

    rate: float = 1.0
    times: Sequence[float] = ()
    offsets: Sequence[float] = ()
    spread: float = 0.0
    is_steady: bool = True

    @classmethod
    def fit(cls, starts: Sequence[float], sightings: Sequence[Sighting | None]) -> Self:
        """Return the drift of cues, given the written start of each that has words, and where it was heard."""
        seen = [(start, sighting) for start, sighting in zip(starts, sightings, strict=True) if sighting]
        # A cue whose first words were not heard tells its start only roughly.
        points = sorted(_Point(start, each.start, each.weight / (1 + each.words_before)) for start, each in seen)
        if not points:
            return cls()
        # Where few cues were found, those few may be chance, and so it takes more of them to move the others.
        moving_cost = CUT_COST * (1 - len(points) / len(starts)) ** 2
        fits = [(*_choose_offsets(points, rate, moving_cost), rate) for rate in _likely_rates(points)]
        _, chosen, rate = min(fits, key=lambda fit: fit[0] if fit[2] == 1 else RATE_COST_RATIO * fit[0] + 0.01)
        own = [point.found - rate * point.written for point in points]
        agreeing = [number for number, offset in enumerate(own) if abs(offset - chosen[number]) < TOLERANCE_SECONDS]
        weight = sum(point.weight for point in points)
        if 2 * sum(points[number].weight for number in agreeing) < weight:
            shifts = [point.found - point.written for point in points]
            unsteady = cls(1.0, [point.written for point in points], shifts, is_steady=False)
            return unsteady if weight > moving_cost else cls()
        offsets = []
        for _, scene in groupby(agreeing, chosen.__getitem__):
            offsets += _running_medians([own[number] for number in scene])
        spread = median(abs(own[number] - offset) for number, offset in zip(agreeing, offsets, strict=True))
        return cls(rate, [points[number].written for number in agreeing], offsets, spread)

    def correct(self, time: float) -> float:
        """Return a time corrected as the nearest cue that agrees was."""
        nearest = min(self._neighbours(time), key=lambda number: abs(self.times[number] - time), default=None)
        return time if nearest is None else self.rate * time + self.offsets[nearest]

    def bounds(self, time: float) -> tuple[float, float]:
        """Return the earliest and the latest that a time may be. They lie apart where a cut is near."""
        corrected = [self.rate * time + self.offsets[number] for number in self._neighbours(time)] or [time]
        return min(corrected), max(corrected)

    def _neighbours(self, time: float) -> range:
        after = bisect_left(self.times, time)
        is_known = after < len(self.times) and self.times[after] == time
        return range(after if is_known else max(after - 1, 0), min(after + 1, len(self.times)))


def _likely_rates(points: Sequence[_Point]) -> list[float]:
    """Return 1, and the median slopes between cues that are near, which few cuts spoil, and far, which are exact."""
    rates = [1.0]
    for lag in sorted({2, max(len(points) // 10, 2)}) if len(points) >= FEWEST_CUES_FOR_RATE else ():
        pairs = [(a, b) for a, b in zip(points, points[lag:], strict=False) if b.written > a.written]
        rates += [median((b.found - a.found) / (b.written - a.written) for a, b in pairs)] if pairs else []
    return [rate for rate in rates if 0.5 < rate < 2]


def _choose_offsets(points: Sequence[_Point], rate: float, moving_cost: float) -> tuple[float, list[float]]:
    """Return the cost of the best offsets for the points, and those offsets, by the Viterbi algorithm."""
    own = [point.found - rate * point.written for point in points]
    votes = Counter(round(offset / OFFSET_STEP_SECONDS) for offset in own)
    offsets = [0.0, median(own), *(step * OFFSET_STEP_SECONDS for step, _ in votes.most_common(MOST_OFFSETS))]
    costs = [moving_cost if abs(offset) >= TOLERANCE_SECONDS or rate != 1 else 0.0 for offset in offsets]
    history: list[tuple[int, list[bool]]] = []
    for point, found in zip(points, own, strict=True):
        after_cut = min(costs) + CUT_COST
        history.append((costs.index(min(costs)), [cost > after_cut for cost in costs]))
        costs = [
            min(cost, after_cut) + point.weight * min(((found - offset) / TOLERANCE_SECONDS) ** 2, 1)
            for cost, offset in zip(costs, offsets, strict=True)
        ]
    state, chosen = costs.index(min(costs)), []
    for best_before, was_cut in reversed(history):
        chosen.append(offsets[state])
        state = best_before if was_cut[state] else state
    return min(costs), chosen[::-1]


def _running_medians(values: Sequence[float]) -> list[float]:
    if len(values) <= NEIGHBOURS:
        return list(values)
    return [median(values[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]) for place in range(len(values))]
