"""LF-MMI together with a minimum Bayes risk term, which is measured against a decoding graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.search.segments import Segments, cut_segments
from phonograph.losses.expectation import ClassedGraphs, Distribution
from phonograph.losses.graph_loss import GraphLoss, Text, list_texts

if TYPE_CHECKING:
    from phonograph.graphs import MmiMbrTrainingGraphCompiler


class MbrLosses(NamedTuple):
    """Two losses to be minimised, in float64 and summed over the kept segments; their frames; and all frames."""

    mmi: Tensor
    mbr: Tensor
    kept_frames: Tensor
    frames: Tensor


class MBRLoss(GraphLoss):
    """The negated LF-MMI score, and how far the decoding graph's paths lie from the transcript's. Nothing is pruned.

    A segment that no path fits is left out of both, with an `InfeasibleWarning`. NaN raises `InputError`.

    Args:
        P: The phone bigram, unless each call brings its own. Its gradient comes through the numerator alone.
        criterion: "distance" sums, over frames and phones, the difference between the two graphs' posteriors that the
            phone starts there. "smbr" is the expected number of frames at which a path through the decoding graph is
            in another phone than a path through the numerator.
        den_scale: The factor on MMI's denominator.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.

    The decoding graph gives the wrong one of two words a quarter of the only frame, which is the risk:

    >>> from phonograph.graphs import Lexicon, MmiMbrTrainingGraphCompiler, create_bigram_phone_lm
    >>> lexicon = Lexicon.from_pronunciations({"eye": "AY", "owe": "OW"})
    >>> eye, owe = lexicon.words["eye"], lexicon.words["owe"]
    >>> G = Fsa(3, sources=[0, 0, 1], destinations=[1, 1, 2], labels=[eye, owe, -1])
    >>> graphs = lexicon.L_inv, lexicon.L_disambig, G
    >>> compiler = MmiMbrTrainingGraphCompiler(*graphs, lexicon.phones, lexicon.words, oov=None)
    >>> loss = MBRLoss(compiler, create_bigram_phone_lm([1, 2]), criterion="smbr")
    >>> round(loss(torch.tensor([[[0.2, 0.6, 0.2]]]).log(), ["eye"]).mbr.item(), 2)
    0.25
    """

    def __init__(
        self,
        graph_compiler: "MmiMbrTrainingGraphCompiler",
        P: Fsa | None = None,
        *,
        criterion: str = "distance",
        den_scale: float = 1.0,
        backend: str | None = None,
    ) -> None:
        if criterion not in ("distance", "smbr"):
            raise InputError(f'criterion must be "distance" or "smbr", not {criterion!r}.')
        super().__init__(den_scale, backend)
        self.graph_compiler, self.P, self._is_distance = graph_compiler, P, criterion == "distance"
        self._decoding = ClassedGraphs([graph_compiler.decoding_graph.detach()], self._classify)

    def forward(
        self,
        nnet_output: Tensor,
        texts: Iterable[Text],
        supervision_segments: ArrayLike | None = None,
        P: Fsa | None = None,
    ) -> MbrLosses:
        """Return the two losses, whose sum is the one to train with. The arguments are those of `LFMMILoss`."""
        P = self.P if P is None else P
        if P is None:
            raise InputError("MBRLoss needs a phone bigram: give P to its constructor or to this call.")
        segments, texts = cut_segments(nnet_output, supervision_segments), list_texts(texts)
        num, den, _ = self.graph_compiler.compile(texts, P)
        mmi = self._score(segments, num, den)

        # The gradient is a small difference of posteriors, times the number of frames.
        segments = Segments(segments.scores.to(mmi.scores.device).double(), segments.lengths)
        reference = ClassedGraphs(num, self._classify)
        classes = int(max(reference.classes.max(), self._decoding.classes.max())) + 1
        spoken, decoded = (
            Distribution(graphs, segments, classes, self.backend) for graphs in (reference, self._decoding)
        )
        kept = self._record(mmi.numerators + mmi.denominators + decoded.totals, texts, segments.lengths)
        risks = (_distance if self._is_distance else _frame_errors)(spoken, decoded, kept)
        mmi_loss, risk = (torch.where(kept, values, 0.0).sum() for values in (-mmi.scores, risks))
        return MbrLosses(mmi_loss, risk, (mmi.frames * kept).sum(), mmi.frames.sum())

    def _classify(self, graph: Fsa) -> NDArray[np.integer]:
        """Return for each arc the phone that it starts, or for sMBR the one that it is in; otherwise 0."""
        if self._is_distance:
            return np.maximum(graph.phones, 0)
        tokens, topology = np.maximum(graph.labels, 0), self.graph_compiler.topology
        if topology is None:
            return tokens
        units = np.zeros(topology.num_tokens, np.int64)
        for unit in topology.units:
            units[list(unit.tokens)] = topology.ids[unit.name]
        return units[tokens]


def _distance(spoken: Distribution, decoded: Distribution, kept: Tensor) -> Tensor:
    differences = spoken.posteriors - decoded.posteriors
    distances = differences.abs().sum((1, 2))
    if not spoken.totals.requires_grad:
        return distances
    # Adding the same to every class of a frame makes the costs positive and changes no gradient.
    costs = differences.sign() + 2
    return _with_gradient_of(spoken.expect(costs, kept) - decoded.expect(costs, kept), distances)


def _frame_errors(spoken: Distribution, decoded: Distribution, kept: Tensor) -> Tensor:
    errors = (decoded.posteriors * (1 - spoken.posteriors)).sum((1, 2))
    if not spoken.totals.requires_grad:
        return errors
    # The error is linear in each graph's posteriors, with the other's as its costs.
    both_ways = decoded.expect(2 - spoken.posteriors, kept) + spoken.expect(2 - decoded.posteriors, kept)
    return _with_gradient_of(both_ways, errors)


def _with_gradient_of(surrogate: Tensor, values: Tensor) -> Tensor:
    """Return the values, joined to autograd through something else that has the same gradient."""
    return values + (surrogate - surrogate.detach())
