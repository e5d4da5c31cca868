"""Cutting a network's output into the segments that a supervision table names."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from phonograph.errors import InputError
from phonograph.fsa.search.arrays import Indices, as_numpy, beside
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor


class Segments(NamedTuple):
    """Scores as segments x frames x tokens, and how many of those frames belong to each segment."""

    scores: "Tensor"
    lengths: Indices

    def select(self, rows: Indices) -> "Segments":
        """Return the segments at these places."""
        if np.array_equal(rows, np.arange(len(self.lengths))):
            return self
        return Segments(self.scores.index_select(0, beside(self.scores, rows)), self.lengths[rows])


def cut_segments(nnet_output: "Tensor", supervision_segments: ArrayLike | None, spare_frames: int = 0) -> Segments:
    """Return the segments named by rows of (batch row, first frame, frame count); by default, each whole row.

    Args:
        spare_frames: A segment that ends at most this far past its row is cut short.
    """
    if nnet_output.ndim != 3 or not nnet_output.is_floating_point() or not len(nnet_output):
        raise InputError(
            "The network's output must be floats of shape batch x frames x tokens, "
            f"not {nnet_output.dtype} of shape {tuple(nnet_output.shape)}."
        )
    torch = import_torch()
    batch, frames, _ = nnet_output.shape
    # Widened here, so that the gradients of numerator and denominator cancel before they are rounded.
    scores = nnet_output.to(torch.promote_types(nnet_output.dtype, torch.float32))
    if supervision_segments is None:
        return Segments(scores, np.full(batch, frames))
    rows, firsts, lengths = _check_table(as_numpy(supervision_segments), batch, frames, spare_frames)
    if firsts.any() or not np.array_equal(rows, np.arange(batch)):
        times = np.minimum(firsts[:, None] + np.arange(lengths.max()), frames - 1)
        places = beside(scores, (rows[:, None] * frames + times).ravel())
        scores = scores.flatten(0, 1).index_select(0, places).unflatten(0, times.shape)
    return Segments(scores, lengths)


def _check_table(table: np.ndarray, batch: int, frames: int, spare_frames: int) -> tuple[Indices, Indices, Indices]:
    if table.ndim != 2 or table.shape[1] != 3 or table.dtype.kind not in "iu" or not len(table):
        raise InputError(
            "supervision_segments must be rows of three whole numbers (batch row, first frame, frame count), "
            f"not {table.dtype} of shape {table.shape}."
        )
    rows, firsts, lengths = columns = np.ascontiguousarray(table.T, np.int64)
    is_outside = (rows >= batch) | (firsts > frames) | (lengths > frames + spare_frames - firsts)
    for number in np.flatnonzero((columns < 0).any(0) | is_outside):
        raise InputError(
            f"Segment {number} asks for {lengths[number]} frames from frame {firsts[number]} of row {rows[number]}, "
            f"but the network's output has {batch} rows of {frames} frames."
        )
    return rows, firsts, np.minimum(lengths, frames - firsts)
