"""From a graph over units to the network that token passing reads, in which each arc takes one frame."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.decode.graph.prefix_tree import UnitArcs
from phonograph.emissions import Topology
from phonograph.fsa.beam import NONE, Network
from phonograph.fsa.ragged import Ragged, offsets_of


class UnitGraph(NamedTuple):
    """A graph over units, which starts at node 0.

    Attributes:
        texts: Those of the entries that the arcs complete.
        finals: The nodes at which a path may end, each with the language model's id for doing so, or `NONE`.
        shares: Nodes that also have the arcs of another.
        transient: How many of the first nodes are only ever shared, so that no path needs to wait there.
    """

    num_nodes: int
    arcs: UnitArcs
    texts: Sequence[str]
    finals: Mapping[int, int] = {}
    shares: Mapping[int, int] = {}
    transient: int = 0


class SearchGraph(NamedTuple):
    """A network, and for each arc what is needed to read words from a path.

    Attributes:
        starts: Whether the arc begins a word.
        entries: The place in `texts` of the word that the arc completes, or `NONE`.
    """

    network: Network
    starts: NDArray[np.bool_]
    entries: NDArray[np.int32]
    texts: Sequence[str]

    def with_branch(self, branch: "SearchGraph") -> "SearchGraph":
        """Return a graph whose start also has the arcs of `branch`'s state 1. Its state 0 stands for our start."""
        ours, theirs = self.network, branch.network
        states, arcs = len(ours.shares), len(ours.labels)
        theirs = theirs._replace(
            offsets=theirs.offsets[1:] + arcs,
            destinations=theirs.destinations + states,
            shares=np.where(theirs.shares > 0, theirs.shares + states, theirs.shares),
        )
        network = Network._make(
            np.concatenate([getattr(ours, name), getattr(theirs, name)]) for name in Network._fields
        )
        network.shares[0] = states + 1
        entries = np.where(branch.entries == NONE, NONE, branch.entries + len(self.texts))
        starts = np.concatenate([self.starts, branch.starts])
        return SearchGraph(network, starts, np.concatenate([self.entries, entries]), [*self.texts, *branch.texts])


def expand(graph: UnitGraph, topology: Topology, marks: NDArray[np.int64], scale: float) -> SearchGraph:
    """Replace each unit by its states. The last of them shares the arcs of the node that the unit leads to.

    Args:
        marks: What each arc of `graph` writes; see `Network`.
        scale: The factor on the weights of the units' own transitions.
    """
    arcs, units = graph.arcs, topology.units
    # Arcs with the same unit and destination use one copy of the unit, so that paths merge as a word ends.
    copies, copy_of_arc = np.unique(arcs.destinations * len(units) + arcs.units - 1, return_inverse=True)
    nodes, kinds = np.divmod(copies, len(units))
    firsts = graph.num_nodes + offsets_of(np.array([len(unit.tokens) for unit in units])[kinds])
    shares = np.full(firsts[-1], NONE, np.int32)
    shares[list(graph.shares)] = list(graph.shares.values())
    shares[firsts[1:] - 1] = nodes

    moves = [(*move, unit.tokens[move[1]]) for unit in units for move in unit.transitions]
    by_unit = Ragged(offsets_of([len(unit.transitions) for unit in units]), np.arange(len(moves), dtype=np.int32))
    chosen = by_unit.take(kinds)
    sources, destinations, scores, labels = (np.array(column)[chosen.values] for column in zip(*moves, strict=True))
    bases, entered = firsts[chosen.rows], np.array([unit.tokens[0] for unit in units])[arcs.units - 1]
    waiting = np.arange(graph.transient, 0 if topology.blank is None else graph.num_nodes)
    finals = np.array(list(graph.finals), np.int64)

    # Four kinds of arc: blanks, those that enter a unit, those inside one, and final ones.
    sizes = len(waiting), len(entered), len(bases), len(finals)
    all_sources = np.concatenate([waiting, arcs.sources, bases + sources, finals])
    order = np.argsort(all_sources, kind="stable")

    def column(dtype: type, *parts: object) -> NDArray:
        filled: list[NDArray] = [
            np.broadcast_to(np.asarray(part, dtype), size) for part, size in zip(parts, sizes, strict=True)
        ]
        return np.concatenate(filled)[order]

    network = Network(
        offsets=offsets_of(np.bincount(all_sources, minlength=len(shares))),
        destinations=column(np.int32, waiting, firsts[copy_of_arc], bases + destinations, 0),
        labels=column(np.int32, topology.blank or 0, entered, labels, -1),
        scores=column(np.float32, 0, arcs.scores, scale * scores, 0),
        shares=shares,
        words=column(np.int32, NONE, arcs.words, NONE, list(graph.finals.values())),
        marks=column(np.int32, 0, marks, 0, 0),
    )
    starts, entries = column(np.bool_, 0, arcs.starts, 0, 0), column(np.int32, NONE, arcs.entries, NONE, NONE)
    return SearchGraph(network, starts, entries, graph.texts)
