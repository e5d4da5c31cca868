"""The two algorithms as Triton kernels."""

from phonograph.fsa.search.gpu.dispatch import fits, forward_backward, viterbi

__all__ = ["fits", "forward_backward", "viterbi"]
