"""The text forms of k2 and of OpenFst: a line for each arc, and lines for the final states."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.formats.openfst import Fst
from phonograph.fsa.formats.table import LineError, NumberLines, check_num_states, format_lines
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints
from phonograph.fsa.vector import FsaVec

_MAX_SCORE = float(np.finfo(np.float32).max)


def from_str(
    text: str,
    acceptor: bool | None = None,
    num_aux_labels: int | None = None,
    aux_label_names: Sequence[str] | None = None,
    ragged_label_names: Sequence[str] = (),
    openfst: bool = False,
) -> Fsa:
    """Read k2's text: lines of source, destination, label, any outputs and score, and then the final state alone.

    Args:
        acceptor, num_aux_labels, aux_label_names: How many outputs an arc has. By default, the columns that stand
            between the label and the last one; they are named `aux_labels`, `aux_labels2` and so on.
        ragged_label_names: The names of the outputs that are lists, such as `[ 3 4 ]`, and follow the others.
    """
    if openfst:
        return from_openfst(text, acceptor, num_aux_labels, aux_label_names)
    count = _count_outputs(acceptor, num_aux_labels, aux_label_names)
    return _read_k2(NumberLines.parse(text), count, aux_label_names, ragged_label_names)


def from_openfst(
    text: str,
    acceptor: bool | None = None,
    num_aux_labels: int | None = None,
    aux_label_names: Sequence[str] | None = None,
) -> Fsa:
    """Read OpenFst's text, with numbers for labels, as `fstprint` writes it without symbol tables.

    Args:
        acceptor: By default the columns decide. Four whole numbers on every line could be either, and are refused.
    """
    return _read_openfst(
        NumberLines.parse(text), _count_outputs(acceptor, num_aux_labels, aux_label_names), aux_label_names
    )


def from_either(table: NumberLines, acceptor: bool | None) -> Fsa:
    """Read k2's text or OpenFst's. Only the former has the label -1."""
    read = _read_k2 if (table.column(2) == -1).any() else _read_openfst
    return read(table, _count_outputs(acceptor, None, None), None)


def to_str(fsa: Fsa | FsaVec, openfst: bool = False) -> str:
    """Return k2's text form, or OpenFst's. Of the attributes, both hold `aux_labels` alone."""
    if isinstance(fsa, FsaVec):
        return "".join(f"FsaVec[{index}]:\n{to_str(graph, openfst)}" for index, graph in enumerate(fsa))
    return "".join(openfst_lines(fsa) if openfst else k2_lines(fsa))


def k2_lines(fsa: Fsa) -> Iterator[str]:
    outputs = [fsa.aux_labels] if "aux_labels" in fsa.attributes else []
    yield from format_lines([fsa.sources, fsa.destinations, fsa.labels, *outputs, fsa.weights])
    yield f"{fsa.num_states - 1}\n" if fsa.num_states else ""


def openfst_lines(fsa: Fsa) -> Iterator[str]:
    fst = Fst.from_fsa(fsa)
    finals = np.flatnonzero(fst.final_costs != np.inf)
    arcs = format_lines([fst.sources, fst.destinations, fst.labels, *fst.attributes.values(), fst.costs])
    ends = format_lines([finals, fst.final_costs[finals]])
    # The first line names the start.
    if len(finals) and 0 in fst.sources[:1]:
        return chain(arcs, ends)
    return chain(ends, arcs) if 0 in finals[:1] else iter(())


def _read_k2(table: NumberLines, count: int | None, names: Sequence[str] | None, list_names: Sequence[str] = ()) -> Fsa:
    if not len(table.numbers):
        return Fsa.empty()
    is_last = table.numbers == table.numbers[-1]
    table.refuse(is_last != (table.widths == 1), "the last line, and no other, must be the final state alone")
    final, arcs = int(table.where(is_last).integers(0, "final state")[0]), table.where(~is_last)
    check_num_states(final + 1, len(arcs.numbers))

    num_lists = len(list_names) or int(np.isnan(table.row(0)).sum())
    if count is None or (num_lists and not list_names and not names):
        count = max(int(arcs.widths.max(initial=0)) - 4 - num_lists, 0)
    list_names = list_names or _default_names(count, count + num_lists)
    sources, destinations, outputs = _read_arcs(arcs, names or _default_names(0, count), list_names, lowest=-1)
    labels, scores = arcs.integers(2, "label", -1), arcs.reals(3 + len(outputs), "score")
    arcs.refuse(np.diff(sources, prepend=0) < 0, "arcs must come in the order of their sources")
    arcs.refuse(
        (sources >= final) | (destinations > final), f"the final state, {final}, must be the last, with no arcs"
    )
    arcs.refuse(
        (labels == -1) != (destinations == final), "arcs into the final state, and no others, have the label -1"
    )
    arcs.refuse(scores > _MAX_SCORE, "the score is too high")
    return Fsa(final + 1, sources, destinations, labels, np.where(scores < -_MAX_SCORE, -np.inf, scores), **outputs)


def _read_openfst(table: NumberLines, count: int | None, names: Sequence[str] | None) -> Fsa:
    if not len(table.numbers):
        return Fsa.empty()
    arcs, finals = table.where(table.widths > 2), table.where(table.widths <= 2)
    names = names or _default_names(0, _infer_outputs(arcs) if count is None else count)
    sources, destinations, outputs = _read_arcs(arcs, names, (), lowest=0)
    labels, costs = arcs.integers(2, "label"), arcs.reals(3 + len(outputs), "cost")
    arcs.refuse(abs(costs) > _MAX_SCORE, "an arc's cost must be finite")

    states, state_costs = finals.integers(0, "final state"), finals.reals(1, "final cost")
    finals.refuse(state_costs < -_MAX_SCORE, "the final cost is too low")
    is_final = state_costs <= _MAX_SCORE
    if not is_final.any():
        raise LineError(table.numbers[-1], "the text ends without a final state. Is it cut short?")
    num_states = 1 + int(max(part.max(initial=0) for part in (sources, destinations, states)))
    check_num_states(num_states, len(sources))
    final_costs = np.full(num_states, np.inf, np.float32)
    final_costs[states[is_final]] = state_costs[is_final]
    return Fst(
        int(table.cells[0]), final_costs, sources, destinations, labels, costs.astype(np.float32), outputs
    ).to_fsa()


def _read_arcs(
    arcs: NumberLines, names: Sequence[str], list_names: Sequence[str], lowest: int
) -> tuple[Ints, Ints, dict[str, Any]]:
    """Return the sources, the destinations and the outputs. The weight, which may follow those, is optional."""
    count = len(names) + len(list_names)
    expected = f"expected a source, a destination, a label, {count} outputs and perhaps a weight"
    arcs.refuse((arcs.widths != 3 + count) & (arcs.widths != 4 + count), expected)
    sources, destinations = arcs.integers(0, "source"), arcs.integers(1, "destination")
    outputs = {name: arcs.integers(column, "output", lowest) for column, name in enumerate(names, 3)}
    lists = {name: arcs.ragged(column) for column, name in enumerate(list_names, 3 + len(names))}
    return sources, destinations, outputs | lists


def _count_outputs(acceptor: bool | None, num_aux_labels: int | None, names: Sequence[str] | None) -> int | None:
    count = len(names) if names is not None else num_aux_labels
    if num_aux_labels not in (None, count) or (None not in (acceptor, count) and acceptor == bool(count)):
        raise InputError(f"acceptor={acceptor}, num_aux_labels={num_aux_labels} and aux_label_names={names} disagree.")
    return int(not acceptor) if count is None and acceptor is not None else count


def _infer_outputs(arcs: NumberLines) -> int:
    if (arcs.widths == 4).all() and arcs.is_plain.all():
        doubt = "the last column may be costs or outputs; pass acceptor=True or acceptor=False to say which"
        arcs.refuse(arcs.reals(3, "cost") != 0, doubt)
    return int((arcs.widths > 4).any())


def _default_names(start: int, stop: int) -> list[str]:
    return [f"aux_labels{index + 1 if index else ''}" for index in range(start, stop)]
