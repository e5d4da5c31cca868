"""k2's functions that make lattices and take their best paths."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.graph import Fsa
from phonograph.fsa.k2.batches import Pruning
from phonograph.fsa.k2.dense import DenseFsaVec
from phonograph.fsa.k2.lattice import Lattice
from phonograph.fsa.k2.lattice_scores import refuse_arcs
from phonograph.fsa.ops import paths
from phonograph.fsa.search.arrays import as_numpy
from phonograph.fsa.vector import FsaVec

if TYPE_CHECKING:
    from torch import Tensor

# A limit that scripts give to mean none must still fit the search's integers after it has been widened.
_MAX_ACTIVE_STATES = 1 << 26


def intersect_dense(
    a_fsas: Fsa | FsaVec,
    b_fsas: DenseFsaVec,
    output_beam: float | None = None,
    max_states: int | None = None,
    max_arcs: int | None = None,
    a_to_b_map: ArrayLike | None = None,
    seqframe_idx_name: str | None = None,
    frame_idx_name: str | None = None,
) -> Lattice:
    """Return the lattice of all the paths through the graphs that fit the frames. Nothing is searched yet.

    Args:
        a_fsas: A graph for each segment, or one for all. Each label, 0 too, is a column of the scores.
        output_beam, max_states, max_arcs: Accepted for k2's sake. Nothing is pruned.
        a_to_b_map: For each graph, the segment that it is paired with.
        seqframe_idx_name, frame_idx_name: Attributes to give the best paths: each arc's frame, counted through all
            segments with one more for each final arc, or within its own.
    """
    return Lattice(a_fsas, b_fsas, a_to_b_map, None, seqframe_idx_name, frame_idx_name)


def intersect_dense_pruned(
    a_fsas: Fsa | FsaVec,
    b_fsas: DenseFsaVec,
    search_beam: float,
    output_beam: float,
    min_active_states: int,
    max_active_states: int,
    seqframe_idx_name: str | None = None,
    frame_idx_name: str | None = None,
    allow_partial: bool = False,
) -> Lattice:
    """Return what `intersect_dense` does, but the best path through a large graph is found by a beam search.

    That holds for graphs of more than 20,000 arcs, and runs on the CPU. If no path reaches the final state, the search
    is repeated twice and four times as wide. The total score stays exact.

    Args:
        search_beam: Paths this far behind the best are dropped. A beam under 20 is taken as 20.
        output_beam, min_active_states: Accepted for k2's sake.
        max_active_states: At most this many paths go on from a frame.
        allow_partial: Where no path reaches the final state, the best path is the best of those that do not.
    """
    pruning = Pruning(search_beam, int(min(max_active_states, _MAX_ACTIVE_STATES)), allow_partial)
    return Lattice(a_fsas, b_fsas, None, pruning, seqframe_idx_name, frame_idx_name)


def get_lattice(
    log_prob: "Tensor",
    log_prob_len: ArrayLike,
    decoding_graph: Fsa | FsaVec,
    search_beam: float = 20,
    output_beam: float = 8,
    min_active_states: int = 30,
    max_active_states: int = 10_000,
    subsampling_factor: int = 1,
) -> Lattice:
    """Return `intersect_dense_pruned` of a graph and a batch x frames x tokens, whose rows have these lengths.

    A length may pass the end of its row by less than `subsampling_factor`.
    """
    lengths = as_numpy(log_prob_len).astype(np.int64)
    if lengths.shape != (len(log_prob),):
        raise InputError(f"log_prob_len must count the frames of each of {len(log_prob)} rows, but is {lengths}.")
    table = np.stack([np.arange(len(lengths)), np.zeros_like(lengths), lengths], axis=1)
    dense = DenseFsaVec(log_prob, table, subsampling_factor - 1)
    return intersect_dense_pruned(decoding_graph, dense, search_beam, output_beam, min_active_states, max_active_states)


def shortest_path(fsa: Fsa | FsaVec | Lattice, use_double_scores: bool = True, *, ret_arc_map: bool = False) -> Any:
    """Return the path of the highest score as a linear graph, or the empty graph if there is none.

    A vector or a lattice gives a vector of paths. A graph may have cycles. Sums are always in double precision.

    Raises:
        InputError: If a cycle raises the score.
    """
    if not isinstance(fsa, Lattice):
        return paths.shortest_path(fsa, ret_arc_map=ret_arc_map)  # type: ignore[type-var]
    if ret_arc_map:
        refuse_arcs("An arc map into a lattice")
    return fsa.best_paths()


def one_best_decoding(lattice: Lattice, use_double_scores: bool = True) -> FsaVec:
    """Return what `shortest_path` does."""
    return shortest_path(lattice, use_double_scores)
