import numpy as np
import pytest

from phonograph.fsa import Fsa


@pytest.fixture
def random_graph():
    """Graphs with cycles, parallel arcs, dead ends, unreachable states, and arcs back into the start."""

    def build(seed, states=4, arcs=10, tokens=3):
        rng = np.random.default_rng(seed)
        sources = rng.integers(0, states, arcs + 2)
        destinations = [*rng.integers(0, states, arcs), states, states]
        labels = [*rng.integers(0, tokens, arcs), -1, -1]
        return Fsa.from_arcs(states + 1, sources, destinations, labels, rng.normal(size=arcs + 2))[0]

    return build


@pytest.fixture
def chain():
    """Left-to-right graphs whose states loop, with a few jumps over several states."""

    def build(states, tokens, seed=0, jump=7):
        rng = np.random.default_rng(seed)
        arcs = [(state, state + hop) for state in range(states) for hop in (0, 1) if 0 < state + hop < states]
        arcs += [(state, state + jump) for state in range(0, states - jump, 11)]
        sources, destinations = np.array([*arcs, (states - 1, states)]).T
        labels = np.append(rng.integers(0, tokens, states), -1)[destinations]
        return Fsa.from_arcs(states + 1, sources, destinations, labels, -rng.random(len(labels)))[0]

    return build


@pytest.fixture
def all_paths():
    """Every path as a row of arcs, with the final arc last, and the paths' scores."""

    def enumerate_paths(graph, scores):
        paths = [((), 0)]
        for step in range(len(scores) + 1):
            allowed = np.flatnonzero((graph.labels == -1) == (step == len(scores)))
            paths = [
                ((*path, arc), graph.destinations[arc])
                for path, state in paths
                for arc in allowed[graph.sources[allowed] == state]
            ]
        arcs = np.array([path for path, _ in paths], int).reshape(len(paths), len(scores) + 1)
        emitted = scores[np.arange(len(scores)), graph.labels[arcs[:, :-1]]]
        return arcs, graph.weights[arcs].sum(1, dtype=float) + emitted.sum(1, dtype=float)

    return enumerate_paths


@pytest.fixture
def recursion():
    """The textbook recursion over arcs, with `np.logaddexp` for the total or `np.maximum` for the best score."""

    def run(graph, scores, plus):
        inner, weights = graph.labels >= 0, graph.weights.astype(float)
        sources, destinations, labels = graph.sources[inner], graph.destinations[inner], graph.labels[inner]
        alphas = np.where(np.arange(graph.num_states) == 0, 0.0, -np.inf)
        for frame in scores:
            arriving, alphas = alphas[sources] + weights[inner] + frame[labels], np.full_like(alphas, -np.inf)
            plus.at(alphas, destinations, arriving)
        return plus.reduce(alphas[graph.sources[~inner]] + weights[~inner])

    return run
