"""Audio that is still coming in, and provisional scores for the part that the model has not finished with."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.audio import Samples, convert_audio, resample_blocks
from phonograph.models.base import AcousticModel

_REDONE = 1.0  # Seconds at the end of a draft, which the model scored without hearing what follows.
_CONTEXT = 2.0


class LiveSound:
    """Yields arrays of samples at the model's rate, and keeps those whose frames are not yet final."""

    def __init__(self, arrays: Iterable[Any], sample_rate: int, model: AcousticModel) -> None:
        self._blocks = resample_blocks(map(self._take, arrays), sample_rate, model.sample_rate)
        self._model, self._sample_rate, self._hop = model, sample_rate, round(model.step * model.sample_rate)
        self._samples, self._draft = np.zeros(0, np.float32), score_all(model, [])
        self._taken, self.ended = 0, False

    def __iter__(self) -> Iterator[Samples]:
        for block in self._blocks:
            self._samples = np.concatenate([self._samples, block])
            yield block
        self.ended = True

    @property
    def duration(self) -> float:
        return self._taken / self._sample_rate

    def forget(self, frames: int) -> None:
        """Drop the oldest frames, now that the model has given their final scores."""
        self._samples, self._draft = self._samples[frames * self._hop :], self._draft[frames:]

    def draft(self) -> NDArray[np.float32]:
        """Return scores for the audio that is kept. The model runs only on what is new, and a little before it."""
        kept = max(len(self._draft) - round(_REDONE / self._model.step), 0)
        first = max(kept - round(_CONTEXT / self._model.step), 0)
        fresh = score_all(self._model, [self._samples[first * self._hop :]])
        self._draft = np.concatenate([self._draft[:kept], fresh[kept - first :]])
        return self._draft

    def _take(self, array: Any) -> Samples:
        samples = convert_audio(array, self._sample_rate, self._sample_rate)
        self._taken += len(samples)
        return samples


def score_all(model: AcousticModel, blocks: Iterable[Samples]) -> NDArray[np.float32]:
    """Return the scores of all the audio in one array."""
    none = np.zeros((0, model.topology.num_tokens), np.float32)
    return np.concatenate([none, *(emissions.scores for emissions in model.stream(blocks))])
