"""Intersection and composition: the graph whose paths are the pairs of paths that agree on their labels."""

from typing import Any, NamedTuple

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.arc_values import ArcValues, follow
from phonograph.fsa.graph import Fsa
from phonograph.fsa.joined import Joined
from phonograph.fsa.kernel_tools import Arcs, first_arcs, sorted_order
from phonograph.fsa.ops.product_kernel import Side, pair_up
from phonograph.fsa.ops.transducers import expand_outputs
from phonograph.fsa.ragged import Ints, gather
from phonograph.fsa.vector import FsaVec
from phonograph.runtime.tensors import is_tensor

# The products, and their arc maps into each side.
Paired = tuple[Joined, Ints, Ints]


class Operand(NamedTuple):
    """Graphs with their arcs indexed by the labels to match. Index a large graph once, to use it in many products."""

    graphs: Joined
    side: Side

    @classmethod
    def on_inputs(cls, graphs: Fsa | FsaVec | Joined) -> "Operand":
        graphs = graphs if isinstance(graphs, Joined) else Joined.of(graphs)
        return cls._on(graphs, graphs.labels)

    @classmethod
    def on_outputs(cls, graphs: Fsa | FsaVec) -> "Operand":
        """Index graphs whose outputs are flat. An acceptor writes what it reads."""
        joined = Joined.of(graphs)
        outputs = np.where(joined.labels == -1, joined.labels, joined.columns.get("aux_labels", joined.labels))
        if ((outputs < 0) != (joined.labels < 0)).any():
            raise InputError("Only the arcs into the final state may have a negative output.")
        return cls._on(joined, outputs)

    @classmethod
    def _on(cls, graphs: Joined, labels: Ints) -> "Operand":
        arcs, order = _index(graphs, labels)
        arcs = Arcs(arcs.offsets, gather(arcs.labels, order), gather(arcs.destinations, order))
        return cls(graphs, Side(graphs.state_offsets, arcs, order))


def intersect(a_fsa: Any, b_fsa: Any, treat_epsilons_specially: bool = True, ret_arc_maps: bool = False) -> Any:
    """Return the graph of the label sequences that both accept, with their scores added.

    Each pair of paths gives exactly one path, so totals are exact. Neither graph needs sorting, and the result may
    have dead ends, which `connect` drops. It has the attributes of both; numbers of the same name are added.

    Args:
        a_fsa, b_fsa: Graphs or vectors. Vectors are paired in order; a single graph goes with each of the other side.
        treat_epsilons_specially: If false, 0 is matched like any other label.
        ret_arc_maps: Also return the arc maps into `a_fsa` and `b_fsa`, with -1 where that graph stood still.
    """
    paired = intersect_all(Operand.on_inputs(a_fsa), Operand.on_inputs(b_fsa), treat_epsilons_specially)
    return _as_given(paired, a_fsa, b_fsa, ret_arc_maps)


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
    flat, origins = expand_outputs(a_fsa, ret_arc_map=True)
    a, b = Operand.on_outputs(flat), Operand.on_inputs(b_fsa)
    graphs, a_map, b_map = _pair(a, b, treat_epsilons_specially)
    left, right = a.graphs, b.graphs
    del a, b  # The indexes are let go before memory peaks.
    graphs = _composed(graphs, left, a_map, right, b_map, inner_labels)
    a_map = follow(origins + 1, a_map) - 1 if ret_arc_maps and flat is not a_fsa else a_map
    return _as_given((graphs, a_map, b_map), a_fsa, b_fsa, ret_arc_maps)


def intersect_all(a: Operand, b: Operand, skip_epsilons: bool = True) -> Paired:
    """Intersect graphs that are indexed on their inputs."""
    graphs, a_map, b_map = _pair(a, b, skip_epsilons)
    columns = _merge(a.graphs.columns, a_map, b.graphs.columns, b_map)
    return graphs._replace(columns=columns, extras=b.graphs.extras | a.graphs.extras), a_map, b_map


def compose_all(a: Operand, b: Operand, inner_labels: str | None = None, *, sort: bool = False) -> Paired:
    """Compose graphs that are indexed on their outputs with graphs that are indexed on their inputs."""
    graphs, a_map, b_map = _pair(a, b, skip_epsilons=True)
    if sort:
        order = _index(graphs, graphs.labels)[1]
        graphs = graphs._replace(destinations=gather(graphs.destinations, order), labels=gather(graphs.labels, order))
        a_map, b_map = gather(a_map, order), gather(b_map, order)
    return _composed(graphs, a.graphs, a_map, b.graphs, b_map, inner_labels), a_map, b_map


def compose_operands(a: Operand, b: Operand) -> tuple[Fsa, Ints, Ints]:
    """Compose one graph with another, as `compose_all` does."""
    graphs, a_map, b_map = compose_all(a, b)
    return graphs.split()[0], a_map, b_map


def _index(graphs: Joined, labels: Ints) -> tuple[Arcs, Ints]:
    """Return the arcs with these labels, and the order that sorts them."""
    offsets = first_arcs(graphs.state_offsets, graphs.arc_offsets, graphs.sources)
    arcs = Arcs(offsets, labels.view(np.uint32), graphs.destinations)
    return arcs, sorted_order(arcs)


def _pair(a: Operand, b: Operand, skip_epsilons: bool) -> Paired:
    """Return the products with their states and labels, but no columns yet."""
    counts = len(a.side.state_offsets) - 1, len(b.side.state_offsets) - 1
    if counts[0] != counts[1] and 1 not in counts:
        raise InputError(f"A vector of {counts[0]} graphs cannot be paired with one of {counts[1]}.")
    count = counts[1] if counts[0] == 1 else counts[0]
    states, arcs, pairs = pair_up(a.side, b.side, count, bool(skip_epsilons))
    labels = follow(a.graphs.labels, pairs.a_arcs)
    return Joined(states, arcs, pairs.sources, pairs.destinations, labels, {}, {}), pairs.a_arcs, pairs.b_arcs


def _composed(graphs: Joined, a: Joined, a_map: Ints, b: Joined, b_map: Ints, inner_labels: str | None) -> Joined:
    a_values = _without(a.columns, "aux_labels", inner_labels)
    b_values = {"aux_labels": b.labels, **b.columns} | ({inner_labels: b.labels} if inner_labels else {})
    extras = _without(b.extras, "labels_sym") | _without(a.extras, "aux_labels_sym")
    return graphs._replace(columns=_merge(a_values, a_map, b_values, b_map), extras=extras)


def _without(values: dict[str, Any], *unwanted: str | None) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in unwanted}


def _merge(a_values: dict[str, ArcValues], a_map: Ints, b_values: dict[str, ArcValues], b_map: Ints) -> dict[str, Any]:
    merged = {name: follow(values, a_map) for name, values in a_values.items()}
    for name, values in b_values.items():
        if name not in merged:
            merged[name] = follow(values, b_map)
        elif not (arc_values.is_real(values) and arc_values.is_real(merged[name])):
            raise InputError(f"Both graphs have the labels {name!r}, which cannot be added. Rename or delete one.")
        elif is_tensor(values) or is_tensor(merged[name]):
            merged[name] = arc_values.add(merged[name], follow(values, b_map))
        else:
            merged[name] += follow(values, b_map)  # In place, since memory peaks here.
    return merged


def _as_given(paired: Paired, a: Fsa | FsaVec, b: Fsa | FsaVec, ret_arc_maps: bool) -> Any:
    """Return a vector if either side was one."""
    graphs, a_map, b_map = paired
    result = graphs.split()[0] if isinstance(a, Fsa) and isinstance(b, Fsa) else FsaVec.from_joined(graphs)
    return (result, a_map, b_map) if ret_arc_maps else result
