"""k2's ways to build and gather graphs for a batch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import ragged
from phonograph.fsa.graph import Fsa
from phonograph.fsa.joined import Joined
from phonograph.fsa.ragged import Ragged, RaggedTensor, offsets_of
from phonograph.fsa.vector import FsaVec, index_fsa
from phonograph.runtime.tensors import to_list


def ctc_graph(symbols: Sequence[Sequence[int]] | RaggedTensor, modified: bool = False, device: Any = "cpu") -> FsaVec:
    """Return for each list of tokens the transducer from CTC's labellings of frames to those tokens. 0 is the blank.

    Args:
        modified: Need no blank between equal tokens.

    >>> ctc_graph([[5]])[0].labels.tolist()
    [0, 5, 0, 5, -1, 0, -1]
    """
    rows = symbols.tolist() if isinstance(symbols, RaggedTensor) else to_list(symbols)
    if not all(isinstance(row, Iterable) and min(row, default=1) > 0 for row in rows):
        raise InputError(f"ctc_graph takes a list of tokens from 1 up for each segment, not {rows!r:.60}.")
    # Each target has a state, with a blank's state before it. The last target, -1, has the final state.
    targets = Ragged.from_lists([[*row, -1] for row in rows])
    state_offsets = 2 * targets.offsets
    tokens = np.stack([np.zeros_like(targets.values), targets.values], axis=1).ravel()
    states = np.arange(len(tokens)) - np.repeat(state_offsets[:-1], 2 * targets.lengths)

    # In k2's order, a blank's state loops and steps on; a target's state steps on, loops, and skips the blank.
    hops = np.where(tokens[:, None] == 0, [0, 1, 0], [1, 0, 2])
    labels = tokens.take(np.arange(len(tokens))[:, None] + hops, mode="clip")
    exists = np.repeat(tokens[:, None] >= 0, 3, axis=1)
    exists[:, 2] = (tokens > 0) & (modified | (labels[:, 2] != tokens))

    sources, labels, hops = np.repeat(states, exists.sum(axis=1)).astype(np.int32), labels[exists], hops[exists]
    columns = {"scores": np.zeros(len(labels), np.float32), "aux_labels": labels * (hops > 0)}
    arc_offsets = offsets_of(exists.sum(axis=1))[state_offsets]
    joined = Joined(state_offsets, arc_offsets, sources, sources + hops.astype(np.int32), labels, columns, {})
    return FsaVec.from_joined(joined).to(device)


def cat(srcs: Iterable[FsaVec]) -> FsaVec:
    """Return the vector of the graphs of all these vectors, with the attributes that all of them have."""
    graphs = FsaVec(graph for src in srcs for graph in src)
    common = set.intersection(*(set(graph.attributes) for graph in graphs)) if graphs else set()

    def with_common(graph: Fsa) -> Fsa:
        graph = graph.replace()
        graph.attributes = {name: values for name, values in graph.attributes.items() if name in common}
        return graph

    return graphs.map(with_common)


def index(src: Any, indexes: Any) -> Any:
    """Return the graphs of a vector, the lists of a ragged tensor, or the rows of a tensor, at `indexes`."""
    if isinstance(src, RaggedTensor):
        return src.index(indexes) if isinstance(indexes, RaggedTensor) else src[indexes]
    if not hasattr(type(src), "ndim"):
        return index_fsa(src, indexes)
    return ragged.index(src, indexes) if isinstance(indexes, RaggedTensor) else ragged.index_select(src, indexes)


def get_aux_labels(best_paths: FsaVec) -> list[list[int]]:
    """Return what each path writes, without 0 and -1."""
    outputs = (Ragged.of(path.aux_labels).values for path in best_paths)
    return [labels[labels > 0].tolist() for labels in outputs]
