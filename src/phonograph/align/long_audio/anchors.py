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

from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Indices

SEED = 3  # The units in a run. It has one more for each of these lengths that the text has, in units.
LONG_TEXTS = (20_000, 200_000)
MOST_MATCHES = 16  # For each run that is heard. A text that repeats itself has more; those nearest in place are kept.
REFRAIN = 300  # Units of text.
SUPPORT, REACH = 15, 120  # A seed's neighbours are at least and at most this many units of text away,
SLACK, DRIFT = 3, 0.3  # and the units heard between them differ from those written by this many, plus this share.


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
    size = SEED + bisect_left(LONG_TEXTS, len(written))
    if min(len(heard), len(written)) < size:
        return []
    in_audio, in_text = _longest_chain(*_seeds(heard, written, size))
    trusted = _keeps_pace(in_audio, in_text)
    in_audio, in_text = in_audio[trusted], in_text[trusted]
    word_starts = np.append(np.flatnonzero(np.diff(word_of, prepend=-1)), len(written) + size)
    ahead = word_starts[np.searchsorted(word_starts, in_text)] - in_text
    inside = ahead < size
    return list(map(Anchor, frames[(in_audio + ahead)[inside]].tolist(), word_of[(in_text + ahead)[inside]].tolist()))


def _seeds(heard: Indices, written: Indices, size: int) -> tuple[Indices, Indices]:
    """Return the positions of equal runs in both, by rising position in the audio and then falling in the text."""
    runs = np.concatenate([sliding_window_view(heard, size), sliding_window_view(written, size)])
    # A hash that wraps round will do: a collision is only one more false seed.
    kinds = np.unique(runs @ 1031 ** np.arange(size), return_inverse=True)[1] * len(written)
    sought, present = np.split(kinds, [len(heard) - size + 1])
    index = _without_refrains(np.sort(present + np.arange(len(present))), len(written))
    expected = np.arange(len(sought)) * len(written) // len(heard)
    first, nearest, stop = (np.searchsorted(index, sought + place) for place in (0, expected, len(written)))
    counts = np.minimum(stop - first, MOST_MATCHES)
    last = np.clip(nearest + counts // 2, first + counts, stop) - 1
    matches = np.repeat(last + offsets_of(counts)[:-1], counts) - np.arange(counts.sum())
    return np.repeat(np.arange(len(sought)), counts), index[matches] % len(written)


def _without_refrains(index: Indices, length: int) -> Indices:
    """Drop the runs that soon recur, as those of a carrier phrase do: they cannot tell one time from the next."""
    recurs = (np.diff(index) <= REFRAIN) & (np.diff(index // length) == 0)
    return index[~(np.append(recurs, False) | np.append(False, recurs))]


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
    trusted = np.ones(len(in_text), bool)
    for neighbours in (np.searchsorted(in_text, in_text - SUPPORT) - 1, np.searchsorted(in_text, in_text + SUPPORT)):
        written, heard = (np.abs(places.take(neighbours, mode="clip") - places) for places in (in_text, in_audio))
        trusted &= (written >= SUPPORT) & (written <= REACH) & (np.abs(heard - written) <= SLACK + DRIFT * written)
    return trusted
