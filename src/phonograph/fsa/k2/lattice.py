"""Lattices: graphs paired with frames. None is ever built; its total score and best path come from the searches."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.graph import Fsa
from phonograph.fsa.k2.batches import Pruning, find_best_arcs, sum_over_paths
from phonograph.fsa.k2.dense import DenseFsaVec
from phonograph.fsa.k2.lattice_scores import LatticeScores, refuse_arcs
from phonograph.fsa.ragged import offsets_of
from phonograph.fsa.search.arrays import Indices, as_numpy, beside
from phonograph.fsa.search.segments import Segments
from phonograph.fsa.vector import FsaVec
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor

_NEED_ARCS = frozenset({
    "arcs", "as_dict", "draw", "get_arc_post", "get_backward_scores", "get_forward_scores", "invert", "invert_",
    "labels", "num_arcs", "properties", "to_str",
})  # fmt: skip


class Lattice:
    """All the paths through some graphs that fit their segments' frames, as `intersect_dense` returns them.

    Ask for `get_tot_scores`, or give it to `shortest_path`. Its `scores`, and numbers of the graphs such as
    `lm_scores`, can be added, subtracted and scaled, and the result set as its `scores`. Its arcs cannot be read.
    """

    __slots__ = ("_dense", "_frame_name", "_graphs", "_pruning", "_rows", "_scores", "_seqframe_name")

    def __init__(
        self,
        graphs: Fsa | FsaVec,
        dense: DenseFsaVec,
        rows: ArrayLike | None = None,
        pruning: Pruning | None = None,
        seqframe_name: str | None = None,
        frame_name: str | None = None,
    ) -> None:
        if not isinstance(dense, DenseFsaVec):
            raise InputError(f"The frames must be a DenseFsaVec, not a {type(dense).__name__}.")
        self._rows = np.arange(dense.dim0()) if rows is None else _check_rows(as_numpy(rows), dense.dim0())
        own = FsaVec([graphs] if isinstance(graphs, Fsa) else graphs).map(Fsa.replace)
        if len(own) not in (1, len(self._rows)):
            raise InputError(f"There are {len(own)} graphs for {len(self._rows)} segments; give one each, or one.")
        self._graphs = FsaVec(own.graphs * (len(self._rows) // len(own)))
        self._dense, self._pruning, self._scores = dense, pruning, LatticeScores(1.0, {"scores": 1.0})
        self._seqframe_name, self._frame_name = seqframe_name, frame_name

    def __repr__(self) -> str:
        return f"<Lattice: {len(self._rows)} segments>"

    def __iter__(self) -> Iterator[Fsa]:
        refuse_arcs("This operation on a lattice")

    def __getitem__(self, index: int) -> NoReturn:
        refuse_arcs("Indexing a lattice")

    def __getattr__(self, name: str) -> LatticeScores:
        values = None if name.startswith("_") else self._graphs[0].attributes.get(name)
        if arc_values.is_real(values):
            return LatticeScores(columns={name: 1.0})
        if name in _NEED_ARCS or values is not None:
            refuse_arcs(f"A lattice's {name}")
        raise AttributeError(f"This lattice has no attribute {name!r}.")

    @property
    def scores(self) -> LatticeScores:
        """The score of each arc, as a weighted sum that can be changed but not read."""
        return self._scores

    @scores.setter
    def scores(self, scores: LatticeScores) -> None:
        self._scores = LatticeScores() + scores

    @property
    def shape(self) -> tuple[int, None, None]:
        """The number of segments, None and None."""
        return len(self._rows), None, None

    @property
    def device(self) -> Any:
        """That of the frames' scores."""
        return self._dense.device

    @property
    def requires_grad(self) -> bool:
        """Whether gradients reach the network or a graph."""
        return self._dense.segments.scores.requires_grad or self._graphs.requires_grad

    def get_tot_scores(self, use_double_scores: bool = True, log_semiring: bool = True) -> "Tensor":
        """Return each segment's log of the summed weight of all paths, or without `log_semiring` its best path's.

        A segment that no path fits has -inf, and no gradient. Sums are always exact and in double precision; without
        `use_double_scores` the result is rounded to float32.
        """
        if log_semiring:
            totals = sum_over_paths(*self._weighed(), self._rows)
        else:
            sums = [path.scores.double().sum() - (0 if path.num_arcs else np.inf) for path in self.best_paths()]
            totals = import_torch().stack(sums)
        return totals if use_double_scores else totals.float()

    def best_paths(self) -> FsaVec:
        """Return each segment's best path as a linear graph, or an empty graph where no path fits.

        A path has an arc for each frame and a final arc, with the attributes of the graph's arcs. Its scores are the
        frames' and the graph's together, and pass gradients to both.
        """
        graphs, segments = self._weighed()
        pruning = self._pruning
        if pruning:  # The beam was given for frames of their own scale.
            pruning = pruning._replace(beam=pruning.beam * max(self._scores.frames, 1.0))
        found = find_best_arcs(graphs, segments, self._rows, pruning)
        first_rows, frames, paths = offsets_of(segments.lengths + 1), segments.scores.unbind(), []
        for graph, arcs, row in zip(graphs, found, self._rows, strict=True):
            path = _as_path(graph, arcs, frames[row])
            for name, first in ((self._frame_name, 0), (self._seqframe_name, first_rows[row])):
                if name:
                    setattr(path, name, first + np.arange(path.num_arcs))
            paths.append(path)
        return FsaVec(paths).to(self.device)

    def _weighed(self) -> tuple[FsaVec, Segments]:
        scores, lengths = self._dense.segments
        return self._graphs.map(self._scores.weigh_graph), Segments(self._scores.weigh_frames(scores), lengths)


def _check_rows(rows: np.ndarray, segments: int) -> Indices:
    if rows.ndim != 1 or not len(rows) or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= segments:
        raise InputError(f"a_to_b_map must name one of the {segments} segments for each graph, but is {rows}.")
    return rows.astype(np.int64)


def _as_path(graph: Fsa, arcs: Indices | None, frames: "Tensor") -> Fsa:
    """Return the linear graph of these arcs and a final arc, with the scores of the frames added."""
    labels = np.zeros(0, np.int64) if arcs is None else np.append(graph.labels[arcs], -1).astype(np.int64)
    arcs = labels if arcs is None else np.append(arcs, _best_final_arc(graph, arcs))
    states = np.arange(len(arcs) + bool(len(arcs)))
    path = graph.derive(len(states), states[:-1], states[1:], labels, arcs.astype(np.int32))
    emitted = frames[np.arange(len(labels[:-1])), labels[:-1]]
    emitted = import_torch().cat([emitted, emitted.new_zeros(len(labels[-1:]))])
    path.scores = beside(emitted, path.scores) + emitted
    return path


def _best_final_arc(graph: Fsa, arcs: Indices) -> int:
    """Return the best final arc after these arcs, or -1 after a partial path."""
    state = graph.destinations[arcs[-1]] if len(arcs) else 0
    first, stop = np.searchsorted(graph.sources, np.array([state, state + 1], np.int32))
    finals = first + np.flatnonzero(graph.labels[first:stop] == -1)
    return int(finals[graph.weights[finals].argmax()]) if len(finals) else -1
