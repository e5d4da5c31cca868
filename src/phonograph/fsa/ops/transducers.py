"""The output side of a graph: one label an arc in place of lists, and swapping it with the input side."""

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.disjoint_union import ignores_start
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ragged import Ints, Ragged, offsets_of
from phonograph.fsa.vector import operation


def flat_outputs(fsa: Fsa) -> Ints:
    """Return the one label that each arc writes: -1 for a final arc, and an acceptor's own label."""
    return np.where(fsa.labels == -1, fsa.labels, fsa.attributes.get("aux_labels", fsa.labels))


@operation
def expand_outputs(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Make ragged `aux_labels` flat, by turning each arc with several outputs into a chain."""
    if not isinstance(fsa.attributes.get("aux_labels"), Ragged):
        return fsa, np.arange(fsa.num_arcs, dtype=np.int32)
    outputs, is_final = fsa.aux_labels.remove_values_leq(0), fsa.labels == -1
    lengths = np.maximum(outputs.lengths + is_final, 1)
    chains = offsets_of(lengths)
    firsts, lasts = chains[:-1], chains[1:] - 1

    # A chain's inner states follow its source, which keeps a sorted graph sorted.
    inner_before = chains - np.arange(len(chains))
    numbers = np.arange(fsa.num_states) + inner_before[fsa.offsets[:-1]]
    owners = np.repeat(np.arange(fsa.num_arcs), lengths)
    sources = fsa.sources[owners] + np.arange(len(owners)) - owners
    destinations = sources + 1
    sources[firsts], destinations[lasts] = numbers[fsa.sources], numbers[fsa.destinations]

    labels, written = np.zeros((2, len(owners)), np.int32)
    labels[np.where(is_final, lasts, firsts)] = fsa.labels
    written[(firsts - outputs.offsets[:-1])[outputs.rows] + np.arange(len(outputs.values))] = outputs.values
    written[lasts[is_final]] = -1
    arc_map = np.full(len(owners), -1, np.int32)
    arc_map[np.where(is_final, lasts, firsts)] = np.arange(fsa.num_arcs)

    order = np.argsort(sources, kind="stable")
    num_states = fsa.num_states + inner_before[-1]
    graph = fsa.derive(num_states, sources[order], destinations[order], labels[order], arc_map[order])
    graph.aux_labels = written[order]
    return graph, arc_map[order]


@operation
@ignores_start
def invert(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Swap `labels` with `aux_labels`, and their symbol tables likewise. As in k2, the result may share the scores."""
    if "aux_labels" not in fsa.attributes:
        raise InputError("Only a transducer can be inverted, and this graph has no aux_labels.")
    flat, arc_map = expand_outputs(fsa, ret_arc_map=True)
    inverse = flat.replace(labels=flat_outputs(flat), aux_labels=flat.labels.copy())
    other_side = {"labels_sym": "aux_labels_sym", "aux_labels_sym": "labels_sym"}
    inverse.extras = {other_side.get(name, name): value for name, value in fsa.extras.items()}
    inverse.check()
    return inverse, arc_map
