import math
from collections import defaultdict

import numpy as np
import pytest

from phonograph.graphs import Lexicon


@pytest.fixture(scope="session")
def pronunciations():
    """Homophones, a prefix, variants and a repeated phone, with their probabilities."""
    return {
        "<UNK>": {"b b": 1.0},
        "A": {"a": 1.0},
        "AB": {"a b": 1.0, "b a": 0.25},
        "B": {"b": 1.0},
        "BE": {"b": 0.5},
    }


@pytest.fixture(scope="session")
def lexicon(pronunciations):
    entries = {word: [(p.split(), math.log(w)) for p, w in own.items()] for word, own in pronunciations.items()}
    return Lexicon.from_pronunciations(entries, pause="SIL", pause_probability=0.3)


@pytest.fixture(scope="session")
def sayings(pronunciations, lexicon):
    """Return a function from words to the weight of each sequence of phone ids that says them."""

    def say(words):
        pause = {"": 0.7, "SIL": 0.3}
        weights = {(): 1.0}
        for choices in [pause, *(part for word in words for part in (pronunciations[word], pause))]:
            weights, before = defaultdict(float), weights
            for said, weight in before.items():
                for phones, factor in choices.items():
                    weights[said + tuple(lexicon.phones[phone] for phone in phones.split())] += weight * factor
        return weights

    return say


@pytest.fixture(scope="session")
def total():
    """Return the plain forward recursion over a graph whose arcs each take a frame."""

    def forward(graph, scores):
        weights, inner = np.exp(graph.weights.astype(float)), graph.labels >= 0
        alpha = np.eye(1, graph.num_states)[0]
        for frame in np.exp(scores):
            flow = alpha[graph.sources] * weights * frame[graph.labels] * inner
            alpha = np.bincount(graph.destinations, flow, graph.num_states)
        return (alpha[graph.sources] * weights)[~inner].sum()

    return forward
