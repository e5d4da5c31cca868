"""A toy lang folder, with the totals that k2 computed for it."""

import json
from functools import partial

import numpy as np
import pytest

from phonograph import fsa, graphs


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "data/k2_golden"


@pytest.fixture(scope="module")
def golden(folder):
    return json.loads((folder / "golden.json").read_text())


@pytest.fixture(scope="module")
def weigh(golden, total):
    return partial(total, scores=np.array(golden["log_probs"]))


def test_the_training_graphs_have_k2s_totals(folder, golden, weigh):
    compiler = graphs.MmiTrainingGraphCompiler(graphs.Lexicon(folder), fsa.Fsa.from_str(golden["P"]), "cpu")
    texts = ["A B", "AB", "A A", "AA", "zzz"]
    nums, dens = compiler.compile(texts)
    expected = [golden["den"], *(golden["num"][text] for text in texts)]
    assert np.log([weigh(graph) for graph in (dens[0], *nums)]) == pytest.approx(expected, abs=1e-4)


def test_our_decoding_graph_and_k2s_stored_one_have_k2s_total(folder, golden, weigh):
    lexicon, G = graphs.Lexicon(folder), fsa.load(folder / "G_uni.fst.txt")
    L_inv = fsa.load(folder / "Linv.pt")
    compiler = graphs.MmiMbrTrainingGraphCompiler(L_inv, lexicon.L_disambig, G, lexicon.phones, lexicon.words, "cpu")
    for graph in (compiler.decoding_graph, fsa.load(folder / "HLG_uni.pt")):
        assert np.log(weigh(graph)) == pytest.approx(golden["hlg_tot"], abs=1e-5)
        assert set(graph.attributes) == {"aux_labels", "lm_scores", "phones"}


def test_inverting_and_sorting_gives_k2s_arrays(folder):
    ours, theirs = graphs.Lexicon(folder).L_inv, fsa.load(folder / "Linv.pt")
    for name in ("sources", "destinations", "labels", "aux_labels", "scores"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))
