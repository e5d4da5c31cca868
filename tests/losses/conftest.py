import itertools
import json

import pytest
import torch

from phonograph import fsa
from phonograph.emissions import Topology, Unit
from phonograph.graphs import Lexicon, create_bigram_phone_lm


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon.from_pronunciations({"A": "a", "B": ["b", "a b"], "<UNK>": "b b"}, ["a", "b", "sil"], "sil")


@pytest.fixture
def hmm():
    """Two looping states for each phone, with a token each."""
    transitions = ((0, 0, -0.5), (0, 1, -1.0), (1, 1, 0.0))
    units = (Unit(name, (2 * i, 2 * i + 1), transitions) for i, name in enumerate(["a", "b", "sil"]))
    return Topology(tuple(units), pause="sil")


@pytest.fixture
def bigram():
    P = create_bigram_phone_lm([1, 2, 3])
    P.scores = torch.randn(P.num_arcs, generator=torch.Generator().manual_seed(0), device="cpu").numpy()
    return P


@pytest.fixture
def scores(backend):
    """Two rows of four frames, not normalised."""
    torch.manual_seed(0)
    return torch.randn(2, 4, 4, dtype=torch.float64, requires_grad=True)


@pytest.fixture
def labellings():
    """Each labelling of the frames, its phone starts, the phones that it spells, and its log score."""

    def enumerate_labellings(frames):
        for tokens in itertools.product(range(frames.shape[1]), repeat=len(frames)):
            starts = [token * (token != before) for before, token in zip((0, *tokens), tokens, strict=False)]
            yield tokens, starts, tuple(filter(None, starts)), frames[range(len(frames)), tokens].sum()

    return enumerate_labellings


@pytest.fixture
def weigh():
    """The log weight of a phone sequence under a dense bigram."""

    def bigram_weight(P, phones):
        arcs = {pair: arc for arc, pair in enumerate(zip(P.sources.tolist(), P.labels.tolist(), strict=True))}
        return sum(P.scores[arcs[pair]].item() for pair in zip((0, *phones), (*phones, -1), strict=True))

    return bigram_weight


@pytest.fixture
def spell():
    """Each way to say some words under the toy lexicon, with its probability."""

    def spellings(words):
        variants = {"A": [(1,)], "B": [(2,), (1, 2)], "<UNK>": [(2, 2)]}
        choices = [[(), (3,)], *(options for word in words for options in (variants[word], [(), (3,)]))]
        return [(sum(parts, ()), 0.5 ** (len(words) + 1)) for parts in itertools.product(*choices)]

    return spellings


@pytest.fixture
def golden(shared):
    """k2's results, with the lexicon and bigram that it used."""
    folder = shared / "data/k2_golden"
    values = json.loads((folder / "golden.json").read_text())
    return values | {"folder": folder, "lexicon": Lexicon(folder), "P": fsa.Fsa.from_str(values["P"])}
