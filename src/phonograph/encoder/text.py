"""Encoding sequences of tokens, with labels for where a sentence begins and ends."""

import re
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar

from phonograph.encoder.categorical import CategoricalEncoder
from phonograph.encoder.labels import as_index
from phonograph.files import StrPath
from phonograph.runtime.tensors import import_torch, is_tensor, to_python

DEFAULT_BOS = "<bos>"
DEFAULT_EOS = "<eos>"


def means_index(special: Any) -> bool:
    """Say whether the value given for a special label is its index, rather than the label."""
    return isinstance(to_python(special), Real) or (isinstance(special, str) and special.removeprefix("-").isdecimal())


class TextEncoder(CategoricalEncoder):
    """An encoder for text: its input is sequences of labels by default, and it knows `<bos>` and `<eos>`."""

    SPECIAL_LABELS: ClassVar[tuple[str, ...]] = (*CategoricalEncoder.SPECIAL_LABELS, "bos_label", "eos_label")

    bos_label: Hashable
    eos_label: Hashable

    def handle_special_labels(self, special_labels: Mapping[str, Any]) -> None:
        """Also add the boundaries: `bos_label` and `eos_label` give two labels, or the indices of the default ones."""
        super().handle_special_labels(special_labels)
        if "bos_label" in special_labels:
            bos, eos = special_labels["bos_label"], special_labels["eos_label"]
            if means_index(bos):
                with warnings.catch_warnings():
                    if "unk_label" in special_labels:  # It was given no index, so it may make way in silence.
                        warnings.filterwarnings("ignore", re.escape(f"The special label {self.unk_label!r} had"))
                    self.insert_bos_eos(bos_index=bos, eos_index=eos)
            else:
                self.add_bos_eos(bos, eos)

    def update_from_iterable(self, iterable: Iterable[Any], sequence_input: bool = True) -> None:
        super().update_from_iterable(iterable, sequence_input)

    def update_from_didataset(self, didataset: Any, output_key: str, sequence_input: bool = True) -> None:
        super().update_from_didataset(didataset, output_key, sequence_input)

    def limited_labelset_from_iterable(
        self, iterable: Iterable[Any], sequence_input: bool = True, n_most_common: int | None = None, min_count: int = 1
    ) -> Counter[Hashable]:
        return super().limited_labelset_from_iterable(iterable, sequence_input, n_most_common, min_count)

    def add_bos_eos(self, bos_label: Hashable = DEFAULT_BOS, eos_label: Hashable = DEFAULT_EOS) -> None:
        """Add the boundaries at the next free indices. Two equal labels make one boundary."""
        bos, eos = self._new(bos_label), self._new(eos_label)
        self.ensure_label(bos)
        self.ensure_label(eos)
        self.bos_label, self.eos_label = bos, eos

    def insert_bos_eos(
        self,
        bos_label: Hashable = DEFAULT_BOS,
        eos_label: Hashable = DEFAULT_EOS,
        bos_index: int = 0,
        eos_index: int | None = None,
    ) -> None:
        """Insert the boundaries; `eos_index` follows `bos_index` by default. They may share a label or an index."""
        bos, eos = self._new(bos_label), self._new(eos_label)
        first = as_index(bos_index)
        second = first + 1 if eos_index is None else as_index(eos_index)
        self.enforce_label(bos, first)
        if bos == eos or first == second:
            self.lab2ind[eos], self.ind2lab[first] = first, eos
        else:
            self.enforce_label(eos, second)
        self.bos_label, self.eos_label = bos, eos

    def get_bos_index(self) -> int:
        """Return the index of `bos_label`."""
        return self.encode_label(self._special("bos_label", RuntimeError))

    def get_eos_index(self) -> int:
        """Return the index of `eos_label`."""
        return self.encode_label(self._special("eos_label", RuntimeError))

    def prepend_bos_label(self, x: Iterable[Hashable]) -> list[Hashable]:
        """Return the labels with `bos_label` before them."""
        return [self._special("bos_label", KeyError), *x]

    def append_eos_label(self, x: Iterable[Hashable]) -> list[Hashable]:
        """Return the labels with `eos_label` after them."""
        return [*x, self._special("eos_label", KeyError)]

    def prepend_bos_index(self, x: Any) -> Any:
        """Return the indices with that of `bos_label` before them: a list, or for a tensor one of the same dtype."""
        index = self.lab2ind[self._special("bos_label", KeyError)]
        return import_torch().cat([x.new_full((1,), index), x]) if is_tensor(x) else [index, *x]

    def append_eos_index(self, x: Any) -> Any:
        """Return the indices with that of `eos_label` after them: a list, or for a tensor one of the same dtype."""
        index = self.lab2ind[self._special("eos_label", KeyError)]
        return import_torch().cat([x, x.new_full((1,), index)]) if is_tensor(x) else [*x, index]

    def _check_special_labels(self, special_labels: Mapping[str, Any]) -> None:
        super()._check_special_labels(special_labels)
        kinds = [means_index(special_labels[name]) for name in ("bos_label", "eos_label") if name in special_labels]
        if len(kinds) == 1 or len(set(kinds)) == 2:
            raise TypeError("Give bos_label and eos_label together: both as labels, or both as indices.")


def load_text_encoder_tokens(model_path: StrPath) -> list[Hashable]:
    """Return the labels of a saved encoder in the order of their indices, as a decoder takes its tokens."""
    labels = TextEncoder.from_saved(model_path).ind2lab
    return [labels[index] for index in sorted(labels)]
