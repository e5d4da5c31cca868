"""Items of an example that are computed from its other items, and only when they are asked for."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, NamedTuple

from phonograph.errors import InputError

Keys = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class DynamicItem:
    """A function with the keys of its arguments and of its results.

    A plain function with several keys returns a value for each. A generator yields once for each entry of `provides`,
    an entry being a key or a list of keys, and is run only as far as needed.
    """

    func: Callable[..., Any]
    takes: tuple[str, ...] = ()
    provides: tuple[Keys, ...] = ()

    def __call__(self, *args: Any) -> Any:
        return self.func(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        # A decorated function cannot be pickled for a worker process, since its name now belongs to this item.
        module, name = getattr(self.func, "__module__", ""), getattr(self.func, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is self:
            return resolve_name, (f"{module}:{name}",)
        return DynamicItem, (self.func, self.takes, self.provides)


def takes(*argkeys: str) -> Callable[[Callable[..., Any]], DynamicItem]:
    """Decorate a function with the keys of its arguments."""
    return lambda func: replace(as_item(func), takes=argkeys)


def provides(*output_keys: Keys) -> Callable[[Callable[..., Any]], DynamicItem]:
    """Decorate a function with the keys of its results."""
    return lambda func: replace(as_item(func), provides=output_keys)


def as_item(func: Any, takes: Keys | None = None, provides: str | Sequence[Keys] | None = None) -> DynamicItem:
    """Return the item for a function and its keys, a dict of these, or a function decorated here or by SpeechBrain."""
    if isinstance(func, Mapping):
        return as_item(**func)
    if not hasattr(func, "provides"):
        return DynamicItem(func, _as_tuple(takes), _as_tuple(provides))
    if takes is not None or provides is not None:
        raise InputError("A decorated function has its keys already: give it without takes and provides.")
    return func if isinstance(func, DynamicItem) else as_item(func.func, func.takes, func.provides)


class Step(NamedTuple):
    """One call of an item's function, or one advance of its generator, and the keys of the values that it gives."""

    item: DynamicItem
    keys: tuple[str, ...]
    turn: int | None


def plan(items: Iterable[DynamicItem], static_keys: Collection[str], wanted: Iterable[str]) -> list[Step]:
    """Return the steps that compute the `wanted` keys, each after those it needs. A static key is never computed."""
    providers = {key: step for item in items for step in _steps(item) for key in step.keys}
    ordered: dict[Step, None] = {}

    def visit(key: str, path: tuple[str, ...]) -> None:
        if key in static_keys or providers.get(key) in ordered:
            return
        if key in path:
            raise InputError(f"These dynamic items need each other in a circle: {' -> '.join((*path, key))}.")
        if key not in providers:
            raise InputError(f'No item is called "{key}". There are: {", ".join([*static_keys, *providers])}.')
        step = providers[key]
        for needed in step.item.takes:
            visit(needed, (*path, key))
        ordered.update(dict.fromkeys(_steps(step.item)[: (step.turn or 0) + 1]))

    for key in wanted:
        visit(key, ())
    return list(ordered)


def run(steps: Iterable[Step], values: dict[str, Any]) -> dict[str, Any]:
    """Add the steps' results to an example's `values`, and return these."""
    generators = {}
    for item, keys, turn in steps:
        if not turn:
            result = generators[item] = item.func(*[values[key] for key in item.takes])
        if turn is not None and (result := next(generators[item], StopIteration)) is StopIteration:
            raise InputError(f"The generator that provides {item.provides} ended before it gave {keys}.")
        if len(keys) == 1:
            values.setdefault(keys[0], result)
        elif len(results := tuple(result)) == len(keys):
            values.update({key: value for key, value in zip(keys, results, strict=True) if key not in values})
        else:
            raise InputError(f"The function that provides {keys} gave {len(results)} values.")
    return values


def _steps(item: DynamicItem) -> list[Step]:
    if inspect.isgeneratorfunction(item.func):
        return [Step(item, _as_tuple(keys), turn) for turn, keys in enumerate(item.provides)]
    return [Step(item, tuple(key for keys in item.provides for key in _as_tuple(keys)), None)]


def _as_tuple(keys: Any) -> tuple[Any, ...]:
    return (keys,) if isinstance(keys, str) else tuple(keys or ())
