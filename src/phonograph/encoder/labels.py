"""The two-way table of labels and indices that every encoder keeps."""

import operator
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any

from phonograph.encoder.storage import SPECIAL_LABELS
from phonograph.errors import InputError
from phonograph.runtime.tensors import to_list, to_python


def as_label(label: Any) -> Hashable:
    """Return a tensor or NumPy scalar as a Python value, since tensors that are equal are distinct keys."""
    if not hasattr(label, "tolist"):
        return label
    try:
        return label.item()
    except (ValueError, RuntimeError) as error:
        raise TypeError(f"An array of shape {tuple(label.shape)} is no label. Is sequence_input=True meant?") from error


def as_index(index: Any) -> int:
    """Return a whole number of any type as an int."""
    if (whole := int(index)) != index and whole != float(index):
        raise InputError(f"An index must be a whole number, not {index!r}.")
    return whole


def index_items(indices: Any) -> list[Any]:
    """Return the items of an iterable of indices, or of such iterables."""
    if isinstance(indices, str):
        raise TypeError(f"An index must be a number, not the string {indices!r}.")
    return to_list(indices)


def column_of(didataset: Any, output_key: str | None) -> list[Any]:
    """Return one item of every example in a `DynamicItemDataset`, computing no other."""
    if output_key is None:
        raise InputError("To take labels from a dataset, name the item that holds them with output_key.")
    with didataset.output_keys_as([output_key]):
        return [example[output_key] for example in didataset]


class LabelTable:
    """Labels and their indices. A new label takes the lowest free index from `starting_index` on.

    Attributes:
        lab2ind: Each label's index, in the order that the labels came.
        ind2lab: Each index's label.
    """

    def __init__(self, starting_index: int = 0) -> None:
        self.lab2ind: dict[Hashable, int] = {}
        self.ind2lab: dict[int, Hashable] = {}
        self.starting_index = operator.index(starting_index)
        self._filled = range(0)  # indices that need not be searched for a free one

    def __len__(self) -> int:
        return len(self.ind2lab)

    def add_label(self, label: Hashable) -> int:
        """Add a label at the next free index, and return that. A label that is already there is a `KeyError`."""
        return self._append(self._new(label))

    def ensure_label(self, label: Hashable) -> int:
        """Return a label's index, adding the label if it is new."""
        if label in self.lab2ind or (label := as_label(label)) in self.lab2ind:
            return self.lab2ind[label]
        return self._append(label)

    def insert_label(self, label: Hashable, index: int) -> None:
        """Add a new label at `index`. A label that was there moves to the next free index."""
        self.enforce_label(self._new(label), index)

    def enforce_label(self, label: Hashable, index: int) -> None:
        """Put a label, new or not, at `index`. A label that was there moves to the next free index."""
        label, index = as_label(label), as_index(index)
        if self.lab2ind.get(label) == index:
            return
        displaced = self._labels_at(index)
        if label in self.lab2ind:
            self._release(label)
        self.lab2ind[label], self.ind2lab[index] = index, label
        if displaced:
            self._rehouse(displaced)

    def is_continuous(self) -> bool:
        """Say whether the indices have no gap, and include `starting_index`."""
        indices = self.ind2lab
        return self.starting_index in indices and max(indices) - min(indices) + 1 == len(indices)

    def update_from_iterable(self, iterable: Iterable[Any], sequence_input: bool = False) -> None:
        """Add every new label. With `sequence_input`, each item is a sequence of labels."""
        for label in dict.fromkeys(_labels_in(iterable, sequence_input)):
            self.ensure_label(label)

    def update_from_didataset(self, didataset: Any, output_key: str, sequence_input: bool = False) -> None:
        """Add every new label that the item `output_key` of a `DynamicItemDataset` holds."""
        self.update_from_iterable(column_of(didataset, output_key), sequence_input)

    def limited_labelset_from_iterable(
        self,
        iterable: Iterable[Any],
        sequence_input: bool = False,
        n_most_common: int | None = None,
        min_count: int = 1,
    ) -> Counter[Hashable]:
        """Add the commonest labels, by falling count, and return the counts of all.

        Args:
            n_most_common: Take at most this many.
            min_count: Take none that occurs less often.
        """
        counts = Counter(_labels_in(iterable, sequence_input))
        if any(hasattr(kind, "tolist") for kind in set(map(type, counts))):
            counts = Counter(map(as_label, counts.elements()))
        for label, count in counts.most_common(n_most_common):
            if count >= min_count:
                self.ensure_label(label)
        return counts

    def _new(self, label: Hashable) -> Hashable:
        if (label := as_label(label)) in self.lab2ind:
            raise KeyError(f"The label {label!r} is already in this encoder.")
        return label

    def _append(self, label: Hashable) -> int:
        start, filled = self.starting_index, self._filled
        index = filled.stop if filled.start == start and filled.stop - 1 in self.ind2lab and filled else start
        while index in self.ind2lab:
            index += 1
        self.lab2ind[label], self.ind2lab[index] = index, label
        self._filled = range(start, index + 1)
        return index

    def _special_labels(self) -> dict[str, Hashable]:
        return {name: getattr(self, name) for name in SPECIAL_LABELS if hasattr(self, name)}

    def _labels_at(self, index: int) -> list[Hashable]:
        """Return no label, one, or the two sentence boundaries where they share the index."""
        if index not in self.ind2lab:
            return []
        sharers = [label for label in self._special_labels().values() if self.lab2ind.get(label) == index]
        return list(dict.fromkeys([*sharers, self.ind2lab[index]]))

    def _release(self, label: Hashable) -> None:
        index = self.lab2ind[label]
        if others := [other for other in self._labels_at(index) if other != label]:
            self.ind2lab[index] = others[0]
            return
        del self.ind2lab[index]
        if index in self._filled:
            self._filled = range(self._filled.start, index)

    def _rehouse(self, labels: list[Hashable]) -> None:
        old, new = self.lab2ind[labels[-1]], self._append(labels[-1])
        self.lab2ind.update(dict.fromkeys(labels, new))
        if labels[-1] in self._special_labels().values():
            warnings.warn(f"The special label {labels[-1]!r} had to move from index {old} to {new}.", stacklevel=4)


def _labels_in(iterable: Iterable[Any], sequence_input: bool) -> Iterable[Any]:
    items = to_python(iterable)
    return chain.from_iterable(map(to_python, items)) if sequence_input else items
