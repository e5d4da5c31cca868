"""The two algorithms as Numba kernels."""

from phonograph.fsa.search.cpu.batch import forward_backward, viterbi

__all__ = ["forward_backward", "viterbi"]
