"""Encoding a set of labels, such as speakers, and keeping the encoding in a file."""

import copy
import logging
import sys
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from phonograph.encoder import storage
from phonograph.encoder.labels import LabelTable, as_index, as_label, column_of, index_items
from phonograph.encoder.storage import from_first_rank
from phonograph.errors import InputError
from phonograph.files import StrPath, create_text, read_text, write_text
from phonograph.runtime.tensors import import_torch, to_python

if TYPE_CHECKING:
    from torch import Tensor

DEFAULT_UNK = "<unk>"

_logger = logging.getLogger(__name__)


class CategoricalEncoder(LabelTable):
    """Encodes any hashable labels as integers.

    >>> encoder = CategoricalEncoder(unk_label="<unk>")
    >>> encoder.update_from_iterable(["ann", "bob", "ann"])
    >>> encoder.expect_len(3)
    >>> encoder.encode_sequence(["bob", "eve"])
    [2, 0]
    """

    VALUE_SEPARATOR = storage.VALUE_SEPARATOR
    EXTRAS_SEPARATOR = storage.EXTRAS_SEPARATOR
    SPECIAL_LABELS: ClassVar[tuple[str, ...]] = ("unk_label",)

    unk_label: Hashable

    def __init__(self, starting_index: int = 0, **special_labels: Any) -> None:
        super().__init__(starting_index)
        self.expected_len: int | None = None
        self._len_settled = False
        self._other_extras: dict[str, Any] = {}
        self.handle_special_labels(special_labels)
        _offer_checkpoint_hooks()

    def handle_special_labels(self, special_labels: Mapping[str, Any]) -> None:
        """Add the special labels that are named. `unk_label` gives the label itself."""
        self._check_special_labels(special_labels)
        if "unk_label" in special_labels:
            self.add_unk(special_labels["unk_label"])

    def add_unk(self, unk_label: Hashable = DEFAULT_UNK) -> int:
        """Add the label that stands for all unknown ones, and return its index."""
        index = self.add_label(unk_label)
        self.unk_label = self.ind2lab[index]
        return index

    def expect_len(self, expected_len: int) -> None:
        """Make encoding and decoding raise `RuntimeError` unless there are this many labels by then."""
        self.expected_len, self._len_settled = expected_len, True

    def ignore_len(self) -> None:
        """Encode and decode with any number of labels, and without a reminder to call `expect_len`."""
        self.expected_len, self._len_settled = None, True

    def encode_label(self, label: Hashable, allow_unk: bool = True) -> int:
        """Return a label's index. An unknown label gets that of `unk_label` if allowed, or is a `KeyError`."""
        self._check_len()
        index = self.lab2ind.get(label)
        return self._encode_missing(label, allow_unk) if index is None else index

    def encode_sequence(self, sequence: Iterable[Hashable], allow_unk: bool = True) -> list[int]:
        """Return each label's index."""
        self._check_len()
        known, missing = self.lab2ind.get, self._encode_missing
        return [
            missing(label, allow_unk) if (index := known(label)) is None else index for label in to_python(sequence)
        ]

    def encode_label_torch(self, label: Hashable, allow_unk: bool = True) -> "Tensor":
        """Return a label's index as int64, of shape (1,)."""
        return import_torch().LongTensor([self.encode_label(label, allow_unk)])

    def encode_sequence_torch(self, sequence: Iterable[Hashable], allow_unk: bool = True) -> "Tensor":
        """Return each label's index, as int64."""
        return import_torch().LongTensor(self.encode_sequence(sequence, allow_unk))

    def decode_torch(self, x: "Tensor") -> Any:
        """Return the labels of a tensor of indices, in lists nested as its axes are."""
        return self.decode_ndim(x)

    def decode_ndim(self, x: Any) -> Any:
        """Return the label of an index, or the labels of an iterable of them, nested to any depth."""
        self._check_len()
        return self._decode(x)

    def save(self, path: StrPath) -> None:
        """Write the encoder. If that fails, or a label is not a Python literal, an existing file stays as it was."""
        write_text(path, self._as_text())

    def load(self, path: StrPath) -> None:
        """Replace all labels and special labels by a file's. If it cannot be read, nothing changes."""
        self._adopt(storage.parse_encoder(read_text(path), path))

    @classmethod
    def from_saved(cls, path: StrPath) -> Self:
        """Return the encoder that a file holds."""
        encoder = cls()
        encoder.load(path)
        return encoder

    def load_if_possible(self, path: StrPath, end_of_epoch: bool = False) -> bool:
        """Load a file and return True, or change nothing and return False, with a warning if the file is damaged."""
        try:
            self.load(path)
        except FileNotFoundError:
            return False
        except InputError as error:
            warnings.warn(f"{error} It was not loaded.", stacklevel=2)
            return False
        return True

    def load_or_create(
        self,
        path: StrPath,
        from_iterables: Iterable[Iterable[Any]] = (),
        from_didatasets: Iterable[Any] = (),
        sequence_input: bool = False,
        output_key: str | None = None,
        special_labels: Mapping[str, Any] | None = None,
    ) -> None:
        """Load `path`, which is first made from the data if it does not exist. It is never overwritten.

        In a `torch.distributed` job every process must call this, and all get the encoder of rank 0.
        An item that is a list counts as a sequence of labels even without `sequence_input`.
        """

        def stored_text() -> str:
            if not Path(path).exists():
                draft = copy.deepcopy(self)
                for items in (*from_iterables, *(column_of(dataset, output_key) for dataset in from_didatasets)):
                    draft.update_from_iterable(items if sequence_input else _open_lists(items), sequence_input)
                draft.handle_special_labels(special_labels or {})
                create_text(path, draft._as_text())
            return read_text(path)

        self._adopt(storage.parse_encoder(from_first_rank(stored_text), path))

    def _check_special_labels(self, special_labels: Mapping[str, Any]) -> None:
        for name in special_labels.keys() - self.SPECIAL_LABELS:
            raise TypeError(f'{type(self).__name__} takes {", ".join(self.SPECIAL_LABELS)}, but not "{name}".')
        if isinstance(unk := special_labels.get("unk_label"), Integral):
            raise InputError(
                f'unk_label is a label, such as "<unk>", not an index like {unk}. To move it, enforce_label.'
            )

    def _special(self, name: str, error: type[Exception]) -> Hashable:
        """Return a special label, or raise the type of `error` that callers of SpeechBrain's method expect."""
        try:
            return getattr(self, name)
        except AttributeError:
            raise error(f"This encoder has no {name}. Add or insert one first.") from None

    def _check_len(self) -> None:
        if self.expected_len is None:
            if not self._len_settled:
                self._len_settled = True
                _logger.warning("This encoder has %d labels. Call expect_len to check that, or ignore_len.", len(self))
        elif self.expected_len != len(self.ind2lab):
            raise RuntimeError(f".expect_len({self.expected_len}) was called, but {len(self)} categories found")

    def _encode_missing(self, label: Hashable, allow_unk: bool) -> int:
        if type(label) is not str and (label := as_label(label)) in self.lab2ind:
            return self.lab2ind[label]
        if allow_unk and hasattr(self, "unk_label"):
            return self.lab2ind[self.unk_label]
        advice = " Call add_unk to encode such labels." if allow_unk else ""
        raise KeyError(f"The label {label!r} is not in this encoder.{advice}")

    def _decode(self, indices: Any) -> Any:
        if type(indices) is int or isinstance(indices := to_python(indices), int | float):
            return self.ind2lab[as_index(indices)]
        items = index_items(indices)
        try:
            return list(map(self.ind2lab.__getitem__, items))
        except (KeyError, TypeError):
            pass  # They are nested, or one is wrong and the slow way will name it.
        return list(map(self._decode, items))

    def _as_text(self) -> str:
        extras = {"starting_index": self.starting_index, **self._special_labels(), **self._other_extras}
        return storage.format_encoder(self.lab2ind, extras)

    def _adopt(self, stored: storage.Stored) -> None:
        self.lab2ind, self.ind2lab, extras = stored
        self.starting_index, self._filled = extras.pop("starting_index"), range(0)
        for name in storage.SPECIAL_LABELS:
            vars(self).pop(name, None)
            if name in extras:
                setattr(self, name, extras.pop(name))
        self._other_extras = extras


def _open_lists(items: Iterable[Any]) -> Iterator[Any]:
    for item in map(to_python, to_python(items)):
        yield from item if isinstance(item, list) else [item]


def _offer_checkpoint_hooks() -> None:
    """Tell SpeechBrain's `Checkpointer` and `Pretrainer`, if the program has loaded them, how to store encoders."""
    checkpoints = sys.modules.get("speechbrain.utils.checkpoints")
    if checkpoints and CategoricalEncoder not in checkpoints.DEFAULT_SAVE_HOOKS:
        checkpoints.mark_as_saver(CategoricalEncoder.save)
        checkpoints.mark_as_loader(CategoricalEncoder.load_if_possible)
        checkpoints.mark_as_transfer(CategoricalEncoder.load)
        checkpoints.register_checkpoint_hooks(CategoricalEncoder)
