"""The negative log-likelihood of padded sequences."""

from typing import Literal

import torch
from torch import Tensor

from phonograph.dataio import length_to_mask
from phonograph.errors import InputError


def nll_loss(
    log_probabilities: Tensor,
    targets: Tensor,
    length: Tensor | None = None,
    label_smoothing: float = 0.0,
    *,
    allowed_len_diff: int = 3,
    weight: Tensor | None = None,
    reduction: Literal["mean", "batchmean", "batch", "sum"] = "mean",
) -> Tensor:
    """Return the targets' negative log-likelihood, as SpeechBrain's `nll_loss` does.

    Args:
        log_probabilities: Batch x steps x classes, or batch x classes.
        targets: Class indices: batch x steps, or batch.
        length: Each item's steps as a share of all steps. What lies beyond is padding, and costs nothing.
        label_smoothing: The share of each step's cost that is the mean over all classes.
        allowed_len_diff: By how many steps the two may differ; the longer is cut.
        weight: For each class, a factor on the cost of the steps whose target it is.
        reduction: The mean over all steps, the sum over the batch size, each item's own mean, or the sum.

    The second step is padding, so only the first one counts:

    >>> log_probabilities = torch.tensor([[[0.5, 0.5], [0.9, 0.1]]]).log()
    >>> nll_loss(log_probabilities, torch.tensor([[0, 1]]), length=torch.tensor([0.5]))
    tensor(0.6931)
    """
    if log_probabilities.ndim == 2:
        log_probabilities, targets = log_probabilities[:, None], targets.reshape(-1, 1)
    steps = _count_steps(log_probabilities, targets, allowed_len_diff)
    targets = targets[:, :steps].long()
    mask = torch.ones_like(targets) if length is None else length_to_mask(length * steps, steps, device=targets.device)
    mask = mask.bool()
    scores, targets = log_probabilities[:, :steps], targets * mask
    costs = -scores.gather(2, targets[..., None])[..., 0] * (1 if weight is None else weight[targets])
    if label_smoothing:
        costs = costs.lerp(-scores.mean(2), label_smoothing)
    return _reduce(costs.masked_fill(~mask, 0), mask, reduction)


def _reduce(costs: Tensor, mask: Tensor, reduction: str) -> Tensor:
    match reduction:
        case "mean":
            return costs.sum() / mask.sum().clamp(min=1)
        case "batchmean":
            return costs.sum() / len(costs)
        case "batch":
            return costs.sum(1) / mask.sum(1).clamp(min=1)
        case "sum":
            return costs.sum()
    raise InputError(f'reduction must be "mean", "batchmean", "batch" or "sum", not {reduction!r}.')


def _count_steps(scores: Tensor, targets: Tensor, allowed: int) -> int:
    fits = scores.ndim == 3 and targets.ndim == 2 and len(scores) == len(targets)
    if not fits or abs(scores.shape[1] - targets.shape[1]) > allowed:
        raise InputError(
            f"Scores of shape {tuple(scores.shape)} do not fit targets of shape {tuple(targets.shape)}. "
            f"They must be batch x steps x classes and batch x steps, within {allowed} steps of each other."
        )
    return min(scores.shape[1], targets.shape[1])
