"""Graphs made from scratch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonograph.fsa.graph import Fsa
from phonograph.fsa.vector import FsaVec


def linear_fsa(labels: Sequence[int] | Sequence[Sequence[int]], device: Any = None) -> Any:
    """Return the graph that accepts these labels alone; for a list of lists, a vector of such graphs.

    `device` is accepted for k2's sake: a graph without tensors is on none.
    """
    if len(labels) and np.ndim(labels[0]):
        return FsaVec(map(linear_fsa, labels))  # type: ignore[arg-type]
    states = np.arange(len(labels) + 2, dtype=np.int32)
    return Fsa(len(states), states[:-1], states[1:], [*labels, -1])
