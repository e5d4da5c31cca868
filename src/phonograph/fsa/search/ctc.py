"""CTC's graph for given targets, which is a chain: start, blank, target, blank, ..., final.

A node is entered from itself and from the one before it, and from the one before that if their tokens differ.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, is_on_gpu
from phonograph.fsa.search.checks import check_lengths
from phonograph.fsa.search.trellis import Trellis


class Chains(NamedTuple):
    """The targets of each segment. A GPU searches them as they are, and the CPU writes out their arcs.

    Attributes:
        targets: Padded rows, or on a GPU also all end to end. Those on a GPU are unchecked, since that would wait.
        lengths: How many targets each segment has.
        sizes: How many nodes its chain has.
    """

    targets: Array
    lengths: Indices
    sizes: Indices
    blank: int

    @property
    def offsets(self) -> Indices:
        """Where each segment's targets begin among all."""
        if self.targets.ndim == 2:
            return np.arange(len(self.lengths)) * self.targets.shape[1]
        return self.lengths.cumsum() - self.lengths


def read_chains(scores: Array, targets: Array, target_lengths: ArrayLike | None, blank: int) -> Chains:
    """Check the targets for a batch of scores. They are padded rows, or all end to end."""
    segments, _, columns = scores.shape
    if not 0 <= blank < columns:
        raise InputError(f"blank must be one of the {columns} columns of the scores, not {blank}.")
    targets = targets if is_on_gpu(targets) else as_numpy(targets)
    if targets.ndim not in (1, 2) or (targets.ndim == 2 and targets.shape[0] != segments):
        raise InputError(f"targets must have a row for each of {segments} segments, or be flat, not {targets.shape}.")
    lengths = check_lengths(target_lengths, segments, targets.shape[-1], "target_lengths")
    if targets.ndim == 1 and lengths.sum() != len(targets):
        raise InputError(f"There are {len(targets)} joined targets, but target_lengths add up to {lengths.sum()}.")
    if not is_on_gpu(targets):
        targets = _pad_with_blanks(targets, lengths, columns, blank)
    return Chains(targets, lengths, 2 * lengths + 3, int(blank))


def write_arcs(chains: Chains) -> Trellis:
    """Return as a trellis chains whose targets are on the host."""
    targets, segments, nodes = chains.targets, len(chains.lengths), 2 * chains.targets.shape[1] + 3
    blanks = _blank_chains(segments, nodes, chains.blank)
    tokens, weights = blanks.tokens.copy(), blanks.weights.copy()
    tokens.reshape(segments, nodes)[:, 2:-1:2] = targets
    weights.reshape(segments, -1)[:, 8:-3:6][targets[:, 1:] == targets[:, :-1]] = -np.inf
    weights[blanks.first_arcs[blanks.starts + chains.sizes] - 1] = -np.inf  # A final node has no loop.
    return Trellis(blanks.starts, chains.sizes, tokens, blanks.first_arcs, blanks.hops, weights)


def _pad_with_blanks(targets: Array, lengths: Indices, columns: int, blank: int) -> Indices:
    if targets.dtype.kind not in "iu" and not (targets.dtype.kind == "f" and (targets % 1 == 0).all()):
        raise InputError(f"targets must be whole numbers, not {targets.dtype}.")
    is_target = np.arange(max(lengths.tolist())) < lengths[:, None]
    padded = np.full(is_target.shape, blank)
    padded[is_target] = targets if targets.ndim == 1 else targets[:, : is_target.shape[1]][is_target]
    is_wrong = (padded < 0) | (padded >= columns) | ((padded == blank) == is_target)
    if np.count_nonzero(is_wrong):
        segment, position = np.argwhere(is_wrong)[0]
        raise InputError(
            f"Target {position} of segment {segment} is {padded[segment, position]}, but targets must lie between 0 "
            f"and {columns - 1} and not be the blank, {blank}."
        )
    return padded


@lru_cache(maxsize=8)
def _blank_chains(segments: int, nodes: int, blank: int) -> Trellis:
    """Node n is entered from n - 2, n - 1 and itself, by the arcs 3n - 4 to 3n - 2. Only even nodes may skip one."""
    arcs = 3 * nodes - 4
    first_arcs = np.maximum(3 * np.arange(nodes) - 4, 0) + arcs * np.arange(segments)[:, None]
    hops, weights = np.tile(np.array([2, 1, 0], np.int32), nodes)[4:], np.zeros(arcs)
    weights[5::6] = -np.inf
    return Trellis(
        starts=nodes * np.arange(segments),
        sizes=np.full(segments, nodes),
        tokens=np.full(segments * nodes, blank),
        first_arcs=np.append(first_arcs, segments * arcs),
        hops=np.tile(hops, segments),
        weights=np.tile(weights, segments),
    )
