"""Checking what a search is given, since the kernels trust their indices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.arc_values import is_tensor
from phonograph.fsa.graph import Fsa
from phonograph.fsa.search.arrays import Array, Indices, as_numpy
from phonograph.fsa.search.trellis import Layout, lay_out


def check_batch(graphs: Fsa | Sequence[Fsa], scores: Array, lengths: ArrayLike | None) -> tuple[Layout, Array, Indices]:
    """Return the graphs laid out, the scores as segments x frames x tokens, and each segment's frames."""
    scores = as_batch(scores)
    distinct = distinct_graphs(graphs, len(scores))
    layout = lay_out(distinct)
    check_columns(layout.num_tokens, scores)
    return layout, scores, check_lengths(lengths, len(scores), scores.shape[1])


def as_batch(scores: Array) -> Array:
    """Return scores of one segment or several as segments x frames x tokens."""
    scores = scores if is_tensor(scores) else np.asarray(scores)
    if scores.ndim not in (2, 3) or not scores.shape[-1] or (scores.ndim == 3 and not len(scores)):
        raise InputError(f"Scores must be frames x tokens, or a batch of such, not of shape {tuple(scores.shape)}.")
    return scores if scores.ndim == 3 else scores[None]


def distinct_graphs(graphs: Fsa | Sequence[Fsa], segments: int) -> Sequence[Fsa]:
    """Return one graph if all segments share it, and otherwise a graph for each."""
    if isinstance(graphs, Fsa):
        return [graphs]
    if len(graphs) not in (1, segments):
        raise InputError(f"There are {len(graphs)} graphs for {segments} segments; give one for each, or one for all.")
    return [graphs[0]] if all(graph is graphs[0] for graph in graphs) else graphs


def check_columns(needed: int, scores: Array) -> None:
    if needed > scores.shape[-1]:
        raise InputError(f"The graph reads {needed} columns, but the scores have only {scores.shape[-1]}.")


def check_lengths(lengths: ArrayLike | None, segments: int, limit: int, name: str = "lengths") -> Indices:
    """Return one whole number from 0 to `limit` for each segment; None stands for `limit`."""
    if lengths is None:
        return np.full(segments, limit)
    values = as_numpy(lengths).ravel()
    if len(values) != segments or values.dtype.kind not in "iu":
        raise InputError(f"{name} must be {segments} whole numbers, one for each segment, not {values.tolist()}.")
    numbers = values.tolist()
    if min(numbers) < 0 or max(numbers) > limit:
        raise InputError(f"{name} must lie between 0 and {limit}, but are {numbers}.")
    return values.astype(np.int64)
