"""Aligning any length: a piece at a time, from a boundary that is settled to an anchor ahead."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from phonograph.align.long_audio.anchors import Anchor, find_anchors
from phonograph.align.long_audio.phone_loop import hear_units
from phonograph.align.long_audio.score_buffer import Spool
from phonograph.align.search.chunk import Placer
from phonograph.align.search.graph import BETWEEN, Choice
from phonograph.align.search.path import STEP, Steps
from phonograph.emissions import Topology

# In frames: the usual piece; the most that needs no anchors; and the most for any length of text.
SHORTEST, WHOLE, LONGEST = 1200, 3600, 6000
OVERLAP = 150  # An anchor is only about right, so the end of each piece is aligned again with the next.
MOST_UNITS, MOST_SCORES = 1600, 2**23  # In one piece. With few enough units, a piece may be longer than `LONGEST`.
WINDOW_UNITS = 900  # More than anyone says in `WHOLE` frames.
SURE_PHONES = 15  # So many in a row are no chance match.

Words = Sequence[Sequence[Choice]]


def place_words(placer: Placer, topology: Topology, words: Words, spool: Spool, frames: range) -> Steps:
    """Return the steps of `words` over these frames, in time that is linear and memory that is bounded."""
    pieces, settled = _Pieces(placer, topology, words, spool), [np.zeros(0, STEP)]
    here, end = Anchor(frames.start, 0), Anchor(frames.stop, len(words))
    for goal in (*pieces.waypoints(frames), end):
        while window := pieces.window(here, goal):
            steps, here = _keep_start(pieces.feel_ahead(here, window), here, window)
            settled.append(steps)
        steps = pieces.place(here, goal)
        if goal is not end:
            steps, here = _keep_start(steps, here, goal)
        settled.append(steps)
    return np.concatenate(settled)


class _Pieces:
    """Chooses and aligns pieces. Text is measured in units, since one number may be as long as twenty words."""

    def __init__(self, placer: Placer, topology: Topology, words: Words, spool: Spool) -> None:
        self._placer, self._topology, self._words, self._spool = placer, topology, words, spool
        lengths = (sum(len(choice.units) for choice in choices) // len(choices) for choices in words)
        self._units_before = list(accumulate(lengths, initial=0))

    def waypoints(self, frames: range) -> Iterator[Anchor]:
        """Yield anchors that are about a piece apart."""
        last, end = Anchor(0, 0), Anchor(len(frames), len(self._words))
        if not frames or (len(frames) <= WHOLE and self._units(last, end) <= MOST_UNITS):
            return
        blocks = (self._spool.read(start, min(start + LONGEST, frames.stop)) for start in frames[::LONGEST])
        anchors = find_anchors(*hear_units(blocks, self._topology), [choices[0].units for choices in self._words])
        for anchor, following in pairwise([*anchors, end]):
            # Stopping on both sides of a stretch without anchors keeps the piece that holds it small.
            is_due = self._fills_a_piece(last, anchor) or self._fills_a_piece(anchor, following)
            if is_due and anchor.frame - last.frame > OVERLAP:
                last = anchor
                yield Anchor(frames.start + anchor.frame, anchor.word)

    def window(self, here: Anchor, goal: Anchor) -> Anchor | None:
        """Return how far to feel ahead, unless all fits in one piece, which no early choice would then bind."""
        is_short = self._units(here, goal) <= MOST_UNITS
        reach = max(MOST_SCORES // self._topology.num_tokens, LONGEST) if is_short else LONGEST
        if goal.frame - here.frame <= reach:
            return None
        word = goal.word if is_short else self._word_after(here.word, WINDOW_UNITS)
        return Anchor(here.frame + reach - (LONGEST - WHOLE), word)

    def feel_ahead(self, here: Anchor, window: Anchor) -> Steps:
        """With no anchor in reach, align a window that may end after any word.

        Words that are taken can never be given back, so a few that follow other speech are taken for a chance match.
        """
        steps = self.place(here, window, open_end=True)
        spoken = steps["word"] != BETWEEN
        runs = np.cumsum(~spoken & (steps["unit"] == self._placer.filler))[spoken]
        sure = steps["word"][spoken][(runs == 0) | (np.bincount(runs)[runs] >= SURE_PHONES)]
        stop = max(here.word, sure.max(initial=BETWEEN) + 1)
        return steps if steps["word"].max(initial=BETWEEN) < stop else self.place(here, window._replace(word=stop))

    def place(self, here: Anchor, goal: Anchor, *, open_end: bool = False) -> Steps:
        """Of more words than could be spoken in a piece, only the first and the last are tried."""
        numbers = np.arange(here.word, goal.word)
        if self._units(here, goal) > MOST_UNITS:
            first, last = self._word_after(here.word, MOST_UNITS // 2), self._word_after(goal.word, -MOST_UNITS // 2)
            numbers = numbers[(numbers < first) | (numbers >= last)]
        tried = [self._words[number] for number in numbers.tolist()]
        steps = self._placer.place(tried, self._spool.read(here.frame, goal.frame), open_end=open_end)
        steps["word"] = np.append(numbers, BETWEEN)[steps["word"]]
        steps["start"] += here.frame
        steps["end"] += here.frame
        return steps

    def _units(self, start: Anchor, stop: Anchor) -> int:
        return self._units_before[stop.word] - self._units_before[start.word]

    def _word_after(self, word: int, units: int) -> int:
        return bisect_left(self._units_before, self._units_before[word] + units)

    def _fills_a_piece(self, start: Anchor, stop: Anchor) -> bool:
        return stop.frame - start.frame >= SHORTEST or self._units(start, stop) > MOST_UNITS // 4


def _keep_start(steps: Steps, here: Anchor, goal: Anchor) -> tuple[Steps, Anchor]:
    """Drop the overlap, and return what is left with the place at which the next piece starts."""
    limit = goal.frame - OVERLAP
    if not len(steps):  # Under CTC, silence is no step.
        return steps, here._replace(frame=limit)
    first = max(int(np.searchsorted(steps["start"], limit, side="right")) - 1, 0)
    word = steps["word"][first]
    if word != BETWEEN:
        first = int(np.argmax(steps["word"] == word))
    cut = round(steps["start"][first])
    if cut < limit - OVERLAP and word == BETWEEN:  # A long pause or filler is cut in two.
        first, cut = first + 1, limit
    elif cut < limit - WHOLE // 2:  # So long a word is kept, or the next piece might never get past it.
        first = int(np.flatnonzero(steps["word"] == word)[-1]) + 1
        cut = round(steps["end"][first - 1])
    kept = steps[:first]
    if len(kept) and kept["end"][-1] > cut - 1:
        kept["end"][-1] = cut
    return kept, Anchor(cut, max(here.word, int(kept["word"].max(initial=BETWEEN)) + 1))
