"""Lattice-free maximum mutual information."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.search.arrays import Indices, beside
from phonograph.fsa.search.batch import check_columns, distinct_graphs
from phonograph.fsa.search.trellis import lay_out
from phonograph.losses.autograd import total_scores
from phonograph.losses.ledger import Ledger
from phonograph.losses.prepared import LayoutCache
from phonograph.losses.segments import Segments, cut_segments

if TYPE_CHECKING:
    from phonograph.graphs import MmiTrainingGraphCompiler

Text = str | Sequence[str]


class MmiScores(NamedTuple):
    """A batch's MMI, with one entry for each segment in the order given.

    Attributes:
        scores: The numerator less the scaled denominator, in float64, to be maximised; 0 for a segment left out.
        numerators, denominators: The two totals, -inf where no path fits. All three carry gradients.
        kept: False for a segment left out.
        frames: How many frames each segment has.
        posteriors: If asked for, the numerator's, segments x frames x tokens, counted from each segment's first
            frame. They carry no gradient, and are zero past a segment's end and where no path fits.
    """

    scores: Tensor
    numerators: Tensor
    denominators: Tensor
    kept: Tensor
    frames: Tensor
    posteriors: Tensor | None


class GraphLoss(torch.nn.Module):
    """What LF-MMI and MBR share: the MMI score of compiled graphs, and the record of what was left out."""

    def __init__(self, den_scale: float, backend: str | None) -> None:
        super().__init__()
        self.den_scale, self.backend = den_scale, backend
        self._ledger, self._denominator = Ledger(), LayoutCache()

    @property
    def skipped(self) -> list[int]:
        """The positions of the segments that the last batch left out."""
        return self._ledger.latest

    @property
    def num_skipped(self) -> int:
        """How many segments have been left out so far."""
        return self._ledger.count

    def _score(
        self, segments: Segments, num: Sequence[Fsa], den: Fsa | Sequence[Fsa], *, posteriors: bool = False
    ) -> tuple[MmiScores, Tensor]:
        """Return the scores, and for the ledger each segment's verdict: finite, -inf if infeasible, or NaN."""
        scores, lengths = segments
        if len(num) != len(lengths):
            raise InputError(f"There are {len(num)} texts for {len(lengths)} segments; each segment needs its own.")
        den = distinct_graphs(den, len(lengths))
        num_layout, den_layout = lay_out(num), self._denominator.get(den[0]) if len(den) == 1 else lay_out(den)
        check_columns(den_layout, scores)
        check_columns(num_layout, scores)
        numerators, alignment = total_scores(num_layout.trellis, scores, lengths, self.backend, posteriors=posteriors)
        denominators, _ = total_scores(den_layout.trellis, scores, lengths, self.backend)
        verdicts = (numerators + denominators).detach()
        kept = verdicts != -math.inf
        differences = torch.where(kept, numerators - self.den_scale * denominators, 0.0)
        return MmiScores(differences, numerators, denominators, kept, beside(kept, lengths), alignment), verdicts


class LFMMILoss(GraphLoss):
    """The LF-MMI score of a network's output, summed over every path: no lattice is pruned.

    A segment that no path fits is left out, with an `InfeasibleWarning` that names it. NaN raises `InputError`.

    Args:
        use_pruned_intersect: Accepted for k2's recipes. It changes nothing, since the exact sum is the faster one.
        den_scale: The factor on the denominator.
        backend: "numba" or "triton"; by default Triton serves CUDA tensors where it is installed.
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
    ) -> MmiScores:
        """Return each segment's own score, and if asked the numerator's posteriors, from the same pass.

        In place of the texts it also takes their numerator graphs, which can so be compiled once for all epochs.
        """
        segments, items = cut_segments(nnet_output, supervision_segments), list_texts(texts)
        if all(isinstance(item, Fsa) for item in items):
            num, den = items, self.graph_compiler.ctc_topo_P
        else:
            num, den = self.graph_compiler.compile(items, replicate_den=False)
        result, verdicts = self._score(segments, num, den, posteriors=posteriors)
        self._ledger.record(verdicts, name_segments(items, segments.lengths))
        return result


def list_texts(texts: Iterable[Text] | Sequence[Fsa]) -> list:
    if isinstance(texts, str):
        raise InputError(f"texts must be a list with one transcript for each segment, not the one string {texts!r}.")
    return list(texts)


def name_segments(texts: Sequence[Text | Fsa], lengths: Indices) -> Callable[[int], str]:
    """Return a function that names a segment by its position, its length and the start of its text."""

    def name(position: int) -> str:
        text = texts[position]
        if isinstance(text, Fsa):
            return f"segment {position} ({lengths[position]} frames)"
        words = textwrap.shorten(text if isinstance(text, str) else " ".join(text), 60, placeholder=" ...")
        return f'segment {position} ({lengths[position]} frames, "{words}")'

    return name
