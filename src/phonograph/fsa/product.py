"""Intersection and composition: the graph whose paths are the pairs of paths that agree on their labels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa._kernels import Arcs, arcs_of, sorted_order
from phonograph.fsa._product_kernel import pair_up
from phonograph.fsa.arc_values import ArcValues, follow
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints
from phonograph.fsa.transducers import expand_outputs, flat_outputs
from phonograph.fsa.vector import FsaVec

Paired = tuple[Fsa, Ints, Ints]


class Structure(NamedTuple):
    num_states: int
    sources: Ints
    destinations: Ints


class Operand(NamedTuple):
    """A graph with its arcs indexed by the labels to match. Index a large graph once, to use it in many products."""

    graph: Fsa
    arcs: Arcs
    order: Ints

    @classmethod
    def on_inputs(cls, graph: Fsa) -> "Operand":
        return cls._on(graph, graph.labels)

    @classmethod
    def on_outputs(cls, graph: Fsa) -> "Operand":
        """Index a graph whose outputs are flat."""
        return cls._on(graph, flat_outputs(graph))

    @classmethod
    def _on(cls, graph: Fsa, labels: Ints) -> "Operand":
        if ((labels < 0) != (graph.labels < 0)).any():
            raise InputError("Only the arcs into the final state may have a negative output.")
        arcs = arcs_of(graph)._replace(labels=labels.view(np.uint32))
        order = sorted_order(arcs)
        return cls(graph, Arcs(arcs.offsets, arcs.labels[order], arcs.destinations[order]), order)


def intersect(a_fsa: Any, b_fsa: Any, treat_epsilons_specially: bool = True, ret_arc_maps: bool = False) -> Any:
    """Return the graph of the label sequences that both accept, with their scores added.

    Each pair of paths gives exactly one path, so totals are exact. Neither graph needs sorting, and the result may
    have dead ends, which `connect` drops. It has the attributes of both; numbers of the same name are added.

    Args:
        a_fsa, b_fsa: Graphs or vectors. Vectors are paired in order; a single graph goes with each of the other side.
        treat_epsilons_specially: If false, 0 is matched like any other label.
        ret_arc_maps: Also return the arc maps into `a_fsa` and `b_fsa`, with -1 where that graph stood still.
    """

    def pair(a: Fsa, b: Fsa) -> Paired:
        return intersect_operands(Operand.on_inputs(a), Operand.on_inputs(b), treat_epsilons_specially)

    return _over_vectors(pair, a_fsa, b_fsa, ret_arc_maps)


def compose(
    a_fsa: Any,
    b_fsa: Any,
    treat_epsilons_specially: bool = True,
    inner_labels: str | None = None,
    ret_arc_maps: bool = False,
) -> Any:
    """Return the transducer that feeds the outputs of `a_fsa` to `b_fsa`. An acceptor writes what it reads.

    Args:
        inner_labels: The name of an attribute in which to keep the labels that were matched.

    The other arguments are those of `intersect`.
    """

    def pair(a: Fsa, b: Fsa) -> Paired:
        flat, origins = expand_outputs(a, ret_arc_map=True)
        structure, a_map, b_map = _pair(Operand.on_outputs(flat), Operand.on_inputs(b), treat_epsilons_specially)
        graph = _composed(structure, flat, a_map, b, b_map, inner_labels)
        return graph, (a_map if flat is a else follow(origins + 1, a_map) - 1), b_map

    return _over_vectors(pair, a_fsa, b_fsa, ret_arc_maps)


def intersect_operands(a: Operand, b: Operand, skip_epsilons: bool = True) -> Paired:
    """Intersect two graphs that are indexed on their inputs; return the result and its arc maps."""
    structure, a_map, b_map = _pair(a, b, skip_epsilons)
    values = _merge(a.graph.columns, a_map, b.graph.columns, b_map)
    extras = b.graph.extras | a.graph.extras
    return Fsa(**structure._asdict(), labels=follow(a.graph.labels, a_map), **values, **extras), a_map, b_map


def compose_operands(a: Operand, b: Operand, skip_epsilons: bool = True, inner_labels: str | None = None) -> Paired:
    """Compose a graph indexed on its outputs with one indexed on its inputs; return the result and its arc maps."""
    structure, a_map, b_map = _pair(a, b, skip_epsilons)
    return _composed(structure, a.graph, a_map, b.graph, b_map, inner_labels), a_map, b_map


def _composed(structure: Structure, a: Fsa, a_map: Ints, b: Fsa, b_map: Ints, inner_labels: str | None) -> Fsa:
    a_values = _without(a.columns, "aux_labels", inner_labels)
    b_values = {"aux_labels": b.labels, **b.columns} | ({inner_labels: b.labels} if inner_labels else {})
    values = _merge(a_values, a_map, b_values, b_map)
    extras = _without(b.extras, "labels_sym") | _without(a.extras, "aux_labels_sym")
    return Fsa(**structure._asdict(), labels=follow(a.labels, a_map), **values, **extras)


def _without(values: dict[str, Any], *unwanted: str | None) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in unwanted}


def _merge(a_values: dict[str, ArcValues], a_map: Ints, b_values: dict[str, ArcValues], b_map: Ints) -> dict[str, Any]:
    merged = {name: follow(values, a_map) for name, values in a_values.items()}
    for name, values in b_values.items():
        if name not in merged:
            merged[name] = follow(values, b_map)
        elif arc_values.is_real(values) and arc_values.is_real(merged[name]):
            merged[name] = arc_values.add(merged[name], follow(values, b_map))
        else:
            raise InputError(f"Both graphs have the labels {name!r}, which cannot be added. Rename or delete one.")
    return merged


def _over_vectors(pair: Callable[[Fsa, Fsa], Paired], a: Fsa | FsaVec, b: Fsa | FsaVec, ret_arc_maps: bool) -> Any:
    if isinstance(a, Fsa) and isinstance(b, Fsa):
        return pair(a, b) if ret_arc_maps else pair(a, b)[0]
    left, right = (FsaVec([side] if isinstance(side, Fsa) else side) for side in (a, b))
    if len(left) != len(right) and 1 not in (len(left), len(right)):
        raise InputError(f"A vector of {len(left)} graphs cannot be paired with one of {len(right)}.")
    count = len(right) if len(left) == 1 else len(left)
    results = [pair(left[index % len(left)], right[index % len(right)]) for index in range(count)]
    graphs = FsaVec(result[0] for result in results)
    if not ret_arc_maps:
        return graphs
    return graphs, left.join_arc_maps([r[1] for r in results]), right.join_arc_maps([r[2] for r in results])


def _pair(a: Operand, b: Operand, skip_epsilons: bool) -> tuple[Structure, Ints, Ints]:
    if not (a.graph.num_arcs and b.graph.num_arcs):
        nothing = np.zeros(0, np.int32)
        return Structure(0, nothing, nothing), nothing, nothing
    num_states, pairs = pair_up(a.arcs, a.order, b.arcs, b.order, bool(skip_epsilons))
    return Structure(num_states, pairs.sources, pairs.destinations), pairs.a_arcs, pairs.b_arcs
