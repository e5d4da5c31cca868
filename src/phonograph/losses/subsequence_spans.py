"""Find one word of each sentence in a padded batch: in the reference by its span, in the prediction by its number."""

from typing import NamedTuple

import torch
from torch import Tensor

from phonograph.errors import InputError


class Region(NamedTuple):
    """For each item, the positions from `start` up to `end`."""

    start: Tensor
    end: Tensor

    @property
    def length(self) -> Tensor:
        return (self.end - self.start).clamp(min=0)


class Sentences(NamedTuple):
    """A batch as the places of its word separators, and each item's length without padding."""

    is_separator: Tensor
    lengths: Tensor

    @classmethod
    def of(cls, symbols: Tensor, lengths: Tensor | None, separator: int) -> "Sentences":
        """`lengths` may be absolute, or floats up to 1 that are relative to the batch's width."""
        if symbols.ndim != 2:
            raise InputError(f"The phones must be batch x length, not of shape {tuple(symbols.shape)}.")
        batch, width = symbols.shape
        lengths = torch.full((batch,), width) if lengths is None else torch.as_tensor(lengths)
        if lengths.is_floating_point():
            lengths = (lengths * (width if (lengths <= 1).all() else 1)).round()
        if lengths.shape != (batch,) or (lengths > width).any():
            raise InputError(f"The lengths {lengths.tolist()} do not fit {batch} sentences of up to {width} phones.")
        lengths = lengths.to(symbols.device, torch.int64)
        return cls((symbols == separator) & (positions(symbols) < lengths[:, None]), lengths)

    def word_at(self, position: Tensor) -> Tensor:
        """Return the number of separators before each item's `position`."""
        return (self.is_separator & (positions(self.is_separator) < position[:, None])).sum(1)

    def find_words(self, first: Tensor, last: Tensor) -> Region:
        """Return where the words from number `first` to `last` lie. A word that is not there has no length."""
        passed = self.is_separator.cumsum(1)
        start = (passed < first[:, None]).sum(1) + (first > 0)
        return Region(start, (passed <= last[:, None]).sum(1).minimum(self.lengths))

    def trim(self, span: Region) -> Region:
        """Check a span, and return it without the separator that may close it."""
        _refuse(span, (span.start < 0) | (span.end > self.lengths), "lies outside its sentence")
        _refuse(span, span.end <= span.start, "is empty")
        end = span.end - self.is_separator.gather(1, span.end[:, None] - 1)[:, 0].long()
        _refuse(span, end == span.start, "holds only a separator")
        return Region(span.start, end)


def _refuse(span: Region, is_wrong: Tensor, finding: str) -> None:
    if is_wrong.any():
        item = int(is_wrong.nonzero()[0])
        raise InputError(f"Item {item}: the span from {int(span.start[item])} to {int(span.end[item])} {finding}.")


def positions(batch: Tensor) -> Tensor:
    return torch.arange(batch.shape[1], device=batch.device)


def cut(batch: Tensor, start: Tensor, length: Tensor, width: int) -> Tensor:
    """Return `length` steps of each item from `start`, filled with zeros to `width`."""
    steps = torch.arange(width, device=batch.device)
    items = torch.arange(len(batch), device=batch.device)[:, None]
    taken = batch[items, (start[:, None] + steps).clamp(max=batch.shape[1] - 1)]
    beyond = steps >= length[:, None]
    return taken.masked_fill(beyond.view(*beyond.shape, *[1] * (batch.ndim - 2)), 0)
