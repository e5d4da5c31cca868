"""Lists of unequal length in flat arrays: `Ragged` for the operations, and k2's `RaggedTensor` on top of it."""

from phonograph.fsa.ragged.rows import Doubles, Ints, Mask, Offsets, Ragged, gather, offsets_of, sorted_offsets
from phonograph.fsa.ragged.shape import RaggedShape, create_ragged_shape2, regular_ragged_shape
from phonograph.fsa.ragged.tensor import RaggedTensor, cat, create_ragged_tensor, index, index_select

__all__ = [
    "Doubles",
    "Ints",
    "Mask",
    "Offsets",
    "Ragged",
    "RaggedShape",
    "RaggedTensor",
    "cat",
    "create_ragged_shape2",
    "create_ragged_tensor",
    "gather",
    "index",
    "index_select",
    "offsets_of",
    "regular_ragged_shape",
    "sorted_offsets",
]
