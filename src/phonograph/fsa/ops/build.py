"""Graphs made from scratch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.graph import Fsa
from phonograph.fsa.joined import Joined
from phonograph.fsa.vector import FsaVec
from phonograph.runtime.tensors import to_list

Labels = Sequence[int] | Sequence[Sequence[int]]


def linear_fsa(labels: Labels, device: Any = None) -> Any:
    """Return the graph that accepts these labels alone; for a list of lists, a vector of such graphs."""
    rows = to_list(labels)
    is_vector = bool(rows and np.ndim(rows[0]))
    chains = Joined.chains(rows if is_vector else [rows])
    if (chains.labels < 0).sum() >= len(chains.arc_offsets):
        raise InputError("A linear graph takes labels of 0 or more. Leave out the final -1.")
    return (FsaVec.from_joined(chains) if is_vector else chains.split()[0]).to(device)


def linear_fst(labels: Labels, aux_labels: Labels) -> Any:
    """Return what `linear_fsa` does, with an output for each label."""
    graphs, outputs = linear_fsa(labels), linear_fsa(aux_labels)
    if not np.array_equal(graphs.sources, outputs.sources):
        raise InputError("A linear transducer takes as many aux_labels as labels.")
    graphs.aux_labels = outputs.labels
    return graphs


def ctc_topo(max_token: int, modified: bool = False, device: Any = None) -> Fsa:
    """Return CTC's topology over the tokens up to `max_token`, with 0 as the blank: frames in, tokens out.

    Args:
        modified: Need no blank between equal tokens, and so only 4 arcs for each token rather than one for each pair.
    """
    states = np.arange(max_token + 1, dtype=np.int32)
    final, tokens = len(states), states[1:]
    if modified:
        hub = np.zeros_like(tokens)
        arcs = [([0, 0], [0, final], [0, -1], [0, -1]), (hub, hub, tokens, tokens), (hub, tokens, tokens, tokens)]
        arcs += [(tokens, tokens, tokens, hub), (tokens, hub, tokens, hub)]
        *structure, outputs = map(np.concatenate, zip(*arcs, strict=True))
        return Fsa.from_arcs(final + 1, *structure, aux_labels=outputs)[0].to(device)
    sources, destinations = np.repeat(states, final + 1), np.tile(np.arange(final + 1, dtype=np.int32), final)
    labels = np.where(destinations == final, -1, destinations)
    topo = Fsa(final + 1, sources, destinations, labels, aux_labels=np.where(sources == destinations, 0, labels))
    return topo.to(device)
