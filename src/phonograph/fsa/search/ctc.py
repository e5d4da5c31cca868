"""CTC's graph for given targets, written straight as a trellis: start, blank, target, blank, ..., final."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, beside, is_on_gpu, namespace
from phonograph.fsa.search.batch import check_lengths
from phonograph.fsa.search.trellis import Trellis


def ctc_trellis(scores: Array, targets: Array, target_lengths: ArrayLike | None, blank: int) -> Trellis:
    """Return a graph for each segment of the scores.

    Targets on a GPU stay there: the arcs depend only on the lengths, and the targets fill in tokens and weights.

    Args:
        targets: Segments x the longest, padded with anything; or all end to end.
    """
    segments, _, columns = scores.shape
    if not 0 <= blank < columns:
        raise InputError(f"blank must be one of the {columns} columns of the scores, not {blank}.")
    targets = targets if is_on_gpu(targets) else as_numpy(targets)
    padded, lengths = _pad(targets, target_lengths, segments)
    xp, nodes = namespace(padded), 2 * padded.shape[1] + 3
    is_target = beside(padded, np.arange(padded.shape[1]) < lengths[:, None])
    labels = xp.where(is_target, padded, blank)
    is_wrong = (labels < 0) | (labels >= columns) | ((labels == blank) == is_target)
    if xp is np and np.count_nonzero(is_wrong):
        segment, position = np.argwhere(is_wrong)[0]
        raise InputError(
            f"Target {position} of segment {segment} is {labels[segment, position]}, but targets must lie between 0 "
            f"and {columns - 1} and not be the blank, {blank}."
        )

    chains = _chains(segments, nodes, blank)
    tokens, weights = chains.tokens.copy(), chains.weights.copy()
    sizes = 2 * lengths + 3
    weights[chains.first_arcs[chains.starts + sizes] - 1] = -np.inf  # A final node has no loop.
    tokens, weights = beside(padded, tokens), beside(padded, weights)
    if xp is not np:
        # A check would wait for the GPU, so a wrong target spoils a weight of its graph, whose total is then NaN.
        labels = labels.masked_fill(is_wrong, blank)
        weights.reshape(segments, -1)[:, 0].masked_fill_(is_wrong.any(1), np.nan)
    tokens.reshape(segments, nodes)[:, 2:-1:2] = labels
    # The blank between equal targets cannot be skipped.
    weights.reshape(segments, -1)[:, 8:-3:6] = xp.where(labels[:, 1:] == labels[:, :-1], -np.inf, 0.0)
    return Trellis(chains.starts, sizes, tokens, chains.first_arcs, chains.hops, weights)


def count_targets(trellis: Trellis) -> list[int]:
    """Return how many targets each graph of a CTC trellis has."""
    return [(size - 3) // 2 for size in trellis.sizes.tolist()]


def _pad(targets: Array, target_lengths: ArrayLike | None, segments: int) -> tuple[Array, Indices]:
    """Return the targets as int64, segments x the longest, and their lengths."""
    xp = namespace(targets)
    if targets.ndim not in (1, 2) or (targets.ndim == 2 and len(targets) != segments):
        raise InputError(f"targets must have a row for each of {segments} segments, or be flat, not {targets.shape}.")
    if xp is np and targets.dtype.kind not in "iu" and not (targets.dtype.kind == "f" and (targets % 1 == 0).all()):
        raise InputError(f"targets must be whole numbers, not {targets.dtype}.")
    targets = targets.astype(np.int64, copy=False) if xp is np else targets.long()
    lengths = check_lengths(target_lengths, segments, targets.shape[-1], "target_lengths")
    if targets.ndim == 2:
        return targets[:, : max(lengths.tolist())], lengths
    if lengths.sum() != len(targets):
        raise InputError(f"There are {len(targets)} joined targets, but target_lengths add up to {lengths.sum()}.")
    places = (lengths.cumsum() - lengths)[:, None] + np.arange(lengths.max())
    return targets[beside(targets, np.minimum(places, len(targets) - 1))], lengths


@lru_cache(maxsize=8)
def _chains(segments: int, nodes: int, blank: int) -> Trellis:
    """Return chains of blanks, whose arcs a GPU so receives only once for all batches of this size.

    Node n is entered from n - 2, n - 1 and itself, by the arcs 3n - 4 to 3n - 2. Only even nodes may skip one.
    """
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
