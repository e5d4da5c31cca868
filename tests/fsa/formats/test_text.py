import numpy as np
import pytest

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.fsa import Fsa


def test_k2_text_is_read_back_bit_for_bit(brute):
    for seed in range(10):
        for graph in (brute.random(seed), brute.random(seed, outputs=False), fsa.remove_epsilon(brute.random(seed))):
            read = Fsa.from_str(graph.to_str())
            assert read.to_str() == graph.to_str()
            assert np.array_equal(read.scores, graph.scores)


def test_outputs_take_the_names_given():
    graph = Fsa.from_str("0 1 -1 7 [ 3 4 ] 0.5\n1", aux_label_names=["phones"], ragged_label_names=["aux_labels"])
    assert (graph.phones.tolist(), graph.aux_labels.tolist(), graph.scores.tolist()) == ([7], [[3, 4]], [0.5])
    assert Fsa.from_str("0 1 -1 -1\n1", acceptor=False).aux_labels.tolist() == [-1]
    assert Fsa.from_str("0 1 -1 -1 -1 0\n1", num_aux_labels=2).aux_labels2.tolist() == [-1]
    assert Fsa.from_str(" \n").num_states == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 -1 0\n0 1 1 0\n2", "line 2: arcs must come in the order"),
        ("0 1 1 0\n\n1 2 -1 0", "line 3: the last line"),
        ("0 1 1 0\n1", "line 1: arcs into the final state"),
        ("0 1 a 0\n1 2 -1 0\n2", "line 1: expected numbers, but found .0 1 a 0."),
        ("0 1 -1 nan\n1", "line 1: expected numbers"),
        ("0 1.5 -1 0\n1", "line 1: the destination is impossible"),
        ("0 2000000000 -1 0\n2000000000", "Number the states densely"),
    ],
)
def test_bad_k2_text_is_a_value_error_with_the_line(text, message):
    with pytest.raises(ValueError, match=message):
        Fsa.from_str(text)


def test_openfst_text_starts_at_its_first_line_and_negates_costs():
    graph = Fsa.from_openfst("2 1 3 4 0.5\n1 0.25\n0\t1\t1\t1\r\n0\n3 Infinity\n")
    assert graph.to_str() == "0 1 3 4 -0.5\n1 4 -1 -1 -0.25\n2 1 1 1 0.0\n2 4 -1 -1 0.0\n4\n"


def test_four_whole_columns_are_not_guessed_at():
    with pytest.raises(InputError, match="acceptor=True or acceptor=False"):
        Fsa.from_openfst("0 1 3 4\n1")
    assert Fsa.from_openfst("0 1 3 4\n1", acceptor=False).aux_labels.tolist() == [4, -1]
    assert Fsa.from_openfst("0 1 3 4\n1", acceptor=True).scores.tolist() == [-4, 0]
    assert Fsa.from_openfst("0 1 3 0.5\n1").scores.tolist() == [-0.5, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 1 Infinity\n1", "line 1.*finite"),
        ("0 1 1", "without a final"),
        ("0 1 1 1 1\n1 2 1\n2", "line 2: expected"),
    ],
)
def test_bad_openfst_text_is_a_value_error_with_the_line(text, message):
    with pytest.raises(ValueError, match=message):
        Fsa.from_openfst(text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_text_is_read_whole_and_its_faults_keep_their_lines(end):
    chain = fsa.linear_fsa(range(80_000)).replace(scores=np.random.default_rng(0).normal(size=80_001))
    text = chain.to_str().replace("\n", end)
    assert np.array_equal(Fsa.from_str(text).arcs.values(), chain.arcs.values())
    for fault, message in [(" 79000 x ", "expected numbers"), (" 79000 -7 ", "the label is impossible")]:
        with pytest.raises(InputError, match=f"line 79000: {message}"):
            Fsa.from_str(text.replace(" 79000 78999 ", fault))


@pytest.mark.parametrize("line", ["0 1 -1 [ 1-2 ] 0", "0 1 -1 [ 1 0", "0 1 -1 [ 9999999999 ] 0", "0 1 -1" + " 0" * 99])
def test_a_line_that_is_no_arc_is_refused(line):
    with pytest.raises(InputError, match="line 2"):
        Fsa.from_str(f"\n{line}\n1")
