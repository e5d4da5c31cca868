"""Aligning any length: a piece at a time, from a boundary that is settled to an anchor ahead."""

from collections.abc import Iterator, Sequence

import numpy as np

from phonograph.align.anchors import Anchor, find_anchors
from phonograph.align.listening import hear_units
from phonograph.align.placer import Placer
from phonograph.align.spool import Spool
from phonograph.align.steps import STEP, Steps
from phonograph.emissions import Topology
from phonograph.graphs.transcript import BETWEEN, Choice

# In frames: the usual piece; the most that needs no anchors; and the most for any number of words.
SHORTEST, WHOLE, LONGEST = 1200, 3600, 6000
OVERLAP = 150  # An anchor is only about right, so the end of each piece is aligned again with the next.
MOST_WORDS, MOST_SCORES = 400, 2**23  # In one piece. With few enough words, a piece may be longer than `LONGEST`.
SURE_PHONES = 15  # So many in a row are no chance match.

Words = Sequence[Sequence[Choice]]


def place_words(placer: Placer, topology: Topology, words: Words, spool: Spool, frames: range) -> Steps:
    """Return the steps of `words` over these frames, in time that is linear and memory that is bounded."""
    settled = [np.zeros(0, STEP)]
    here, end = Anchor(frames.start, 0), Anchor(frames.stop, len(words))
    for goal in (*_waypoints(topology, words, spool, frames), end):
        while goal.frame - here.frame > (reach := _reach(topology, goal.word - here.word)):
            window = Anchor(here.frame + reach - (LONGEST - WHOLE), min(goal.word, here.word + MOST_WORDS))
            steps, here = _keep_start(_feel_ahead(placer, words, spool, here, window), here, window)
            settled.append(steps)
        steps = _place(placer, words, spool, here, goal)
        if goal is not end:
            steps, here = _keep_start(steps, here, goal)
        settled.append(steps)
    return np.concatenate(settled)


def _reach(topology: Topology, num_words: int) -> int:
    """Return the most frames of a piece. Whatever fits in one is searched whole, so no early choice binds it."""
    return LONGEST if num_words > MOST_WORDS else max(MOST_SCORES // topology.num_tokens, LONGEST)


def _feel_ahead(placer: Placer, words: Words, spool: Spool, here: Anchor, window: Anchor) -> Steps:
    """With no anchor in reach, align a window that may end after any word.

    The words that are taken can never be given back, so a few that follow other speech are taken for a chance match.
    """
    steps = _place(placer, words, spool, here, window, open_end=True)
    spoken = steps["word"] != BETWEEN
    runs = np.cumsum(~spoken & (steps["unit"] == placer.filler))[spoken]
    sure = steps["word"][spoken][(runs == 0) | (np.bincount(runs)[runs] >= SURE_PHONES)]
    stop = max(here.word, sure.max(initial=BETWEEN) + 1)
    if steps["word"].max(initial=BETWEEN) < stop:
        return steps
    return _place(placer, words, spool, here, window._replace(word=stop))


def _waypoints(topology: Topology, words: Words, spool: Spool, frames: range) -> Iterator[Anchor]:
    if not frames or (len(frames) <= WHOLE and len(words) <= MOST_WORDS):
        return
    blocks = (spool.read(start, min(start + LONGEST, frames.stop)) for start in frames[::LONGEST])
    anchors = find_anchors(*hear_units(blocks, topology), [choices[0].units for choices in words])
    last = Anchor(0, 0)
    for anchor, following in zip(anchors, [*anchors[1:], Anchor(len(frames), len(words))], strict=False):
        # Stopping on both sides of a stretch without anchors keeps the piece that holds it small.
        before_gap = following.frame - anchor.frame > SHORTEST or following.word - anchor.word > MOST_WORDS // 4
        due = anchor.frame - last.frame >= SHORTEST or anchor.word - last.word > MOST_WORDS // 4
        if (due or before_gap) and anchor.frame - last.frame > OVERLAP:
            last = anchor
            yield Anchor(frames.start + anchor.frame, anchor.word)


def _place(placer: Placer, words: Words, spool: Spool, here: Anchor, goal: Anchor, *, open_end: bool = False) -> Steps:
    """Of more words than could be spoken in a piece, only the first and the last are tried."""
    numbers = np.arange(here.word, goal.word)
    if len(numbers) > MOST_WORDS:
        numbers = np.append(numbers[: MOST_WORDS // 2], numbers[-MOST_WORDS // 2 :])
    tried = [words[number] for number in numbers.tolist()]
    steps = placer.place(tried, spool.read(here.frame, goal.frame), open_end=open_end)
    steps["word"] = np.append(numbers, BETWEEN)[steps["word"]]
    steps["start"] += here.frame
    steps["end"] += here.frame
    return steps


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
