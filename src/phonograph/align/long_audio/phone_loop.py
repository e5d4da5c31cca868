"""Which units a recording holds, whatever its text says."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from phonograph.emissions import Topology
from phonograph.fsa.beam import BeamSearch, Network
from phonograph.graphs.topologies import build_topo

Blocks = Iterable[NDArray[np.float32]]

BEAM, MOST_ACTIVE = 8.0, 40
UNIT = -2.0  # The log weight of each unit, in a loop where any may follow any other.


def hear_units(blocks: Blocks, topology: Topology) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the units that best explain the scores, without pauses, and the frame at which each starts."""
    follow = _follow_loop if topology.blank is None else _follow_spikes
    units = np.concatenate(list(follow(blocks, topology)))
    starts = np.flatnonzero((units > 0) & (units != topology.ids.get(topology.pause or "")))
    return units[starts].astype(np.int64), starts


def _follow_loop(blocks: Blocks, topology: Topology) -> Iterator[NDArray[np.int32]]:
    """Yield for each frame the unit that starts there, or 0."""
    loop = build_topo(topology)
    weights = loop.weights + np.float32(UNIT) * (loop.aux_labels > 0)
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
