"""Connectionist temporal classification, with torch's signature."""

import math
import warnings

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import beside
from phonograph.fsa.search.batch import check_lengths
from phonograph.fsa.search.ctc import count_targets, ctc_trellis
from phonograph.losses.autograd import total_scores
from phonograph.losses.ledger import InfeasibleWarning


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
    """
    if reduction not in ("none", "sum", "mean"):
        raise InputError(f'reduction must be "none", "sum" or "mean", not {reduction!r}.')
    if log_probs.ndim not in (2, 3) or not log_probs.is_floating_point() or 0 in log_probs.shape[1:]:
        raise InputError(
            f"log_probs must be floats, frames x batch x tokens, not {log_probs.dtype} {tuple(log_probs.shape)}."
        )
    scores = log_probs.transpose(0, 1) if log_probs.ndim == 3 else log_probs[None]
    lengths = check_lengths(input_lengths, len(scores), len(log_probs), "input_lengths")
    trellis = ctc_trellis(scores, targets, target_lengths, blank)
    totals, _ = total_scores(trellis, scores, lengths, backend)

    is_sound = totals.is_cpu and _check_totals(totals.tolist())
    if zero_infinity and not is_sound:
        totals = totals.masked_fill(totals == -math.inf, 0.0)
    if reduction == "none":
        loss = -totals if log_probs.ndim == 3 else -totals[0]
    else:
        divisors = (
            np.maximum(count_targets(trellis), 1) * len(lengths) if reduction == "mean" else np.ones(len(lengths))
        )
        loss = totals.dot(beside(totals, -1.0 / divisors))
    return loss.to(log_probs.device, torch.promote_types(log_probs.dtype, torch.float32))


def _check_totals(totals: list[float]) -> bool:
    """Tell whether all totals are finite, and warn of those that are not."""
    if math.isfinite(sum(totals)):
        return True
    if broken := [segment for segment, total in enumerate(totals) if math.isnan(total)]:
        warnings.warn(f"The scores of segments {broken} hold NaN or +inf.", RuntimeWarning, stacklevel=3)
    if infeasible := [segment for segment, total in enumerate(totals) if total == -math.inf]:
        message = f"The targets of {len(infeasible)} of {len(totals)} segments do not fit their frames: {infeasible}."
        warnings.warn(message, InfeasibleWarning, stacklevel=3)
    return False
