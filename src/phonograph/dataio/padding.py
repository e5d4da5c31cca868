"""Padded batches and their lengths. A relative length is a share of the padded size, from 0 to 1."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    import torch
    from torch import Tensor

# Up to here, float32 holds both a count and its share of another well enough to get the count back.
_FLOAT32_EXACT = 1 << 22
_FLOAT32_ERROR = 2**-22
_RELATIVE_SLACK = 1e-3


def length_to_mask(
    length: Any, max_len: int | None = None, dtype: "torch.dtype | None" = None, device: "torch.device | None" = None
) -> "Tensor":
    """Return a mask of batch x `max_len`, in which position i is on if i < length.

    Args:
        length: Absolute lengths. One that misses a whole number only by floating-point error counts as that number.
        max_len: By default, enough for the longest.
        dtype, device: By default, those of `length`.
    """
    length = _as_lengths(length)
    counts = _counts(length, max_len)
    width = int(max_len) if max_len is not None else int(counts.max()) if len(counts) else 0
    mask = import_torch().arange(width, device=counts.device) < counts.unsqueeze(1)
    return mask.to(device or length.device, dtype or length.dtype)


def clean_padding(tensor: "Tensor", length: Any, len_dim: int = 1, mask_value: Any = 0.0) -> "Tensor":
    """Return a copy with `mask_value` beyond each item's relative `length` along the axis `len_dim`."""
    return tensor.masked_fill(_padding(tensor, length, len_dim), mask_value)


def clean_padding_(tensor: "Tensor", length: Any, len_dim: int = 1, mask_value: Any = 0.0) -> None:
    """Do what `clean_padding` does, in place."""
    tensor.masked_fill_(_padding(tensor, length, len_dim), mask_value)


def relative_time_to_absolute(batch: "Tensor", relative_lens: Any, rate: float) -> "Tensor":
    """Return each item's duration in seconds, for `rate` steps of axis 1 a second.

    The result is float64 for a batch so long that float32 could not tell one step from the next.
    """
    if not 0 < rate < math.inf:
        raise InputError(f"The rate must be a positive number of steps a second, not {rate}.")
    shares = _as_lengths(relative_lens, batch.shape[0])
    seconds = import_torch().from_numpy(_absolute(shares, batch.shape, 1) / float(rate))
    return seconds if shares.is_cpu else seconds.to(shares.device)


def prepend_bos_token(label: "Tensor", bos_index: int) -> "Tensor":
    """Return batch x steps labels as int64, with `bos_index` before each row."""
    labels = label.long()
    return import_torch().cat([labels.new_full((len(labels), 1), bos_index), labels], 1)


def append_eos_token(label: "Tensor", length: Any, eos_index: int) -> "Tensor":
    """Return batch x steps labels as int32, one step wider, with `eos_index` after each row's absolute `length`."""
    torch, length, (rows, width) = import_torch(), _as_lengths(length, len(label)), label.shape
    counts = _counts(length, width)
    shortest, longest = _extremes(counts)
    if shortest < 0 or longest > width or (length.is_floating_point() and longest == 1 < width):
        raise InputError(f"Lengths must count labels, from 0 to {width}, and not be relative: {length.tolist()}.")
    labels = torch.cat([label.int(), label.new_zeros((rows, 1), dtype=torch.int32)], 1)
    return labels.scatter_(1, counts.to(label.device).unsqueeze(1), int(eos_index))


def _as_lengths(length: Any, rows: int | None = None) -> "Tensor":
    torch = import_torch()
    lengths = length if isinstance(length, torch.Tensor) else torch.as_tensor(length)
    if lengths.ndim != 1 or rows not in (None, lengths.shape[0]):
        batch = "" if rows is None else f" of {rows}"
        raise InputError(f"Give one length for each item of the batch{batch}, not shape {tuple(lengths.shape)}.")
    return lengths


def _extremes(lengths: "Tensor") -> tuple[float, float]:
    """Return the least and the greatest; both are NaN if any is."""
    if not lengths.shape[0]:
        return 0, 0
    least, greatest = lengths.aminmax()
    return least.item(), greatest.item()


def _counts(lengths: "Tensor", width: int | None) -> "Tensor":
    """Return absolute lengths as int64. A fraction is rounded up, unless it is a floating-point error."""
    counts = lengths.long()
    if not lengths.is_floating_point() or counts.equal(lengths):
        return counts
    _, longest = _extremes(lengths)
    if not math.isfinite(longest) or (longest <= 1 and width != 1):
        raise InputError(f"Lengths must be absolute, as relative ones times the padded size are: {lengths.tolist()}.")
    return (counts + (lengths.frac() > lengths * _FLOAT32_ERROR)).clamp_(min=0)


def _absolute(shares: "Tensor", shape: "torch.Size", axis: int) -> NDArray[np.floating]:
    """Return relative lengths as whole numbers of steps along an axis. On so few numbers NumPy is the quicker."""
    if not -len(shape) <= axis < len(shape) or axis % len(shape) == 0:
        raise InputError(f"Axis 0 is the batch, so the lengths of shape {tuple(shape)} cannot run along axis {axis}.")
    size = shape[axis]
    if size > _FLOAT32_EXACT or shares.itemsize < 4 or not shares.is_floating_point():
        shares = shares.cpu().double() if size > _FLOAT32_EXACT else shares.float()
    values = shares.numpy(force=True)
    least, greatest = (values.item(values.argmin()), values.item(values.argmax())) if shape[0] else (0, 0)
    if not 0 <= least <= greatest <= 1 + _RELATIVE_SLACK:
        raise InputError(f"Lengths must be relative, from 0 to 1, but run from {least} to {greatest}.")
    steps = np.rint(values * size)
    return np.minimum(steps, size) if greatest > 1 else steps


def _padding(tensor: "Tensor", length: Any, axis: int) -> "Tensor":
    torch = import_torch()
    counts = torch.from_numpy(_absolute(_as_lengths(length, len(tensor)), tensor.shape, axis)).to(tensor.device)
    shape = [len(tensor)] + [1] * (tensor.ndim - 1)
    shape[axis] = tensor.shape[axis]
    return (torch.arange(shape[axis], device=tensor.device) >= counts.unsqueeze(1)).view(shape)
