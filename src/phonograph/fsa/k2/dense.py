"""A network's scores, cut into the segments that are searched."""

import copy
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from phonograph.fsa.search.segments import cut_segments
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor


class DenseFsaVec:
    """A copy of the scores of some segments, which passes gradients back to the network.

    Args:
        log_probs: Batch x frames x tokens, in any float type.
        supervision_segments: Rows of (batch row, first frame, frame count), in any order.
        allow_truncate: A segment that ends at most this many frames past its row is cut short.
    """

    def __init__(self, log_probs: "Tensor", supervision_segments: ArrayLike, allow_truncate: int = 0) -> None:
        scores, lengths = segments = cut_segments(log_probs, supervision_segments, allow_truncate)
        # The search runs later, and by then the caller may have changed its tensor in place.
        self.segments = segments._replace(scores=scores.clone()) if scores is log_probs else segments
        self._duration = import_torch().as_tensor(lengths).int()

    def __repr__(self) -> str:
        return f"<DenseFsaVec: {self.dim0()} segments, {self.segments.lengths.sum()} frames>"

    @property
    def duration(self) -> "Tensor":
        """How many frames each segment has, on the CPU."""
        return self._duration

    @property
    def device(self) -> Any:
        """That of the scores."""
        return self.segments.scores.device

    def dim0(self) -> int:
        """Return the number of segments."""
        return len(self.segments.lengths)

    def to(self, device: Any) -> "DenseFsaVec":
        """Return the same segments on another device."""
        moved = copy.copy(self)
        moved.segments = self.segments._replace(scores=self.segments.scores.to(device))
        return moved
