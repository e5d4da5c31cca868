"""Aligning any length: a chunk at a time, from a boundary that is settled to an anchor ahead."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from phonograph.align.long_audio.anchors import Anchor, decode_phone_loop, find_anchors
from phonograph.align.long_audio.score_buffer import ScoreBuffer
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.graph import BETWEEN, PATH_STEP, Choice, UnitPath
from phonograph.align.settings import count_frames

MOST_UNITS = 1600  # Of text, in one chunk.
MOST_SCORES = 2**23  # Frames times tokens, in a chunk that has no more units than that.
MOST_UNITS_PER_SECOND = 25  # More than anyone says.
CONVINCING_PHONES = 15  # So many in a row are no chance match.

Words = Sequence[Sequence[Choice]]


def align_in_chunks(search: ChunkSearch, words: Words, scores: ScoreBuffer, frames: range) -> UnitPath:
    """Return the path of `words` over these frames, in time that is linear and memory that is bounded."""
    chunks, settled = _Chunks(search, words, scores), [np.zeros(0, PATH_STEP)]
    here, end = Anchor(frames.start, 0), Anchor(frames.stop, len(words))
    for goal in (*chunks.waypoints(frames), end):
        while window := chunks.next_window(here, goal):
            steps, here = chunks.drop_overlap(chunks.align_open_ended(here, window), here, window)
            settled.append(steps)
        steps = chunks.align(here, goal)
        if goal is not end:
            steps, here = chunks.drop_overlap(steps, here, goal)
        settled.append(steps)
    return np.concatenate(settled)


class _Chunks:
    """Chooses and aligns chunks. Text is measured in units, since one number may be as long as twenty words."""

    def __init__(self, search: ChunkSearch, words: Words, scores: ScoreBuffer) -> None:
        self._search, self._words, self._scores = search, words, scores
        settings, step = search.settings, search.step
        self._usual_frames = count_frames(settings.chunk_seconds, step)
        self._unanchored_frames = count_frames(settings.unanchored_seconds, step)
        self._longest_frames = count_frames(settings.longest_chunk_seconds, step)
        self._overlap_frames = count_frames(settings.chunk_overlap_seconds, step)
        self._window_units = round(MOST_UNITS_PER_SECOND * settings.unanchored_seconds)
        lengths = (sum(len(choice.units) for choice in choices) // len(choices) for choices in words)
        self._units_before = list(accumulate(lengths, initial=0))

    def waypoints(self, frames: range) -> Iterator[Anchor]:
        """Yield anchors that are about a chunk apart."""
        last, end = Anchor(0, 0), Anchor(len(frames), len(self._words))
        if not frames or (len(frames) <= self._unanchored_frames and self._units(last, end) <= MOST_UNITS):
            return
        size = self._longest_frames
        blocks = (self._scores.read(start, min(start + size, frames.stop)) for start in frames[::size])
        heard, starts = decode_phone_loop(blocks, self._search.topology)
        anchors = find_anchors(heard, starts, [choices[0].units for choices in self._words])
        for anchor, following in pairwise([*anchors, end]):
            # Stopping on both sides of a stretch without anchors keeps the chunk that holds it small.
            is_due = self._fills_a_chunk(last, anchor) or self._fills_a_chunk(anchor, following)
            if is_due and anchor.frame - last.frame > self._overlap_frames:
                last = anchor
                yield Anchor(frames.start + anchor.frame, anchor.word)

    def next_window(self, here: Anchor, goal: Anchor) -> Anchor | None:
        """Return the end of the next open-ended window on the way to `goal`, or None if one chunk reaches the goal."""
        has_little_text, reach = self._units(here, goal) <= MOST_UNITS, self._longest_frames
        if has_little_text:
            reach = max(MOST_SCORES // self._search.topology.num_tokens, reach)
        if goal.frame - here.frame <= reach:
            return None
        # The window stops short of the reach, so that what is left after it is never a mere sliver.
        frame = here.frame + reach - (self._longest_frames - self._unanchored_frames)
        return Anchor(frame, goal.word if has_little_text else self._word_after(here.word, self._window_units))

    def align_open_ended(self, here: Anchor, window: Anchor) -> UnitPath:
        """Return the path of a window that has no anchor at its end, and so may stop after any word."""
        steps = self.align(here, window, open_end=True)
        # Words that are taken can never be given back. So a short run of them after a filler, which may have matched
        # other speech by chance, is left for the next window.
        in_word = steps["word"] != BETWEEN
        fillers_before = np.cumsum(~in_word & (steps["unit"] == self._search.filler))[in_word]
        phones_in_run = np.bincount(fillers_before)[fillers_before]
        convincing = steps["word"][in_word][(fillers_before == 0) | (phones_in_run >= CONVINCING_PHONES)]
        stop = max(here.word, convincing.max(initial=BETWEEN) + 1)
        return steps if steps["word"].max(initial=BETWEEN) < stop else self.align(here, window._replace(word=stop))

    def align(self, here: Anchor, goal: Anchor, *, open_end: bool = False) -> UnitPath:
        """Return the path of one chunk. Of more words than it could hold, only the first and the last are tried."""
        numbers = np.arange(here.word, goal.word)
        if self._units(here, goal) > MOST_UNITS:
            first, last = self._word_after(here.word, MOST_UNITS // 2), self._word_after(goal.word, -MOST_UNITS // 2)
            numbers = numbers[(numbers < first) | (numbers >= last)]
        tried = [self._words[number] for number in numbers.tolist()]
        steps = self._search.align(tried, self._scores.read(here.frame, goal.frame), open_end=open_end)
        steps["word"] = np.append(numbers, BETWEEN)[steps["word"]]
        steps["start"] += here.frame
        steps["end"] += here.frame
        return steps

    def drop_overlap(self, steps: UnitPath, here: Anchor, goal: Anchor) -> tuple[UnitPath, Anchor]:
        """Return a chunk's path without its last words, and the place at which the next chunk starts."""
        limit = goal.frame - self._overlap_frames
        if not len(steps):  # Under CTC, silence is no step.
            return steps, here._replace(frame=limit)
        first = max(int(np.searchsorted(steps["start"], limit, side="right")) - 1, 0)
        word = steps["word"][first]
        if word != BETWEEN:
            first = int(np.argmax(steps["word"] == word))
        cut = round(steps["start"][first])
        if cut < limit - self._overlap_frames and word == BETWEEN:  # A long pause or filler is cut in two.
            first, cut = first + 1, limit
        elif cut < limit - self._unanchored_frames // 2:  # So long a word is kept, or no chunk might get past it.
            first = int(np.flatnonzero(steps["word"] == word)[-1]) + 1
            cut = round(steps["end"][first - 1])
        kept = steps[:first]
        if len(kept) and kept["end"][-1] > cut - 1:
            kept["end"][-1] = cut
        return kept, Anchor(cut, max(here.word, int(kept["word"].max(initial=BETWEEN)) + 1))

    def _units(self, start: Anchor, stop: Anchor) -> int:
        return self._units_before[stop.word] - self._units_before[start.word]

    def _word_after(self, word: int, units: int) -> int:
        return bisect_left(self._units_before, self._units_before[word] + units)

    def _fills_a_chunk(self, start: Anchor, stop: Anchor) -> bool:
        return stop.frame - start.frame >= self._usual_frames or self._units(start, stop) > MOST_UNITS // 4
