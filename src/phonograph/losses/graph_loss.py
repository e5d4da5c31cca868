"""What LF-MMI and MBR share: the MMI score of compiled graphs, and the record of what was left out."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.arc_values import is_tensor
from phonograph.fsa.search.arrays import Indices, as_numpy, beside
from phonograph.fsa.search.checks import check_columns, distinct_graphs
from phonograph.fsa.search.trellis import Layout, gather_weights, lay_out
from phonograph.losses.autograd import total_scores
from phonograph.losses.infeasible import InfeasibleLog

Text = str | Sequence[str]


class Segments(NamedTuple):
    """Scores as segments x frames x tokens, and how many of those frames belong to each segment."""

    scores: Tensor
    lengths: Indices


def cut_segments(nnet_output: Tensor, supervision_segments: ArrayLike | None) -> Segments:
    """Return the segments named by rows of (batch row, first frame, frame count); by default, each whole row."""
    if nnet_output.ndim != 3 or not nnet_output.is_floating_point() or not len(nnet_output):
        raise InputError(
            "The network's output must be floats of shape batch x frames x tokens, "
            f"not {nnet_output.dtype} of shape {tuple(nnet_output.shape)}."
        )
    batch, frames, _ = nnet_output.shape
    # Widened here, so that the gradients of numerator and denominator cancel before they are rounded.
    scores = nnet_output.to(torch.promote_types(nnet_output.dtype, torch.float32))
    if supervision_segments is None:
        return Segments(scores, np.full(batch, frames))
    rows, firsts, lengths = _check_table(as_numpy(supervision_segments), batch, frames)
    if firsts.any() or not np.array_equal(rows, np.arange(batch)):
        times = np.minimum(firsts[:, None] + np.arange(lengths.max()), frames - 1)
        places = beside(scores, (rows[:, None] * frames + times).ravel())
        scores = scores.flatten(0, 1).index_select(0, places).unflatten(0, times.shape)
    return Segments(scores, lengths)


def _check_table(table: np.ndarray, batch: int, frames: int) -> Indices:
    if table.ndim != 2 or table.shape[1] != 3 or table.dtype.kind not in "iu" or not len(table):
        raise InputError(
            "supervision_segments must be rows of three whole numbers (batch row, first frame, frame count), "
            f"not {table.dtype} of shape {table.shape}."
        )
    rows, firsts, lengths = columns = np.ascontiguousarray(table.T, np.int64)
    for number in np.flatnonzero((columns < 0).any(0) | (rows >= batch) | (lengths > frames - firsts)):
        raise InputError(
            f"Segment {number} asks for {lengths[number]} frames from frame {firsts[number]} of row {rows[number]}, "
            f"but the network's output has {batch} rows of {frames} frames."
        )
    return columns


class LayoutCache:
    """Remembers the layout of the last graph. A graph is known by its arrays, so it must not be edited in place."""

    def __init__(self) -> None:
        self._entry: tuple[Fsa, Layout] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    @property
    def is_empty(self) -> bool:
        return self._entry is None

    def get(self, graph: Fsa) -> Layout:
        if self._entry is None or any(
            getattr(graph, name) is not getattr(self._entry[0], name) for name in ("sources", "destinations", "labels")
        ):
            self._entry = graph.replace(), lay_out([graph])
        known, layout = self._entry
        if graph.scores is known.scores and not is_tensor(graph.scores):
            return layout
        return layout._replace(trellis=layout.trellis._replace(weights=gather_weights([graph], layout.origins)))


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
        words = textwrap.shorten(text if isinstance(text, str) else " ".join(text), 60, placeholder=" ...")
        return f'segment {position} ({lengths[position]} frames, "{words}")'

    return name
