"""Posteriors of classes of arcs, and the expected cost of a path when each frame's class has a cost.

The expectation needs no kernel of its own. Take two copies of a graph, start in the first and end in the second, and
let a path cross over at any one frame, at that frame's cost. The total of this doubled graph is the sum over all paths
of probability times cost, and torch differentiates it as it does any other total.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonograph.fsa import Fsa
from phonograph.fsa.search.arrays import beside
from phonograph.fsa.search.autograd import total_scores
from phonograph.fsa.search.checks import check_columns
from phonograph.fsa.search.segments import Segments
from phonograph.fsa.search.trellis import Layout, lay_out

Classifier = Callable[[Fsa], NDArray[np.integer]]
"""Gives the class of each arc of a graph."""


class ClassedGraphs:
    """Graphs whose labels are pairs of a token and a class, so that posteriors of labels tell those of classes."""

    def __init__(self, graphs: Sequence[Fsa], classify: Classifier) -> None:
        keys = [(graph.labels.astype(np.int64) << 32) + classify(graph) for graph in graphs]
        pairs = np.unique(
            np.concatenate([[0], *(key[graph.labels >= 0] for key, graph in zip(keys, graphs, strict=True))])
        )
        self.tokens, self.classes = pairs >> 32, pairs & 0xFFFFFFFF
        self._graphs = [
            Fsa(
                graph.num_states,
                graph.sources,
                graph.destinations,
                np.where(graph.labels < 0, -1, np.searchsorted(pairs, key)),
                graph.scores,
            )
            for key, graph in zip(keys, graphs, strict=True)
        ]
        self.plain = lay_out(self._graphs)

    @cached_property
    def doubled(self) -> Layout:
        return lay_out([_double(graph, len(self.tokens)) for graph in self._graphs])


def _double(graph: Fsa, labels: int) -> Fsa:
    """Return two copies of a graph, with an arc from the first to the second for each of its own, labelled apart."""
    if not graph.num_arcs:
        return graph
    inner, shift = np.flatnonzero(graph.labels >= 0), graph.num_states - 1
    arcs = np.concatenate([inner, inner, np.arange(graph.num_arcs)])
    part = np.repeat([0, 1, 2], [len(inner), len(inner), graph.num_arcs])
    sources, destinations = graph.sources[arcs] + shift * (part == 2), graph.destinations[arcs] + shift * (part > 0)
    new_labels = graph.labels[arcs] + labels * (part == 1)
    return Fsa.from_arcs(2 * shift + 1, sources, destinations, new_labels, graph.scores[arcs])[0]


class Distribution:
    """The paths of each segment through its graph, weighted by float64 scores.

    Attributes:
        totals: Each segment's total score.
        posteriors: Segments x frames x classes, without gradient.
    """

    def __init__(self, graphs: ClassedGraphs, segments: Segments, classes: int, backend: str | None) -> None:
        self._graphs, self._lengths, self._backend = graphs, segments.lengths, backend
        check_columns(int(graphs.tokens.max()) + 1, segments.scores)
        self._scores = segments.scores[..., beside(segments.scores, graphs.tokens)]
        self._classes = beside(segments.scores, graphs.classes)
        self.totals, by_pair = total_scores(graphs.plain.trellis, self._scores, self._lengths, backend, posteriors=True)
        self.posteriors = by_pair.new_zeros(*by_pair.shape[:2], classes).index_add_(2, self._classes, by_pair)

    def expect(self, costs: Tensor, kept: Tensor) -> Tensor:
        """Return the expected sum of positive costs, segments x frames x classes, for the segments kept."""
        scores = torch.cat([self._scores, self._scores + costs.log()[..., self._classes]], dim=2)
        totals, _ = total_scores(self._graphs.doubled.trellis, scores, self._lengths, self._backend)
        return torch.where(kept, totals - self.totals, 0.0).exp()
