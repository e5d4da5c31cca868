"""Total score as a function that torch can differentiate."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from phonograph.fsa.search import backends
from phonograph.fsa.search.arrays import Indices, beside
from phonograph.fsa.search.trellis import Sums, Trellis


def total_scores(
    trellis: Trellis, scores: Tensor, lengths: Indices, backend: str | None, *, posteriors: bool = False
) -> tuple[Tensor, Tensor | None]:
    """Return each segment's float64 total, and if asked its posteriors, which carry no gradient.

    Gradients of the totals reach the scores, segments x frames x tokens, and the weights of the trellis.
    """
    return _TotalScore.apply(scores, trellis.weights, trellis, lengths, backend, torch.is_grad_enabled(), posteriors)


def search(
    trellis: Trellis, scores: Tensor, lengths: Indices, backend: str | None, *, posteriors: bool, counts: bool
) -> Sums:
    """Run the forward and backward pass outside autograd, on as many threads as torch uses."""
    threads = torch.get_num_threads()
    return backends.forward_backward(
        trellis, scores, lengths, posteriors=posteriors, counts=counts, threads=threads, backend=backend
    )


def weigh_counts(trellis: Trellis, counts: Tensor, factors: Tensor) -> Tensor:
    """Return the gradient by the weights of a sum of the segments' totals, each times its factor."""
    factors = factors.to(counts.device)
    if len(trellis.starts) > 1:
        first_arcs = beside(counts, trellis.first_arcs)[beside(counts, trellis.starts)]
        owners = torch.bucketize(torch.arange(counts.shape[1], device=counts.device), first_arcs, right=True) - 1
        return (counts[0] * factors[owners]).to(trellis.weights.device)
    return (factors @ counts).to(trellis.weights.device)


class _TotalScore(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        scores: Tensor,
        weights: Any,
        trellis: Trellis,
        lengths: Indices,
        backend: str | None,
        is_training: bool,
        wants_posteriors: bool,
    ) -> tuple[Tensor, Tensor | None]:
        by_scores, by_weights = ctx.needs_input_grad[:2] if is_training else (False, False)
        ctx.problem = trellis, lengths, backend
        ctx.save_for_backward(scores)
        sums = search(trellis, scores, lengths, backend, posteriors=by_scores or wants_posteriors, counts=by_weights)
        ctx.sums = sums._replace(totals=sums.totals.detach())
        if not wants_posteriors:
            return sums.totals, None
        ctx.set_materialize_grads(False)
        posteriors = sums.posteriors.clone()
        ctx.mark_non_differentiable(posteriors)
        return sums.totals, posteriors

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, factors: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
        if factors is None:
            return (None,) * 7
        trellis, lengths, backend = ctx.problem
        by_scores, by_weights = ctx.needs_input_grad[:2]
        # The posteriors are scaled in place and given away, which spares two copies. A second call finds them anew.
        totals, posteriors, counts = ctx.sums or search(
            trellis, ctx.saved_tensors[0], lengths, backend, posteriors=by_scores, counts=by_weights
        )
        ctx.sums = None
        factors = factors.masked_fill(totals.isnan(), math.nan)
        scores_gradient = posteriors.mul_(factors.to(posteriors)[:, None, None]) if by_scores else None
        weights_gradient = weigh_counts(trellis, counts, factors) if by_weights else None
        return scores_gradient, weights_gradient, None, None, None, None, None
