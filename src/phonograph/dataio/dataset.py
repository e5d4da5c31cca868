"""A manifest as a dataset whose examples are loaded and computed on demand."""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any, Self

from phonograph.dataio.manifests import load_data_csv, load_data_json
from phonograph.dataio.pipeline import DynamicItem, Keys, Step, as_item, plan, run
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.runtime.tensors import import_torch

OutputKeys = str | Iterable[str] | Mapping[str, str] | None


class DynamicItemDataset:
    """Examples as dicts, for a torch `DataLoader` with `collate_fn=PaddedBatch`.

    SpeechBrain takes it for a dataset of its own, so `Brain.fit` and its samplers need no further options.

    Args:
        data: Each example's static items under its id, which becomes the item "id".
        dynamic_items: Functions decorated with `takes` and `provides`, or dicts of `func`, `takes` and `provides`.
        output_keys: The items that an example holds, or a dict from the name to give each to its key.

    >>> words = {"func": str.split, "takes": "text", "provides": "words"}
    >>> DynamicItemDataset({"a": {"text": "hello world"}}, [words], ["id", "words"])[0]
    {'id': 'a', 'words': ['hello', 'world']}
    """

    def __init__(
        self, data: Mapping[str, Mapping[str, Any]], dynamic_items: Iterable[Any] = (), output_keys: OutputKeys = ()
    ) -> None:
        if not isinstance(data, Mapping):
            raise InputError(f"The data must map each example's id to its items, but is a {type(data).__name__}.")
        self.data, self.data_ids = data, list(data)
        first = data[self.data_ids[0]] if data else {}
        if "id" in first:
            raise InputError('No item may be called "id": that is the key under which the example stands.')
        self._static_keys = ["id", *first]
        self._items: tuple[DynamicItem, ...] = tuple(map(as_item, dynamic_items or ()))
        self._steps: list[Step] | None = None
        self.set_output_keys(output_keys)

    @classmethod
    def from_csv(
        cls,
        csv_path: StrPath,
        replacements: Mapping[str, Any] | None = None,
        dynamic_items: Iterable[Any] = (),
        output_keys: OutputKeys = (),
        col_types: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> Self:
        """Make the dataset of what `load_data_csv` reads."""
        return cls(load_data_csv(csv_path, replacements, col_types), dynamic_items, output_keys)

    @classmethod
    def from_json(
        cls,
        json_path: StrPath,
        replacements: Mapping[str, Any] | None = None,
        dynamic_items: Iterable[Any] = (),
        output_keys: OutputKeys = (),
    ) -> Self:
        """Make the dataset of what `load_data_json` reads."""
        return cls(load_data_json(json_path, replacements), dynamic_items, output_keys)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` asks next. SpeechBrain pads batches only for its own class, which we must not import."""
        theirs = getattr(sys.modules.get("speechbrain.dataio.dataset"), "DynamicItemDataset", None)
        ours: type = type(self)
        return ours if theirs is None or issubclass(ours, theirs) else _join_classes(ours, theirs)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle's default would refuse an object whose `__class__` is not its type."""
        return object.__new__, (type(self),), self.__getstate__()

    def __len__(self) -> int:
        return len(self.data_ids)

    def __getitem__(self, index: int) -> dict[str, Any]:
        name = self.data_ids[index]
        if self._steps is None:
            self._steps = plan(self._items, self._static_keys, self._outputs.values())
        values = self._compute(name, self._steps)
        return {output: values[key] for output, key in self._outputs.items()}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # Without this, an IndexError inside a dynamic item would end a loop early and silently.
        return (self[index] for index in range(len(self)))

    def __add__(self, other: Any) -> Any:
        return import_torch().utils.data.ConcatDataset([self, other])

    def add_dynamic_item(self, func: Any, takes: Keys | None = None, provides: Sequence[Keys] | None = None) -> None:
        """Add a decorated function, or any function with the keys that it `takes` and `provides`."""
        self._items = (*self._items, as_item(func, takes, provides))
        self._steps = None

    def set_output_keys(self, keys: OutputKeys) -> None:
        """Choose the items that examples hold. Only these, and those that they need, are computed."""
        names = [keys] if isinstance(keys, str) else keys or ()
        self._outputs = dict(names) if isinstance(names, Mapping) else {key: key for key in names}
        self._steps = None

    @contextmanager
    def output_keys_as(self, keys: OutputKeys) -> Iterator[Self]:
        """Use other output keys inside a `with` block."""
        before = self._outputs
        self.set_output_keys(keys)
        try:
            yield self
        finally:
            self.set_output_keys(before)

    def filtered_sorted(
        self,
        key_min_value: Mapping[str, Any] | None = None,
        key_max_value: Mapping[str, Any] | None = None,
        key_test: Mapping[str, Callable[[Any], Any]] | None = None,
        sort_key: str | None = None,
        reverse: bool = False,
        select_n: int | None = None,
    ) -> Self:
        """Return a dataset of some of the examples. It shares the data, but has its own items and output keys.

        Args:
            key_min_value, key_max_value: The least and the greatest value to keep of each item named.
            key_test: For each item named, a function that says which values to keep.
            sort_key: The item to sort by, falling if `reverse`.
            select_n: Keep only the first so many that pass, before sorting.
        """
        lows, highs, tests = key_min_value or {}, key_max_value or {}, key_test or {}
        steps = plan(self._items, self._static_keys, [*lows, *highs, *tests, sort_key or "id"])
        passed = (
            (values[sort_key or "id"], values["id"])
            for values in (self._compute(name, steps) for name in self.data_ids)
            if (not lows or all(values[key] >= low for key, low in lows.items()))
            and (not highs or all(values[key] <= high for key, high in highs.items()))
            and (not tests or all(test(values[key]) for key, test in tests.items()))
        )
        kept = list(islice(passed, select_n))
        if sort_key is not None:
            kept = sorted(kept, key=itemgetter(0))[:: -1 if reverse else 1]
        subset = copy.copy(self)
        subset.data_ids = [name for _, name in kept]
        return subset

    def _compute(self, name: str, steps: list[Step]) -> dict[str, Any]:
        return run(steps, {**self.data[name], "id": name})


@cache
def _join_classes(ours: type, theirs: type) -> type:
    return type(ours.__name__, (ours, theirs), {"__module__": ours.__module__})


def add_dynamic_item(
    datasets: Iterable[DynamicItemDataset], func: Any, takes: Keys | None = None, provides: Sequence[Keys] | None = None
) -> None:
    """Add a dynamic item to several datasets."""
    for dataset in datasets:
        dataset.add_dynamic_item(func, takes, provides)


def set_output_keys(datasets: Iterable[DynamicItemDataset], output_keys: OutputKeys) -> None:
    """Set the output keys of several datasets."""
    for dataset in datasets:
        dataset.set_output_keys(output_keys)
