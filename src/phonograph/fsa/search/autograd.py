"""Total score as a function that torch can differentiate."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from phonograph.fsa.search import backends
from phonograph.fsa.search.arrays import Array, Indices, beside
from phonograph.fsa.search.ctc import Chains
from phonograph.fsa.search.trellis import Sums, Trellis

Pullback = Callable[[Tensor], tuple[Tensor | None, ...]]
"""Turns the gradient by a value into those by its inputs. It may be called once, so it may give its buffers away."""


class Differentiable(torch.autograd.Function):
    """Joins a computation outside autograd to it: `apply(compute, *inputs)`, where `compute(*inputs)` gives a value
    and its pullback. A second backward pass computes both again."""

    @staticmethod
    def forward(ctx: Any, compute: Callable[..., tuple[Tensor, Pullback]], *inputs: Tensor | None) -> Tensor:
        ctx.compute = compute
        ctx.save_for_backward(*inputs)
        value, ctx.pullback = compute(*inputs)
        return value

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs = ctx.saved_tensors  # Raises if they were changed in place, for a pullback may read them.
        pullback, ctx.pullback = ctx.pullback or ctx.compute(*inputs)[1], None
        return None, *pullback(gradient)


def total_scores(
    trellis: Trellis, scores: Tensor, lengths: Indices, backend: str | None, *, posteriors: bool = False
) -> tuple[Tensor, Array]:
    """Return each segment's float64 total, and if asked its posteriors, which carry no gradient.

    Gradients of the totals reach the scores, segments x frames x tokens, and the weights of the trellis.
    """
    by_scores, by_weights = needs_gradient(scores), needs_gradient(trellis.weights)
    copies: list[Tensor] = []

    def compute(scores: Tensor, weights: Tensor | None) -> tuple[Tensor, Pullback]:
        sums = search(trellis, scores, lengths, backend, posteriors=by_scores or posteriors, counts=by_weights)
        if posteriors:
            copies.append(sums.posteriors().clone())
        return sums.totals.clone(), lambda gradient: (
            sums.posteriors(gradient) if by_scores else None,
            _weigh_counts(trellis, sums, gradient) if by_weights else None,
        )

    totals = Differentiable.apply(compute, scores, trellis.weights if by_weights else None)
    return totals, copies.pop() if posteriors else None


def needs_gradient(values: Array) -> bool:
    return torch.is_grad_enabled() and getattr(values, "requires_grad", False)


def search(
    graphs: Trellis | Chains,
    scores: Array,
    lengths: Indices,
    backend: str | None,
    *,
    posteriors: bool,
    counts: bool = False,
) -> Sums:
    """Run the forward and backward pass outside autograd, on as many threads as torch uses."""
    threads = torch.get_num_threads()
    return backends.forward_backward(
        graphs, scores, lengths, posteriors=posteriors, counts=counts, threads=threads, backend=backend
    )


def _weigh_counts(trellis: Trellis, sums: Sums, factors: Tensor) -> Tensor:
    """Return the gradient by the weights of the sum of the segments' totals, each times its factor."""
    if len(trellis.starts) == 1:
        return beside(trellis.weights, factors @ sums.counts)
    first_arcs = beside(factors, trellis.first_arcs[trellis.starts])
    owners = torch.bucketize(torch.arange(len(trellis.hops), device=factors.device), first_arcs, right=True) - 1
    return beside(trellis.weights, sums.counts[0] * factors[owners])
