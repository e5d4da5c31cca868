"""Lattice-free maximum mutual information."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.search.segments import cut_segments
from phonograph.losses.graph_loss import GraphLoss, MmiScores, Text, list_texts
from phonograph.losses.memory import Footprint, estimate_footprint

if TYPE_CHECKING:
    from phonograph.graphs import MmiTrainingGraphCompiler

_log = logging.getLogger(__name__)


class LFMMILoss(GraphLoss):
    """The LF-MMI score of a network's output, summed over every path: no lattice is pruned.

    A segment that no path fits is left out, with an `InfeasibleWarning` that names it. NaN raises `InputError`.

    Args:
        use_pruned_intersect: Accepted for k2's recipes. It changes nothing, since the exact sum is the faster one.
        den_scale: The factor on the denominator.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.

    One frame can hold either of two words, and the network gives the right one 0.6 against 0.2:

    >>> from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler, create_bigram_phone_lm
    >>> lexicon = Lexicon.from_pronunciations({"eye": "AY", "owe": "OW"})
    >>> mmi = LFMMILoss(MmiTrainingGraphCompiler(lexicon, create_bigram_phone_lm([1, 2]), oov=None))
    >>> score, kept_frames, all_frames = mmi(torch.tensor([[[0.2, 0.6, 0.2]]]).log(), ["eye"])
    >>> round(score.exp().item(), 2)
    0.75
    """

    def __init__(
        self,
        graph_compiler: "MmiTrainingGraphCompiler",
        use_pruned_intersect: bool = False,
        den_scale: float = 1.0,
        *,
        backend: str | None = None,
    ) -> None:
        super().__init__(den_scale, backend)
        self.graph_compiler, self.use_pruned_intersect = graph_compiler, use_pruned_intersect

    def forward(
        self, nnet_output: Tensor, texts: Iterable[Text], supervision_segments: ArrayLike | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the summed score, to be maximised, the frames of the segments that were kept, and all frames.

        Args:
            nnet_output: Log scores, batch x frames x tokens, in any float type. They need not be normalised.
            texts: A transcript for each segment.
            supervision_segments: Rows of (batch row, first frame, frame count), in any order; by default whole rows.
        """
        result = self.score_segments(nnet_output, texts, supervision_segments)
        return result.scores.sum(), (result.frames * result.kept).sum(), result.frames.sum()

    def score_segments(
        self,
        nnet_output: Tensor,
        texts: Iterable[Text] | Sequence[Fsa],
        supervision_segments: ArrayLike | None = None,
        *,
        posteriors: bool = False,
        guide: Tensor | None = None,
    ) -> MmiScores:
        """Return each segment's own score, and if asked the numerator's posteriors, from the same pass.

        In place of the texts it also takes their numerator graphs, which a fixed bigram lets one compile once.

        Args:
            guide: Log scores in the output's shape, such as another model's, that are added to it for the numerator
                alone. They steer its alignment, and get no gradient.
        """
        segments, items = cut_segments(nnet_output, supervision_segments), list_texts(texts)
        if self._denominator.is_empty:
            _log.info("%s", self.footprint(len(segments.lengths), segments.scores.shape[1], nnet_output.device))
        num: Sequence[Fsa]
        den: Fsa | Sequence[Fsa]
        if all(isinstance(item, Fsa) for item in items):
            num, den = items, self.graph_compiler.ctc_topo_P
        else:
            num, den = self.graph_compiler.compile(items, replicate_den=False)
        if guide is not None:
            if guide.shape != nnet_output.shape:
                raise InputError(
                    f"guide has the shape {tuple(guide.shape)}, not the output's {tuple(nnet_output.shape)}."
                )
            guide = cut_segments(guide.detach(), supervision_segments).scores
        result = self._score(segments, num, den, posteriors=posteriors, guide=guide)
        self._record(result.numerators + result.denominators, items, segments.lengths)
        return result

    def footprint(self, segments: int, frames: int, device: torch.device | str = "cpu") -> Footprint:
        """Return the size of the denominator, and the memory that a batch of this shape will take on that device."""
        den = self.graph_compiler.ctc_topo_P
        return estimate_footprint(den, self._denominator.get(den), segments, frames, torch.device(device))
