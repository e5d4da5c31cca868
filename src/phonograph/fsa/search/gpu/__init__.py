"""The two algorithms as Triton kernels."""

from phonograph.fsa.search.gpu.batch import fits, forward_backward, viterbi

__all__ = ["fits", "forward_backward", "viterbi"]
