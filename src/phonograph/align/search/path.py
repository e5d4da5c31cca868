"""A path through a transcript, as one record for each unit on it."""

import numpy as np
from numpy.typing import NDArray

STEP = np.dtype(
    [
        ("unit", np.int32),
        ("word", np.int32),  # The index of the word, or `BETWEEN`.
        ("choice", np.int32),  # The index of the word's pronunciation, or `BETWEEN` for a pause or filler.
        ("start", np.float64),  # In frames.
        ("end", np.float64),
        ("surprise", np.float32),  # How far the unit scores below the best token, in a mean frame,
        ("presence", np.float32),  # and how far above silence.
    ]
)
Steps = NDArray[np.void]
