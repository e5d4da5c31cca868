from collections import defaultdict

import numpy as np
import pytest

from phonograph.fsa import Fsa, Ragged


class Enumeration:
    """Small random graphs, and their paths listed one by one."""

    @staticmethod
    def random(seed, *, cyclic=False, epsilons=True, outputs=True):
        """Only arcs with a label on both sides lead back, so each sequence has finitely many paths."""
        rng = np.random.default_rng(seed)
        final = int(rng.integers(2, 6))
        arcs = [(state, final, -1, -1) for state in rng.integers(final, size=3)]
        for _ in range(rng.integers(3, 11)):
            source, destination = sorted(rng.choice(final, 2, replace=False))
            label, output = rng.integers(not epsilons, 3), rng.integers(3)
            if cyclic and label and output and rng.random() < 0.4:
                source, destination = destination, rng.choice([source, destination])
            arcs.append((source, destination, label, output))
        *structure, written = rng.permutation(arcs).T
        attributes = {"aux_labels": written} if outputs else {}
        return Fsa.from_arcs(final + 1, *structure, -rng.random(len(arcs)), **attributes)[0]

    @staticmethod
    def paths(graph, longest=4):
        """Map each pair of input and output to the sorted scores of its paths."""
        found = defaultdict(list)
        outputs = Ragged.of(graph.attributes.get("aux_labels", graph.labels)).tolist()
        stack = [(0, (), (), 0.0)] if graph.num_states else []
        while stack:
            state, read, written, score = stack.pop()
            if state == graph.num_states - 1:
                found[read, written].append(score)
            for arc in np.flatnonzero(graph.sources == state):
                more_read = read + tuple(label for label in [int(graph.labels[arc])] if label > 0)
                more_written = written + tuple(label for label in outputs[arc] if label > 0)
                if max(len(more_read), len(more_written)) <= longest:
                    stack.append((graph.destinations[arc], more_read, more_written, score + graph.weights[arc]))
        return {key: sorted(scores) for key, scores in found.items()}

    @staticmethod
    def assert_same(found, expected):
        assert found.keys() == expected.keys()
        for key, scores in expected.items():
            assert found[key] == pytest.approx(sorted(scores), abs=1e-5)


@pytest.fixture(scope="session")
def brute():
    return Enumeration
