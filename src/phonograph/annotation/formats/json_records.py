"""Records as JSON values and back, led by the types of their fields, so that a new field needs no code here."""

import dataclasses
from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from phonograph.annotation.transcript import as_time


def to_plain(value: Any) -> Any:
    """Return a value with its dataclasses and named tuples as dictionaries, and its other tuples as lists."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple) and not hasattr(value, "_fields"):
        return [to_plain(item) for item in value]
    return {name: to_plain(getattr(value, name)) for name in field_types(value.__class__)}


def from_plain(kind: Any, value: Any) -> Any:
    """Return the value of type `kind` that `to_plain` was given. A field that is absent gets its default.

    Raises:
        TypeError, ValueError: If the value is not of that type.
    """
    return _converter(kind)(value)


@cache
def field_types(record: Any) -> dict[str, Any]:
    """Return the type of each field of a dataclass or a named tuple."""
    hints = get_type_hints(record)
    names = [field.name for field in dataclasses.fields(record)] if dataclasses.is_dataclass(record) else hints
    return {name: hints[name] for name in names}


@cache
def _converter(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return lambda value: _one_of(arguments, value)
    if origin in (Union, UnionType):
        (present,) = (_converter(argument) for argument in arguments if argument is not NoneType)
        return lambda value: None if value is None else present(value)
    if origin is tuple and arguments[-1] is ...:
        each = _converter(arguments[0])
        return lambda values: tuple(map(each, values))
    if origin is tuple:
        parts = [_converter(argument) for argument in arguments]
        return lambda values: tuple([convert(value) for convert, value in zip(parts, values, strict=True)])
    if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
        fields = {name: _converter(field) for name, field in field_types(kind).items()}
        return lambda data: kind(**{name: fields[name](value) for name, value in data.items() if name in fields})
    return as_time if kind is float else kind


def _one_of(choices: tuple[Any, ...], value: Any) -> Any:
    if value not in choices:
        raise ValueError(f"{value!r:.40} is none of {', '.join(map(str, choices))}")
    return value
