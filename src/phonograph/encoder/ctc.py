"""Encoding for CTC: a blank label, and the rule that turns frames into labels."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar

from phonograph.encoder.labels import as_index, index_items
from phonograph.encoder.text import TextEncoder, means_index
from phonograph.runtime.tensors import to_list, to_python

DEFAULT_BLANK = "<blank>"


class CTCTextEncoder(TextEncoder):
    """A text encoder with a blank."""

    SPECIAL_LABELS: ClassVar[tuple[str, ...]] = (*TextEncoder.SPECIAL_LABELS, "blank_label")

    blank_label: Hashable

    def handle_special_labels(self, special_labels: Mapping[str, Any]) -> None:
        """First add the blank: `blank_label` gives the label, or the index of the default one."""
        self._check_special_labels(special_labels)
        if "blank_label" in special_labels:
            blank = special_labels["blank_label"]
            if means_index(blank):
                self.insert_blank(index=blank)
            else:
                self.add_blank(blank)
        super().handle_special_labels(special_labels)

    def add_blank(self, blank_label: Hashable = DEFAULT_BLANK) -> None:
        """Add the blank at the next free index."""
        self.blank_label = self.ind2lab[self.add_label(blank_label)]

    def insert_blank(self, blank_label: Hashable = DEFAULT_BLANK, index: int = 0) -> None:
        """Add the blank at `index`. A label that was there moves to the next free index."""
        self.insert_label(blank_label, index)
        self.blank_label = self.ind2lab[as_index(index)]

    def get_blank_index(self) -> int:
        """Return the index of `blank_label`."""
        return self.encode_label(self._special("blank_label", RuntimeError))

    def collapse_labels(self, x: Iterable[Hashable], merge_repeats: bool = True) -> list[Hashable]:
        """Merge repeated labels, unless this is a transducer's output and `merge_repeats` is off; then drop blanks."""
        return _collapse(to_list(x), self._special("blank_label", KeyError), merge_repeats)

    def collapse_indices_ndim(self, x: Iterable[Any], merge_repeats: bool = True) -> list[Any]:
        """Collapse each innermost sequence of a tensor, an array or nested iterables into a list of ints."""
        return _collapse_nested(x, self.lab2ind[self._special("blank_label", KeyError)], merge_repeats)


def _collapse(frames: list[Any], blank: Hashable, merge_repeats: bool) -> list[Any]:
    if not merge_repeats:
        return [frame for frame in frames if frame != blank]
    return [
        frame for before, frame in zip([blank, *frames], frames, strict=False) if frame != blank and frame != before
    ]


def _collapse_nested(indices: Any, blank: int, merge_repeats: bool) -> list[Any]:
    items = index_items(indices)
    if not _all_ints(items):
        items = list(map(to_python, items))
        if not all(isinstance(item, int | float) for item in items):
            return [_collapse_nested(item, blank, merge_repeats) for item in items]
        items = list(map(as_index, items))
    return _collapse(items, blank, merge_repeats)


def _all_ints(items: list[Any]) -> bool:
    # A sum is the quickest pass that any item of another type would spoil.
    try:
        return not items or (type(items[0]) is int and type(sum(items)) is int)
    except TypeError:
        return False
