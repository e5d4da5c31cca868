"""CTC's graph for given targets, written straight as a trellis: start, blank, target, blank, ..., final."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.errors import InputError
from phonograph.fsa.arc_values import is_tensor
from phonograph.fsa.search.arrays import Array, Indices, as_numpy, beside, namespace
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
    targets = targets if is_tensor(targets) and targets.is_cuda else as_numpy(targets)
    padded, lengths = _pad(targets, target_lengths, segments)
    xp, longest = namespace(padded), padded.shape[1]
    is_target = beside(padded, np.arange(longest) < lengths[:, None])
    is_wrong = is_target & ((padded < 0) | (padded >= columns) | (padded == blank))
    if xp is np and is_wrong.any():
        segment, position = np.argwhere(is_wrong)[0]
        raise InputError(
            f"Target {position} of segment {segment} is {padded[segment, position]}, but targets must lie between 0 "
            f"and {columns - 1} and not be the blank, {blank}."
        )

    nodes = 2 * longest + 3
    tokens = beside(padded, np.full((segments, nodes), blank))
    # On a GPU a wrong target becomes a column that does not exist, for which the kernels give NaN.
    tokens[:, 2:-1:2] = xp.where(is_target, padded if xp is np else xp.where(is_wrong, -1, padded), blank)

    # Node n is entered from n - 2, n - 1 and itself, by the arcs 3n - 4 to 3n - 2. The final node does not loop.
    weights = np.zeros((segments, 3 * nodes - 4))
    weights[np.arange(segments), 6 * lengths + 4] = -np.inf
    weights = beside(padded, weights)
    weights[:, 5::3] = xp.where(tokens[:, 3:] == tokens[:, 1:-2], -np.inf, 0.0)
    starts, first_arcs, hops = _chains(segments, nodes)
    return Trellis(starts, 2 * lengths + 3, tokens.reshape(-1), first_arcs, hops, weights.reshape(-1))


def count_targets(trellis: Trellis) -> Indices:
    """Return how many targets each graph of a CTC trellis has."""
    return (trellis.sizes - 3) // 2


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
        return targets[:, : lengths.max()], lengths
    if lengths.sum() != len(targets):
        raise InputError(f"There are {len(targets)} joined targets, but target_lengths add up to {lengths.sum()}.")
    places = (lengths.cumsum() - lengths)[:, None] + np.arange(lengths.max())
    return targets[beside(targets, np.minimum(places, len(targets) - 1))], lengths


@lru_cache(maxsize=8)
def _chains(segments: int, nodes: int) -> tuple[Indices, Indices, NDArray[np.int32]]:
    """Return the starts, first arcs and hops of chains, which a GPU so receives once for batches of the same size."""
    arcs = 3 * nodes - 4
    first_arcs = np.maximum(3 * np.arange(nodes) - 4, 0) + arcs * np.arange(segments)[:, None]
    hops = np.tile(np.array([2, 1, 0], np.int32), nodes)[4:]
    return nodes * np.arange(segments), np.append(first_arcs, segments * arcs), np.tile(hops, segments)
