"""Finding, without a search, places where a long recording and its text surely agree.

As in aligning genomes: short runs of units that are both heard and written are seeds, the longest chain of seeds in
order is kept, and a seed is trusted where its neighbours on both sides keep pace with it.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from phonograph.emissions import Topology
from phonograph.fsa.beam import BeamSearch, Network
from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Indices
from phonograph.graphs.topologies import build_topo

SEED_UNITS = 3
LONG_TEXT_UNITS = (20_000, 200_000)  # A seed has one more unit for each of these lengths that the text passes.
MOST_MATCHES = 16  # For each run that is heard. A text that repeats itself has more; those nearest in place are kept.
REFRAIN_UNITS = 300  # A run that recurs in the text within so many units is no seed.
# A seed is trusted if it has neighbours at a distance between these two, in units of text, on both sides.
NEAREST_NEIGHBOUR_UNITS = 15
FARTHEST_NEIGHBOUR_UNITS = 120
# Between a seed and such a neighbour, the units heard may differ from those written by this many, plus this share.
SLACK_UNITS = 3
DRIFT_SHARE = 0.3
Blocks = Iterable[NDArray[np.float32]]

BEAM = 8.0
MOST_ACTIVE = 40
UNIT_LOG_WEIGHT = -2.0  # Of each unit, in a loop where any may follow any other.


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
    # Equal runs get equal numbers, by a hash that may wrap round: a collision is only one more false seed.
    run_numbers = np.unique(runs @ 1031 ** np.arange(size), return_inverse=True)[1]
    # An entry of the index is `run number * len(written) + position in the text`. Sorted, the entries of one run
    # stand together in order of position, so a binary search finds both the run and a place among its occurrences.
    heard_keys, written_keys = np.split(run_numbers * len(written), [len(heard) - size + 1])
    index = _without_refrains(np.sort(written_keys + np.arange(len(written_keys))), len(written))
    expected = np.arange(len(heard_keys)) * len(written) // len(heard)  # The position at an even pace.
    first, nearest, stop = (np.searchsorted(index, heard_keys + place) for place in (0, expected, len(written)))
    # Each heard run takes the entries around the nearest one, and lists them from the last down to the first.
    counts = np.minimum(stop - first, MOST_MATCHES)
    last = np.clip(nearest + counts // 2, first + counts, stop) - 1
    rank_in_run = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
    matches = np.repeat(last, counts) - rank_in_run
    return np.repeat(np.arange(len(heard_keys)), counts), index[matches] % len(written)


def _without_refrains(index: Indices, length: int) -> Indices:
    """Drop the runs that soon recur, as those of a carrier phrase do: they cannot tell one time from the next."""
    recurs = (np.diff(index) <= REFRAIN_UNITS) & (np.diff(index // length) == 0)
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
    """Return for each seed whether its neighbours on both sides lie about as far off in the audio as in the text."""
    before = np.searchsorted(in_text, in_text - NEAREST_NEIGHBOUR_UNITS) - 1
    after = np.searchsorted(in_text, in_text + NEAREST_NEIGHBOUR_UNITS)
    trusted = np.ones(len(in_text), bool)
    for neighbours in (before, after):
        written, heard = (np.abs(places.take(neighbours, mode="clip") - places) for places in (in_text, in_audio))
        trusted &= (written >= NEAREST_NEIGHBOUR_UNITS) & (written <= FARTHEST_NEIGHBOUR_UNITS)
        trusted &= np.abs(heard - written) <= SLACK_UNITS + DRIFT_SHARE * written
    return trusted


def decode_phone_loop(blocks: Blocks, topology: Topology) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the units that best explain the scores, without pauses, and the frame at which each starts."""
    follow = _follow_loop if topology.blank is None else _follow_spikes
    units = np.concatenate(list(follow(blocks, topology)))
    starts = np.flatnonzero((units > 0) & (units != topology.ids.get(topology.pause or "")))
    return units[starts].astype(np.int64), starts


def _follow_loop(blocks: Blocks, topology: Topology) -> Iterator[NDArray[np.int32]]:
    """Yield for each frame the unit that starts there, or 0."""
    loop = build_topo(topology)
    weights = loop.weights + np.float32(UNIT_LOG_WEIGHT) * (loop.aux_labels > 0)
    search = BeamSearch(
        Network(loop.offsets, loop.destinations, loop.labels, weights), beam=BEAM, max_active=MOST_ACTIVE
    )
    for block in blocks:
        search.feed(block)
        yield loop.aux_labels[search.take_settled()]
    yield loop.aux_labels[search.best().arcs]


def _follow_spikes(blocks: Blocks, topology: Topology) -> Iterator[NDArray[np.int32]]:
    """Under CTC, the best path through that loop is each frame's best token."""
    unit_of_token = np.zeros(topology.num_tokens, np.int32)
    unit_of_token[[unit.tokens[0] for unit in topology.units]] = np.arange(len(topology.units)) + 1
    for block in blocks:
        units = unit_of_token[block.argmax(axis=1)]
        yield units * (np.diff(units, prepend=0) != 0)
