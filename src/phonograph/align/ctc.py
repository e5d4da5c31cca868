"""Forced alignment of CTC scores to a sequence of tokens."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError, NoPathError
from phonograph.fsa.search import backends
from phonograph.fsa.search.arrays import Array, as_numpy, beside, is_on_gpu, namespace
from phonograph.fsa.search.checks import as_batch, check_lengths
from phonograph.fsa.search.ctc import Chains, read_chains


class ForcedAlignment(NamedTuple):
    """For each frame, the token on the best path, which may be the blank, and that token's score there."""

    tokens: Array
    scores: Array


def forced_align(
    log_probs: Array,
    targets: ArrayLike,
    blank: int = 0,
    *,
    input_lengths: ArrayLike | None = None,
    target_lengths: ArrayLike | None = None,
    threads: int = 1,
    backend: str | None = None,
) -> ForcedAlignment:
    """Return the most likely labelling of the frames that CTC collapses to `targets`. The search is exact.

    Args:
        log_probs: Frames x tokens, or a batch of such. A tensor gives tensors on its device.
        targets: Token ids without blanks; for a batch, padded rows or all end to end.
        input_lengths, target_lengths: For a padded batch. Frames past a segment's end get the token -1 and score 0.
        threads: How many segments of a batch the CPU aligns at once.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.

    Raises:
        NoPathError: If the targets do not fit the frames. A batch on a GPU is not waited for: such a segment gets
            the token -1 and the score -inf throughout, or NaN if it holds NaN.
    """
    scores = as_batch(log_probs)
    lengths = check_lengths(input_lengths, len(scores), scores.shape[1], "input_lengths")
    chains = read_chains(scores, targets, target_lengths, blank)
    paths = backends.viterbi(chains, scores, lengths, threads=threads, backend=backend)
    if np.ndim(log_probs) == 2 or not is_on_gpu(scores):
        for segment, total in enumerate(paths.totals.tolist()):
            _check_total(total, chains, segment, lengths[segment], f"Segment {segment}: " if len(scores) > 1 else "")

    xp = namespace(scores)
    rows, frames = (beside(scores, axis) for axis in np.ogrid[: len(scores), : scores.shape[1]])
    tokens = paths.tokens
    token_scores = xp.where(tokens >= 0, scores[rows, frames, tokens], 0)
    if is_on_gpu(scores):
        token_scores = xp.where(paths.totals[:, None].isfinite(), token_scores, paths.totals[:, None].to(scores.dtype))
    aligned = ForcedAlignment(tokens, token_scores)
    return aligned if np.ndim(log_probs) == 3 else ForcedAlignment(tokens[0], token_scores[0])


def _check_total(total: float, chains: Chains, segment: int, frames: int, place: str) -> None:
    if math.isnan(total):
        raise InputError(f"{place}log_probs hold NaN or +inf, so no alignment is the best.")
    if total > -math.inf:
        return
    targets = as_numpy(chains.targets).ravel()[chains.offsets[segment] :][: chains.lengths[segment]]
    needed = len(targets) + np.count_nonzero(targets[1:] == targets[:-1])
    if needed <= frames:
        raise NoPathError(f"{place}Every alignment of the targets passes a score of -inf.")
    raise NoPathError(
        f"{place}The {len(targets)} targets need at least {needed} frames, with a blank between equal neighbours, "
        f"but there are {frames}. Are these the right targets for this audio?"
    )
