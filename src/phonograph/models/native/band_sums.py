"""The filterbank's kernel. It stands apart so that describing a model does not import Numba."""

import numpy as np
from numpy.typing import NDArray

from phonograph.runtime.jit import compiler


@compiler()
def sum_bands(spectra: NDArray[np.complex64], weights: NDArray[np.float32], power: NDArray[np.float32]) -> None:
    """Fill `power`. A matrix product would spend its time on zeros, and round differently with each thread count."""
    sums = np.empty(len(spectra), np.float32)
    for band in range(len(weights)):
        sums[:] = 0
        for place in np.flatnonzero(weights[band]):
            for frame in range(len(spectra)):
                value = spectra[frame, place]
                sums[frame] += weights[band, place] * (value.real * value.real + value.imag * value.imag)
        power[:, band] = sums
