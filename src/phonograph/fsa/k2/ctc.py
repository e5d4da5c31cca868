"""k2's CTC loss, which takes graphs where torch's takes targets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.graph import Fsa
from phonograph.fsa.k2.dense import DenseFsaVec
from phonograph.fsa.k2.lattice import Lattice
from phonograph.fsa.ragged import Ragged
from phonograph.fsa.search.arrays import beside
from phonograph.fsa.search.checks import check_columns
from phonograph.fsa.vector import FsaVec
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor


def ctc_loss(
    decoding_graph: Fsa | FsaVec,
    dense_fsa_vec: DenseFsaVec,
    output_beam: float = 10,
    delay_penalty: float = 0.0,
    reduction: str = "sum",
    use_double_scores: bool = True,
    target_lengths: "Tensor | None" = None,
) -> "Tensor":
    """Return the negated total score of each graph over its segment, in float32; inf where no path fits.

    Args:
        output_beam, use_double_scores: Accepted for k2's sake. Every path is summed, in double precision.
        delay_penalty: What a token's first frame loses for each frame that it lies after its segment's middle.
        reduction: "none", "sum", or "mean", which first divides each loss by its entry in `target_lengths`.
    """
    if reduction not in ("none", "sum", "mean") or (reduction == "mean" and target_lengths is None):
        raise InputError(f'reduction must be "none", "sum", or "mean" with target_lengths, not {reduction!r} alone.')
    if delay_penalty > 0:
        decoding_graph, dense_fsa_vec = _with_delay_penalty(decoding_graph, dense_fsa_vec, delay_penalty)
    losses = -Lattice(decoding_graph, dense_fsa_vec).get_tot_scores(use_double_scores=False)
    if reduction == "mean":
        return (losses / import_torch().as_tensor(target_lengths, device=losses.device)).mean()
    return losses.sum() if reduction == "sum" else losses


@dataclass
class CtcLoss:
    """`ctc_loss` with its options set once. It is called with the other arguments, and is no torch module."""

    output_beam: float = 10
    reduction: str = "sum"
    use_double_scores: bool = True

    def __call__(
        self,
        decoding_graph: Fsa | FsaVec,
        dense_fsa_vec: DenseFsaVec,
        delay_penalty: float = 0.0,
        target_lengths: "Tensor | None" = None,
    ) -> "Tensor":
        options = {"delay_penalty": delay_penalty, "target_lengths": target_lengths, **vars(self)}
        return ctc_loss(decoding_graph, dense_fsa_vec, **options)


def _with_delay_penalty(graphs: Fsa | FsaVec, dense: DenseFsaVec, penalty: float) -> tuple[FsaVec, DenseFsaVec]:
    """Give each token a second column that holds the penalty too, and let the arcs that start a token read that."""
    scores, lengths = dense.segments
    _, frames, tokens = scores.shape

    def relabel(graph: Fsa) -> Fsa:
        check_columns(graph.labels.max(initial=0) + 1, scores)
        return graph.replace(labels=graph.labels + tokens * (_starts_token(graph) & (graph.labels > 0)))

    delays = beside(scores, (np.arange(frames) - lengths[:, None] // 2)[:, :, None]).to(scores.dtype)
    table = np.stack([np.arange(len(lengths)), np.zeros_like(lengths), lengths], axis=1)
    doubled = DenseFsaVec(import_torch().cat([scores, scores - penalty * delays], dim=2), table)
    return FsaVec([graphs] if isinstance(graphs, Fsa) else graphs).map(relabel), doubled


def _starts_token(graph: Fsa) -> np.ndarray:
    if "_is_repeat_token_" in graph.attributes:
        return graph.attributes["_is_repeat_token_"] == 0
    if isinstance(outputs := graph.attributes.get("aux_labels"), Ragged | None):
        raise InputError("A delay penalty needs graphs with _is_repeat_token_, or whose aux_labels are their tokens.")
    return outputs > 0
