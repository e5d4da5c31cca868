"""Connectionist temporal classification, with torch's signature."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Array, as_numpy, beside, namespace
from phonograph.fsa.search.autograd import Differentiable, Pullback, needs_gradient, search
from phonograph.fsa.search.checks import check_lengths
from phonograph.fsa.search.ctc import read_chains
from phonograph.losses.infeasible import InfeasibleWarning


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: ArrayLike,
    target_lengths: ArrayLike,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
    *,
    backend: str | None = None,
) -> Tensor:
    """Return what `torch.nn.functional.ctc_loss` does, but with the true gradient on any scores.

    A segment whose targets do not fit has the loss inf, or 0 with `zero_infinity`, and either way no gradient. One
    that holds NaN has NaN for both. On the CPU, a warning names them.

    Args:
        log_probs: Frames x batch x tokens, or frames x tokens. With 16-bit floats the loss is float32.
        targets: Batch x the longest, padded with anything; or all end to end.
        reduction: "none", "sum", or "mean", which first divides each loss by its number of targets.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.

    Three of the four labellings of two frames spell one token, so its probability is 3/4:

    >>> import torch
    >>> log_probs = torch.full([2, 1, 2], 0.5).log()
    >>> ctc_loss(log_probs, torch.tensor([[1]]), [2], [1]).neg().exp()
    tensor(0.7500)
    """
    if reduction not in ("none", "sum", "mean"):
        raise InputError(f'reduction must be "none", "sum" or "mean", not {reduction!r}.')
    if log_probs.ndim not in (2, 3) or not log_probs.is_floating_point() or 0 in log_probs.shape[1:]:
        raise InputError(
            f"log_probs must be floats, frames x batch x tokens, not {log_probs.dtype} {tuple(log_probs.shape)}."
        )
    wants_gradient = needs_gradient(log_probs)

    def compute(log_probs: Tensor) -> tuple[Tensor, Pullback]:
        # Small batches cost more in calls than in arithmetic, and NumPy's calls are the cheaper ones.
        scores: Array = log_probs if backend == "triton" or log_probs.is_cuda else as_numpy(log_probs)
        scores = scores.swapaxes(0, 1) if scores.ndim == 3 else scores[None]
        lengths = check_lengths(input_lengths, len(scores), len(log_probs), "input_lengths")
        chains = read_chains(scores, targets, target_lengths, blank)
        sums = search(chains, scores, lengths, backend, posteriors=wants_gradient)
        if not log_probs.is_cuda:
            _warn_unless_finite(sums.totals.tolist())

        totals = namespace(scores).where(sums.totals == -math.inf, 0.0, sums.totals) if zero_infinity else sums.totals
        shares = len(lengths) * np.maximum(chains.lengths, 1) if reduction == "mean" else np.ones(len(lengths))
        factors = beside(totals, -1 / shares)
        losses = (totals * factors).reshape(log_probs.shape[1:-1]) if reduction == "none" else totals @ factors

        def pullback(gradient: Tensor) -> tuple[Tensor]:
            weighed = sums.posteriors(beside(totals, gradient) * factors)
            return (beside(log_probs, weighed.swapaxes(0, 1) if log_probs.ndim == 3 else weighed[0]),)

        return beside(log_probs, _as_single_or_double(losses, scores)), pullback

    return Differentiable.apply(compute, log_probs)


def _as_single_or_double(losses: Array, scores: Array) -> Array:
    xp = namespace(scores)
    return xp.asarray(losses, dtype=xp.float64 if scores.dtype == xp.float64 else xp.float32)


def _warn_unless_finite(totals: list[float]) -> None:
    if math.isfinite(sum(totals)):
        return
    if broken := [segment for segment, total in enumerate(totals) if math.isnan(total)]:
        warnings.warn(f"The scores of segments {broken} hold NaN or +inf.", RuntimeWarning, stacklevel=2)
    if infeasible := [segment for segment, total in enumerate(totals) if total == -math.inf]:
        message = f"The targets of {len(infeasible)} of {len(totals)} segments do not fit their frames: {infeasible}."
        warnings.warn(message, InfeasibleWarning, stacklevel=2)
