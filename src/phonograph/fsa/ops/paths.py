"""The best path and the total score of a graph on its own. With frames to fit, see `fsa.search`."""

from typing import Any, NamedTuple

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import NONE, Arcs, arcs_of, kernel
from phonograph.fsa.ops.arrange import coaccessible, connect, topological_order
from phonograph.fsa.ragged import Doubles, Ints
from phonograph.fsa.tensor_like import ArcArray
from phonograph.fsa.vector import FsaVec, operation
from phonograph.runtime.tensors import import_torch, is_tensor


class Total(NamedTuple):
    """A graph's score, and each arc's share in it: its posterior, which is also the score's gradient."""

    score: float
    posteriors: Doubles


@operation
def shortest_path(fsa: Fsa) -> tuple[Fsa, Ints]:
    """Return the path of the highest score as a linear graph, or the empty graph if there is none."""
    arcs = _best_arcs(fsa)
    states = np.arange(len(arcs) + bool(len(arcs)))
    return fsa.derive(len(states), states[:-1], states[1:], fsa.labels[arcs], arcs), arcs


def get_tot_scores(fsa: Fsa | FsaVec, use_double_scores: bool = True, log_semiring: bool = True) -> Any:
    """Return each graph's log of the summed weight of its paths, or without `log_semiring` its best path's score.

    The result has an entry for each graph, -inf where there is no path. It is a tensor, with a gradient, if the scores
    are one.
    """
    graphs = [fsa] if isinstance(fsa, Fsa) else list(fsa)
    totals = [sum_paths(graph) if log_semiring else _best_total(graph) for graph in graphs]
    scores = np.array([total.score for total in totals], np.float64 if use_double_scores else np.float32)
    tensor = next((graph.scores for graph in graphs if is_tensor(graph.scores)), None)
    if tensor is None:
        return scores.view(ArcArray)
    torch = import_torch()
    result = torch.as_tensor(scores, device=tensor.device)
    slopes = [
        _tangent(graph, total) if graph.requires_grad else tensor.new_zeros(())
        for graph, total in zip(graphs, totals, strict=True)
    ]
    return result + torch.stack(slopes)


def sum_paths(fsa: Fsa) -> Total:
    """Sum over the paths of a graph whose only cycles are self-loops."""
    order = topological_order(fsa)
    if order is None:
        useful, arc_map = connect(fsa.detach(), ret_arc_map=True)
        if useful.num_arcs == fsa.num_arcs:
            raise InputError("The total score takes a graph without cycles. Its best path's score takes any.")
        total = sum_paths(useful)
        return Total(total.score, np.bincount(arc_map, total.posteriors, fsa.num_arcs).astype(np.float64))
    if not fsa.num_arcs:
        return Total(-np.inf, np.zeros(0))
    scores = _doubles(fsa)
    forward, backward = _sweep(arcs_of(fsa), scores, _loop_gains(fsa, scores), order)
    if backward[0] == -np.inf:
        return Total(-np.inf, np.zeros(fsa.num_arcs))
    return Total(float(backward[0]), np.exp(forward[fsa.sources] + scores + backward[fsa.destinations] - backward[0]))


def _loop_gains(fsa: Fsa, scores: Doubles) -> Doubles:
    """Return the log of what each state's self-loops, taken any number of times, multiply a path by."""
    loops = fsa.sources == fsa.destinations
    if not loops.any():
        return np.zeros(fsa.num_states)
    weights = np.bincount(fsa.sources[loops], np.exp(scores[loops]), fsa.num_states) * coaccessible(fsa)
    if weights.max() >= 1:
        raise InputError(f"The total score is infinite: the self-loops of state {weights.argmax()} weigh 1 or more.")
    return -np.log1p(-weights)


def _tangent(fsa: Fsa, total: Total) -> Any:
    """Return a zero whose gradient with respect to the graph's scores is that of the total."""
    used = np.flatnonzero(total.posteriors)
    scores = fsa.scores[used]
    return ((scores - scores.detach()) * scores.new_tensor(total.posteriors[used])).sum()


def _doubles(fsa: Fsa) -> Doubles:
    scores = fsa.scores.detach().cpu().double().numpy() if is_tensor(fsa.scores) else fsa.scores
    if not (scores < np.inf).all():
        raise InputError(f"Arc {np.argmin(scores < np.inf)} has a score that is NaN or infinitely good.")
    return np.ascontiguousarray(scores, np.float64)


def _best_total(fsa: Fsa) -> Total:
    arcs = _best_arcs(fsa)
    score = _doubles(fsa)[arcs].sum() if len(arcs) else -np.inf
    return Total(float(score), np.bincount(arcs, minlength=fsa.num_arcs).astype(np.float64))


def _best_arcs(fsa: Fsa) -> Ints:
    if not fsa.num_arcs:
        return np.zeros(0, np.int32)
    order = topological_order(fsa)
    scores = np.where(coaccessible(fsa)[fsa.destinations], _doubles(fsa), -np.inf)
    last_arcs, bounded = _relax(
        arcs_of(fsa), scores, np.arange(fsa.num_states, dtype=np.int32) if order is None else order
    )
    if not bounded:
        raise InputError("A cycle of this graph raises the score, so that no path is the best.")
    return _trace(last_arcs, fsa.sources)


@kernel
def _trace(last_arcs: Ints, sources: Ints) -> Ints:
    """Follow the last arcs back from the final state."""
    path, first, arc = np.empty(len(last_arcs), np.int32), len(last_arcs), last_arcs[-1]
    while arc != NONE and first:
        first -= 1
        path[first], arc = arc, last_arcs[sources[arc]]
    return path[first:]


@kernel
def _relax(arcs: Arcs, scores: Doubles, order: Ints) -> tuple[Ints, bool]:
    """Bellman and Ford's algorithm: return each state's best last arc. A topological order takes one pass."""
    num_states = len(arcs.offsets) - 1
    best, last_arcs = np.full(num_states, -np.inf), np.full(num_states, NONE, np.int32)
    lengths, is_queued = np.zeros(num_states, np.int32), np.zeros(num_states, np.bool_)
    queue = np.empty(num_states, np.int32)
    for position, state in enumerate(order):
        queue[position], is_queued[state] = state, True
    best[0], done, queued = 0.0, 0, len(order)
    while done < queued:
        state = queue[done % num_states]
        is_queued[state], done = False, done + 1
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            destination = arcs.destinations[arc]
            # The margin keeps rounding from making a cycle of score 0 look like a gain.
            if best[state] + scores[arc] > best[destination] + 1e-9:
                best[destination], last_arcs[destination] = best[state] + scores[arc], arc
                lengths[destination] = lengths[state] + 1
                if lengths[destination] >= num_states:
                    return last_arcs, False
                if not is_queued[destination]:
                    queue[queued % num_states], is_queued[destination] = destination, True
                    queued += 1
    return last_arcs, True


@kernel
def _sweep(arcs: Arcs, scores: Doubles, gains: Doubles, order: Ints) -> tuple[Doubles, Doubles]:
    """Return the log weight of the paths from the start to each state, and from each state to the end."""
    forward, backward = np.full(len(gains), -np.inf), np.full(len(gains), -np.inf)
    forward[0], backward[-1] = 0.0, 0.0
    for state in order:
        forward[state] += gains[state]
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            destination = arcs.destinations[arc]
            if destination != state:
                forward[destination] = np.logaddexp(forward[destination], forward[state] + scores[arc])
    for state in order[::-1]:
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            destination = arcs.destinations[arc]
            if destination != state:
                backward[state] = np.logaddexp(backward[state], backward[destination] + scores[arc])
        backward[state] += gains[state]
    return forward, backward
