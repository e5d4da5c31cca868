"""H, the transducer from the tokens of frames to the phones that they spell."""

from collections.abc import Iterable, Iterator

import numpy as np

from phonograph.emissions import Topology, Unit
from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable, arc_sort, ctc_topo
from phonograph.fsa.ops.arrange import arc_sort_
from phonograph.fsa.ragged import gather
from phonograph.graphs.disambiguation import get_phone_symbols

# Source, destination, token and score.
_Arc = tuple[int, int, int, float]


def build_topo(topology: Topology, phones: SymbolTable | None = None) -> Fsa:
    """Return the arc-sorted transducer that reads a token a frame, and writes a unit's id on its first frame.

    State 0 stands between units, and loops on the blank if there is one.

    Args:
        phones: Write the ids that this table gives to the units' names, and leave out the units that it lacks.
    """
    if phones is None:
        return _build(dict(enumerate(topology.units, 1)), topology.blank)
    units = {phones[unit.name]: unit for unit in topology.units if unit.name in phones}
    if missing := [phones[phone] for phone in get_phone_symbols(phones) if phone not in units]:
        raise InputError(f"The topology has no unit for these phones of the lexicon: {' '.join(missing[:10])}")
    return _build(units, topology.blank)


def build_ctc_topo(tokens: Iterable[int]) -> Fsa:
    """Return CTC's topology: a state for each token, in order, and an arc from each state to every other.

    Token 0 is the blank, and comes first wherever the list has it.
    """
    ids = np.array([*dict.fromkeys([0, *map(int, tokens)]), -1], np.int32)
    topo = ctc_topo(len(ids) - 2)
    topo.labels, topo.aux_labels = gather(ids, topo.labels), gather(ids, topo.aux_labels)
    arc_sort_(topo)
    return topo


def _build(units: dict[int, Unit], blank: int | None) -> Fsa:
    states = _number_states(units.values(), blank)
    final = 1 + max(map(max, states), default=0)
    exits = np.unique([0, *(own[-1] for own in states)])
    arcs = [arc for unit, own in zip(units.values(), states, strict=True) for arc in _inner_arcs(unit, own)]
    arcs += [(state, final, -1, 0.0) for state in exits]
    if blank is not None:
        arcs += [(state, 0, blank, 0.0) for state in exits]
    sources, destinations, tokens, scores = map(np.array, zip(*arcs, strict=True))

    may_enter = np.ones((len(exits), len(units)), bool)
    if blank is not None:
        may_enter = exits[:, None] != [own[-1] for own in states]
    exit_of, unit_of = np.nonzero(may_enter)
    graph, _ = Fsa.from_arcs(
        final + 1,
        np.append(sources, exits[exit_of]),
        np.append(destinations, np.array([own[0] for own in states], int)[unit_of]),
        np.append(tokens, np.array([unit.tokens[0] for unit in units.values()], int)[unit_of]),
        np.append(scores, np.zeros(len(unit_of))),
        aux_labels=np.append(np.minimum(tokens, 0), np.array(list(units), int)[unit_of]),
    )
    return arc_sort(graph)


def _number_states(units: Iterable[Unit], blank: int | None) -> list[list[int]]:
    """Give each state of each unit a state of the graph, which is reached by reading its token."""
    states, count = [], 1
    for unit in units:
        last = len(unit.tokens) - 1
        # After a last state that cannot go on, nothing is left to remember, unless a blank must part equal units.
        forgets = blank is None and all(source != last for source, _, _ in unit.transitions)
        states.append([*range(count, count + last), 0 if forgets else count + last])
        count += last + (not forgets)
    return states


def _inner_arcs(unit: Unit, states: list[int]) -> Iterator[_Arc]:
    for source, destination, score in unit.transitions:
        yield states[source], states[destination], unit.tokens[destination], score
