"""The scores of a whole recording, kept on disk once they are many."""

from tempfile import SpooledTemporaryFile
from threading import Lock

import numpy as np
from numpy.typing import NDArray

IN_MEMORY_BYTES = 2**25


class ScoreBuffer:
    """Frames x tokens, written in order and then read in any, by any thread. Close it to free the disk."""

    def __init__(self, tokens: int) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._tokens, self.frames = tokens, 0
        self._reading = Lock()

    def append(self, scores: NDArray[np.float32]) -> None:
        self._file.write(np.ascontiguousarray(scores[:, : self._tokens], np.float32).reshape(-1).data)
        self.frames += len(scores)

    def read(self, start: int, stop: int) -> NDArray[np.float32]:
        scores = np.empty((stop - start, self._tokens), np.float32)
        with self._reading:
            self._file.seek(start * self._tokens * scores.itemsize)
            self._file.readinto(scores.reshape(-1).data)
        return scores

    def close(self) -> None:
        self._file.close()
