"""Determinization, and its cousin that keeps every path."""

from enum import Enum

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import arcs_of
from phonograph.fsa.ops.arrange import connect, select
from phonograph.fsa.ops.determinize_kernel import UNIT, Input, build_subsets
from phonograph.fsa.ragged import Ragged
from phonograph.fsa.vector import operation
from phonograph.runtime.tensors import is_tensor

# Scores are summed in fixed point, and one beyond this could overflow.
MAX_SCORE = 1e9


class DeterminizeWeightPushingType(Enum):
    """k2's choices of where along a path `determinize` puts its score. No choice changes the path's total."""

    kTropicalWeightPushing = 0
    kLogWeightPushing = 1
    kNoWeightPushing = 2


@operation
def determinize(
    fsa: Fsa, weight_pushing_type: DeterminizeWeightPushingType | None = None, *, max_bytes: int | None = None
) -> tuple[Fsa, Ragged]:
    """Return a graph with one path for each sequence of labels: the best one, with its score and its attributes.

    As in k2, epsilon counts as a label, and attributes that are labels become ragged. Scores move toward the start,
    unless they are learnable. The arc map leaves out the arcs that have neither an attribute nor a gradient to carry.

    Args:
        weight_pushing_type: Accepted for k2's sake.
        max_bytes: How much working memory to try with; by default 256 MB, and 400 bytes for each arc.

    Raises:
        InputError: If that is not enough. Some graphs with cycles have no deterministic form.
    """
    possible, possible_map = select(fsa, np.flatnonzero(~(fsa.weights < -MAX_SCORE)))
    useful, useful_map = connect(possible, ret_arc_map=True)
    graph, paths = _merge(useful, np.zeros(useful.num_arcs, bool), best_only=True, max_bytes=max_bytes)
    return graph, Ragged(paths.offsets, possible_map[useful_map][paths.values])


@operation
def share_prefixes(fsa: Fsa, shareable: NDArray[np.bool_]) -> tuple[Fsa, Ragged]:
    """Merge the shareable arcs that leave a state with the same label, as `determinize` does, but drop no path.

    This always ends if the shareable arcs form no cycle, and keeps total scores as well as best ones.
    """
    return _merge(fsa, ~shareable | (fsa.labels == -1), best_only=False)


def _merge(fsa: Fsa, alone: NDArray[np.bool_], best_only: bool, max_bytes: int | None = None) -> tuple[Fsa, Ragged]:
    if not fsa.num_arcs:
        return fsa, Ragged.from_lists([])
    if not (fsa.weights <= MAX_SCORE).all():
        raise InputError(f"Arc {np.argmin(fsa.weights <= MAX_SCORE)} has a score that is NaN or above {MAX_SCORE:g}.")
    arcs = arcs_of(fsa)
    scores = np.rint(np.maximum(fsa.weights, -MAX_SCORE) * UNIT).astype(np.int64)
    graph = Input(
        arcs._replace(labels=(arcs.labels << 1 | alone).view(np.uint32)), scores, _carries_something(fsa), best_only
    )
    num_states, output, paths = build_subsets(graph, max_bytes or (256 << 20) + 400 * fsa.num_arcs)
    merged = fsa.derive(num_states, output.sources, output.destinations, fsa.labels[output.examples], paths)
    if not fsa.requires_grad:
        merged.scores = output.scores
    return merged, paths


def _carries_something(fsa: Fsa) -> NDArray[np.bool_]:
    carries = np.zeros(fsa.num_arcs, bool) | fsa.requires_grad
    for values in fsa.attributes.values():
        if isinstance(values, Ragged):
            carries |= values.lengths > 0
        else:
            carries |= is_tensor(values) or values != 0
    return carries
