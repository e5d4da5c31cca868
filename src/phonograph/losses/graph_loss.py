"""What LF-MMI and MBR share: the MMI score of compiled graphs, and the record of what was left out."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.search.arrays import Indices, beside
from phonograph.fsa.search.autograd import total_scores
from phonograph.fsa.search.checks import check_columns, distinct_graphs
from phonograph.fsa.search.layout_cache import LayoutCache
from phonograph.fsa.search.segments import Segments
from phonograph.fsa.search.trellis import lay_out
from phonograph.losses.infeasible import InfeasibleLog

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
    """A loss over a numerator for each segment and a denominator for all."""

    def __init__(self, den_scale: float, backend: str | None) -> None:
        super().__init__()
        self.den_scale, self.backend = den_scale, backend
        self._infeasible, self._denominator = InfeasibleLog(), LayoutCache()

    @property
    def skipped(self) -> list[int]:
        """The positions of the segments that the last batch left out."""
        return self._infeasible.latest

    @property
    def num_skipped(self) -> int:
        """How many segments have been left out so far."""
        return self._infeasible.count

    def _score(
        self,
        segments: Segments,
        num: Sequence[Fsa],
        den: Fsa | Sequence[Fsa],
        *,
        posteriors: bool = False,
        guide: Tensor | None = None,
    ) -> MmiScores:
        scores, lengths = segments
        if len(num) != len(lengths):
            raise InputError(f"There are {len(num)} texts for {len(lengths)} segments; each segment needs its own.")
        den = distinct_graphs(den, len(lengths))
        den_layout = self._denominator.get(den[0]) if len(den) == 1 else lay_out(den)
        check_columns(den_layout.num_tokens, scores)
        # A GPU sums the denominator while the numerators are laid out.
        denominators, _ = total_scores(den_layout.trellis, scores, lengths, self.backend)
        num_layout = lay_out(num)
        check_columns(num_layout.num_tokens, scores)
        guided = scores if guide is None else scores + guide.to(scores.dtype)
        numerators, alignment = total_scores(num_layout.trellis, guided, lengths, self.backend, posteriors=posteriors)
        kept = numerators + denominators != -math.inf
        differences = torch.where(kept, numerators - self.den_scale * denominators, 0.0)
        return MmiScores(differences, numerators, denominators, kept, beside(kept, lengths), alignment)

    def _record(self, totals: Tensor, texts: Sequence[Text | Fsa], lengths: Indices) -> Tensor:
        """Report the segments whose summed totals are not finite, and return which ones are kept."""
        self._infeasible.record(totals, _name_segments(texts, lengths))
        return totals != -math.inf


def list_texts(texts: Iterable[Text] | Sequence[Fsa]) -> list:
    if isinstance(texts, str):
        raise InputError(f"texts must be a list with one transcript for each segment, not the one string {texts!r}.")
    return list(texts)


def _name_segments(texts: Sequence[Text | Fsa], lengths: Indices) -> Callable[[int], str]:
    """Return a function that names a segment by its position, its length and the start of its text."""

    def name(position: int) -> str:
        text = texts[position]
        if isinstance(text, Fsa):
            return f"segment {position} ({lengths[position]} frames)"
        words = textwrap.shorten(text if isinstance(text, str) else " ".join(map(str, text)), 60, placeholder=" ...")
        return f'segment {position} ({lengths[position]} frames, "{words}")'

    return name
