"""An encoder's file: a line `label => index` for each label, a rule, then `name => value` for each setting.

Labels and settings are Python literals, so reading them runs no code.
"""

import ast
import cmath
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

from phonograph.errors import InputError, PhonographError
from phonograph.files import StrPath, split_lines
from phonograph.runtime.tensors import to_python

VALUE_SEPARATOR = " => "
EXTRAS_SEPARATOR = "================\n"
SPECIAL_LABELS = ("unk_label", "bos_label", "eos_label", "blank_label")

# SpeechBrain cuts a line at its first separator, so one inside a label is written with an escape.
_ESCAPED_SEPARATOR = r" =\x3e "
_RULE = EXTRAS_SEPARATOR.strip()
_NumberedLines = Iterable[tuple[int, str]]


def from_first_rank(make: Callable[[], str]) -> str:
    """Return what `make` gives on rank 0, to every rank. If it fails there, all raise and none is left waiting."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return make()
    outcome = ["", "it was interrupted"]
    try:
        if distributed.get_rank() == 0:
            outcome = [make(), ""]
    except Exception as error:
        outcome[1] = repr(error)
        raise
    finally:
        distributed.broadcast_object_list(outcome, src=0)
    if outcome[1]:
        raise PhonographError(f"The process of rank 0 failed: {outcome[1]}")
    return outcome[0]


class Stored(NamedTuple):
    lab2ind: dict[Hashable, int]
    ind2lab: dict[int, Hashable]
    extras: dict[str, Any]


def format_encoder(lab2ind: Mapping[Hashable, int], extras: Mapping[str, Any]) -> str:
    """Return the file's text, or refuse a label that would not come back from it."""
    labels = ""
    if set(map(type, lab2ind)) == {str}:
        labels = "%r => %d\n" * len(lab2ind) % tuple(chain.from_iterable(lab2ind.items()))
    if labels.count(VALUE_SEPARATOR) != len(lab2ind):  # Not all are strings that can stand as Python prints them.
        labels = "".join([f"{_literal(label)} => {index}\n" for label, index in lab2ind.items()])
    settings = [f"{name!r} => {_literal(value)}\n" for name, value in extras.items()]
    return "".join([labels, EXTRAS_SEPARATOR, *settings])


def parse_encoder(text: str, path: StrPath) -> Stored:
    """Return what the text of a file holds, if it is whole and its labels and indices pair off."""
    lines = [line.strip() for line in split_lines(text)]
    if _RULE not in lines:
        raise InputError.at(path, f'this is no encoder file, or it is cut short: it lacks the line "{_RULE}".')
    rule = lines.index(_RULE)
    extras = _parse_extras(enumerate(lines[rule + 1 :], rule + 2), path)
    stored = _parse_labels(enumerate(lines[:rule], 1), extras, path)
    for name in SPECIAL_LABELS:
        if name in extras and extras[name] not in stored.lab2ind:
            raise InputError.at(path, f"its {name} is {extras[name]!r}, which is not among its labels.")
    return stored


def _literal(label: Any) -> str:
    value = to_python(label)
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, float) and cmath.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    for kind in (str, bytes, int, float, complex):
        if isinstance(value, kind) and not (isinstance(value, float | complex) and not cmath.isfinite(value)):
            return kind.__repr__(value).replace(VALUE_SEPARATOR, _ESCAPED_SEPARATOR)
    raise InputError(f"The label {label!r} cannot be saved: use strings, bytes, numbers, None, or tuples of these.")


def _parse_labels(lines: _NumberedLines, extras: dict[str, Any], path: StrPath) -> Stored:
    lab2ind: dict[Hashable, int] = {}
    ind2lab: dict[int, Hashable] = {}
    boundaries = {extras[name] for name in ("bos_label", "eos_label") if name in extras}
    for number, line in lines:
        if not line:
            continue
        left, _, right = line.rpartition(VALUE_SEPARATOR)
        try:
            label, index = _value(left), int(right)
        except ValueError as error:
            raise InputError.at(path, f'"{line:.60}" is not a literal, " => " and an index.', number) from error
        if label in lab2ind:
            raise InputError.at(path, f"the label {label!r} is listed a second time.", number)
        if index in ind2lab and {label, ind2lab[index]} != boundaries:
            raise InputError.at(path, f"the index {index} already belongs to {ind2lab[index]!r}.", number)
        lab2ind[label], ind2lab[index] = index, label
    return Stored(lab2ind, ind2lab, extras)


def _parse_extras(lines: _NumberedLines, path: StrPath) -> dict[str, Any]:
    extras = {}
    for number, line in lines:
        if line:
            name, _, value = line.partition(VALUE_SEPARATOR)
            try:
                extras[str(_value(name))] = _value(value)
            except ValueError as error:
                raise InputError.at(path, f'"{line:.60}" is not a name, " => " and a literal.', number) from error
    if type(extras.get("starting_index")) is not int:
        raise InputError.at(path, "this encoder file is cut short: it gives no starting_index.")
    return extras


def _value(literal: str) -> Hashable:
    inside = literal[1:-1]
    if literal == f"'{inside}'" and "'" not in inside and "\\" not in inside:
        return inside
    try:
        hash(value := ast.literal_eval(literal))
    except (SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise ValueError(literal) from error
    return value
