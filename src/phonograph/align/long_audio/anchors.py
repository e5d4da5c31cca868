"""Finding, without a search, places where a long recording and its text surely agree.

As in aligning genomes: short runs of units that are both heard and written are seeds, the longest chain of seeds in
order is kept, and a seed is trusted where its neighbours on both sides keep pace with it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from phonograph.align.long_audio.refrains import match_refrains
from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Indices

SEED_UNITS = 3
LONG_TEXT_UNITS = (20_000, 200_000)  # A seed has one more unit for each of these lengths that the text passes.
MOST_MATCHES = 16  # For each run that is heard. A text that repeats itself has more; those nearest in place are kept.
REFRAIN_UNITS = 300  # A run that recurs in the text within so many units is no seed.
FEWEST_REFRAIN_UNITS = 150  # A shorter stretch of refrains needs no anchors.
# A seed is trusted if it has neighbours at a distance between these two, in units of text, on both sides.
NEAREST_NEIGHBOUR_UNITS = 15
FARTHEST_NEIGHBOUR_UNITS = 120
# Between a seed and such a neighbour, the units heard may differ from those written by this many, plus this share.
SLACK_UNITS = 3
DRIFT_SHARE = 0.3


class Anchor(NamedTuple):
    """A word, and about the frame at which it starts."""

    frame: int
    word: int


def find_anchors(heard: Indices, frames: Indices, words: Sequence[Sequence[int]]) -> list[Anchor]:
    """Return anchors in order, given the units that were heard, the frame of each, and the units of each word."""
    written = np.array([unit for word in words for unit in word], np.int64)
    word_of = np.repeat(np.arange(len(words)), [len(word) for word in words])
    # One long sound is often heard for two equal ones, and two for one.
    new_heard, new_written = (np.diff(units, prepend=0) != 0 for units in (heard, written))
    heard, frames, written, word_of = heard[new_heard], frames[new_heard], written[new_written], word_of[new_written]
    size = SEED_UNITS + bisect_left(LONG_TEXT_UNITS, len(written))
    if min(len(heard), len(written)) < size:
        return []
    heard_runs, written_runs = number_runs(heard, written, size)
    is_refrain = _find_refrains(written_runs)
    in_audio, in_text = _longest_chain(*_seeds(heard_runs, written_runs, is_refrain))
    trusted = _keeps_pace(in_audio, in_text)
    in_audio, in_text = _add_refrains(in_audio[trusted], in_text[trusted], heard, written, is_refrain)
    word_starts = np.append(np.flatnonzero(np.diff(word_of, prepend=-1)), len(written) + size)
    ahead = word_starts[np.searchsorted(word_starts, in_text)] - in_text
    inside = ahead < size
    return list(map(Anchor, frames[(in_audio + ahead)[inside]].tolist(), word_of[(in_text + ahead)[inside]].tolist()))


def number_runs(heard: Indices, written: Indices, size: int) -> list[Indices]:
    """Return for both a number for the run of `size` units at each position. Equal runs get equal numbers."""
    runs = np.concatenate([sliding_window_view(heard, size), sliding_window_view(written, size)])
    # The hash may wrap round: a collision is only one more false seed.
    return np.split(np.unique(runs @ 1031 ** np.arange(size), return_inverse=True)[1], [len(heard) - size + 1])


def _find_refrains(runs: Indices) -> NDArray[np.bool_]:
    """Return which runs soon recur, as those of a carrier phrase do: they cannot tell one time from the next."""
    order = np.argsort(runs, kind="stable")
    recurs = (np.diff(order) <= REFRAIN_UNITS) & (np.diff(runs[order]) == 0)
    is_refrain = np.zeros(len(runs), bool)
    is_refrain[order] = np.append(recurs, False) | np.append(False, recurs)
    return is_refrain


def _seeds(heard_runs: Indices, written_runs: Indices, is_refrain: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """Return the positions of equal runs in both, by rising position in the audio and then falling in the text."""
    # An entry of the index is `run number * length + position in the text`. Sorted, the entries of one run stand
    # together in order of position, so a binary search finds both the run and a place among its occurrences.
    length = len(written_runs)
    index = np.sort((written_runs * length + np.arange(length))[~is_refrain])
    expected = np.arange(len(heard_runs)) * length // len(heard_runs)  # The position at an even pace.
    first, nearest, stop = (np.searchsorted(index, heard_runs * length + place) for place in (0, expected, length))
    # Each heard run takes the entries around the nearest one, and lists them from the last down to the first.
    counts = np.minimum(stop - first, MOST_MATCHES)
    last = np.clip(nearest + counts // 2, first + counts, stop) - 1
    rank_in_run = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
    matches = np.repeat(last, counts) - rank_in_run
    return np.repeat(np.arange(len(heard_runs)), counts), index[matches] % length


def _add_refrains(
    in_audio: Indices, in_text: Indices, heard: Indices, written: Indices, is_refrain: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """Return the trusted seeds, with those of the long stretches between them that are mostly refrains."""
    seeds = np.stack([in_audio, in_text], axis=1)
    edges, found = np.concatenate([[(0, 0)], seeds, [(len(heard), len(written))]]), [seeds]
    for gap in np.flatnonzero(np.diff(edges, axis=0).min(axis=1) >= FEWEST_REFRAIN_UNITS):
        audio_gap, text_gap = map(slice, edges[gap], edges[gap + 1])
        if is_refrain[text_gap].mean() > 0.5:
            found.append(edges[gap] + match_refrains(heard[audio_gap], written[text_gap]))
    seeds = np.concatenate(found)
    return seeds[seeds[:, 0].argsort()].T


def _longest_chain(in_audio: Indices, in_text: Indices) -> tuple[Indices, Indices]:
    """Return the most seeds that advance in both: the longest rising subsequence of the places in the text."""
    tails: list[int] = []
    ends, previous = [-1], []
    for seed, place in enumerate(in_text.tolist()):
        length = bisect_left(tails, place)
        tails[length : length + 1], ends[length + 1 : length + 2] = [place], [seed]
        previous.append(ends[length])
    chain, seed = [], ends[-1]
    while seed >= 0:
        chain.append(seed)
        seed = previous[seed]
    return in_audio[chain[::-1]], in_text[chain[::-1]]


def _keeps_pace(in_audio: Indices, in_text: Indices) -> NDArray[np.bool_]:
    """Return for each seed whether its neighbours on both sides lie about as far off in the audio as in the text."""
    before = np.searchsorted(in_text, in_text - NEAREST_NEIGHBOUR_UNITS) - 1
    after = np.searchsorted(in_text, in_text + NEAREST_NEIGHBOUR_UNITS)
    trusted = np.ones(len(in_text), bool)
    for neighbours in (before, after):
        written, heard = (np.abs(places.take(neighbours, mode="clip") - places) for places in (in_text, in_audio))
        trusted &= (written >= NEAREST_NEIGHBOUR_UNITS) & (written <= FARTHEST_NEIGHBOUR_UNITS)
        trusted &= np.abs(heard - written) <= SLACK_UNITS + DRIFT_SHARE * written
    return trusted
