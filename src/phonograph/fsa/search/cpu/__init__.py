"""The two algorithms as Numba kernels."""

from phonograph.fsa.search.cpu.dispatch import forward_backward, viterbi

__all__ = ["forward_backward", "viterbi"]
