"""A graph in the form that token passing reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NONE = -1


class Network(NamedTuple):
    """Arcs grouped by source state. State 0 starts; an arc takes one frame, or has the label -1 and ends the path.

    Attributes:
        offsets: State `s` has the arcs from `offsets[s]` to `offsets[s + 1]`.
        labels: For each arc, the column of the scores that it reads.
        shares: For each state, another state whose arcs it has too, or `NONE`; empty if no state does. So the many
            ends of words can go on to the many starts without an arc for each pair. A shared arc may not repeat the
            label that was last read, which is CTC's rule between equal units.
        words: For each arc, the label that it hands to the back-off automaton, or `NONE`; empty without one.
        marks: For each arc, what it writes, or 0; empty if only the best path is wanted. Paths that write the same
            count as one hypothesis.
    """

    offsets: NDArray[np.int64]
    destinations: NDArray[np.int32]
    labels: NDArray[np.int32]
    scores: NDArray[np.float32]
    shares: NDArray[np.int32] = np.empty(0, np.int32)
    words: NDArray[np.int32] = np.empty(0, np.int32)
    marks: NDArray[np.int32] = np.empty(0, np.int32)
