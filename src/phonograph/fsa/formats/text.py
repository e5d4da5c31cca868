"""The text forms of k2 and of OpenFst: a line for each arc, and lines for the final states."""

import re
from collections.abc import Sequence

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.formats.openfst import Fst
from phonograph.fsa.formats.table import LineError, Table, check_num_states, format_lines, join_lines
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ragged
from phonograph.fsa.vector import FsaVec

_LIST = re.compile(r"\[[^\[\]\r\n]*\]")
_LIST_CELL = re.compile(r"\[((?:,-?[0-9]{1,9})*)\]")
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
    table = Table.parse(_LIST.sub(lambda match: f" [{''.join(f',{item}' for item in match[0][1:-1].split())}] ", text))
    if not table.rows:
        return Fsa.empty()
    is_last = np.arange(len(table.rows)) == len(table.rows) - 1
    table.refuse(is_last != (table.widths == 1), "the last line, and no other, must be the final state alone")
    final, arcs = int(table.where(is_last).integers(0, "final state")[0]), table.where(~is_last)
    check_num_states(final + 1, len(arcs.rows))

    num_lists = len(ragged_label_names) or sum(cell[0] == "[" for cell in table.rows[0])
    count = _count_outputs(acceptor, num_aux_labels, aux_label_names)
    if count is None or (num_lists and not ragged_label_names and not aux_label_names):
        count = max(int(arcs.widths.max(initial=0)) - 4 - num_lists, 0)
    names = [*(aux_label_names or _default_names(0, count))]
    list_names = ragged_label_names or _default_names(count, count + num_lists)
    score_column = _check_widths(arcs, count + num_lists)

    sources, destinations = arcs.integers(0, "source"), arcs.integers(1, "destination")
    labels, scores = arcs.integers(2, "label", -1), arcs.reals(score_column, "score")
    arcs.refuse(np.diff(sources, prepend=0) < 0, "arcs must come in the order of their sources")
    arcs.refuse(
        (sources >= final) | (destinations > final), f"the final state, {final}, must be the last, with no arcs"
    )
    arcs.refuse(
        (labels == -1) != (destinations == final), "arcs into the final state, and no others, have the label -1"
    )
    arcs.refuse(scores > _MAX_SCORE, "the score is too high")
    outputs = {name: arcs.integers(column, "output", -1) for column, name in enumerate(names, 3)}
    lists = {name: _read_lists(arcs, column) for column, name in enumerate(list_names, 3 + count)}
    return Fsa(
        final + 1, sources, destinations, labels, np.where(scores < -_MAX_SCORE, -np.inf, scores), **outputs, **lists
    )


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
    table = Table.parse(text)
    if not table.rows:
        return Fsa.empty()
    arcs, finals = table.where(table.widths > 2), table.where(table.widths <= 2)
    count = _count_outputs(acceptor, num_aux_labels, aux_label_names)
    count = _infer_outputs(arcs) if count is None else count
    cost_column = _check_widths(arcs, count)
    sources, destinations = arcs.integers(0, "source"), arcs.integers(1, "destination")
    labels, costs = arcs.integers(2, "label"), arcs.reals(cost_column, "cost")
    arcs.refuse(abs(costs) > _MAX_SCORE, "an arc's cost must be finite")
    outputs = {
        name: arcs.integers(column, "output")
        for column, name in enumerate(aux_label_names or _default_names(0, count), 3)
    }

    states, state_costs = finals.integers(0, "final state"), finals.reals(1, "final cost")
    finals.refuse(state_costs < -_MAX_SCORE, "the final cost is too low")
    is_final = state_costs <= _MAX_SCORE
    if not is_final.any():
        raise LineError(table.numbers[-1], "the text ends without a final state. Is it cut short?")
    num_states = 1 + int(max(part.max(initial=0) for part in (sources, destinations, states)))
    check_num_states(num_states, len(sources))
    final_costs = np.full(num_states, np.inf, np.float32)
    final_costs[states[is_final]] = state_costs[is_final]
    start = int(float(table.rows[0][0]))
    return Fst(start, final_costs, sources, destinations, labels, costs.astype(np.float32), outputs).to_fsa()


def to_str(fsa: Fsa | FsaVec, openfst: bool = False) -> str:
    """Return k2's text form, or OpenFst's. Of the attributes, both hold `aux_labels` alone."""
    if isinstance(fsa, FsaVec):
        return "".join(f"FsaVec[{index}]:\n{to_str(graph, openfst)}" for index, graph in enumerate(fsa))
    if openfst:
        return to_openfst(fsa)
    columns: list[arc_values.ArcValues] = [fsa.sources, fsa.destinations, fsa.labels]
    if isinstance(outputs := fsa.attributes.get("aux_labels"), Ragged):
        columns.append([" ".join(["[", *map(str, row), "]"]) for row in outputs.tolist()])
    elif outputs is not None:
        columns.append(outputs)
    return join_lines(format_lines([*columns, fsa.weights]), [str(fsa.num_states - 1)] * bool(fsa.num_states))


def to_openfst(fsa: Fsa) -> str:
    fst = Fst.from_fsa(fsa)
    finals = np.flatnonzero(fst.final_costs != np.inf)
    arcs = format_lines([fst.sources, fst.destinations, fst.labels, *fst.attributes.values(), fst.costs])
    ends = format_lines([finals, fst.final_costs[finals]])
    # The first line names the start.
    if ends and arcs and fst.sources[0] == 0:
        return join_lines(arcs, ends)
    return join_lines(ends, arcs) if ends and finals[0] == 0 else ""


def _count_outputs(acceptor: bool | None, num_aux_labels: int | None, names: Sequence[str] | None) -> int | None:
    count = len(names) if names is not None else num_aux_labels
    if num_aux_labels not in (None, count) or (None not in (acceptor, count) and acceptor == bool(count)):
        raise InputError(f"acceptor={acceptor}, num_aux_labels={num_aux_labels} and aux_label_names={names} disagree.")
    return int(not acceptor) if count is None and acceptor is not None else count


def _infer_outputs(arcs: Table) -> int:
    widths = arcs.widths
    if len(widths) and (widths == 4).all() and all(row[3].isdigit() for row in arcs.rows):
        doubt = "the last column may be costs or outputs; pass acceptor=True or acceptor=False to say which"
        arcs.refuse(arcs.reals(3, "cost") != 0, doubt)
    return int((widths > 4).any())


def _default_names(start: int, stop: int) -> list[str]:
    return [f"aux_labels{index + 1 if index else ''}" for index in range(start, stop)]


def _check_widths(arcs: Table, num_outputs: int) -> int:
    """Return the column of the optional weight."""
    column, widths = 3 + num_outputs, arcs.widths
    expected = f"expected a source, a destination, a label, {num_outputs} outputs and perhaps a weight"
    arcs.refuse((widths < column) | (widths > column + 1), expected)
    return column


def _read_lists(arcs: Table, column: int) -> Ragged:
    cells = [_LIST_CELL.fullmatch(row[column]) for row in arcs.rows]
    arcs.refuse(np.array([cell is None for cell in cells], bool), "expected a list of labels, such as [ 3 4 ]")
    return Ragged.from_lists([list(map(int, cell[1].split(",")[1:])) for cell in cells if cell])
