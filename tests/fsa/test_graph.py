import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.fsa import Fsa, Ragged, SymbolTable, fsa_properties

FORK = "0 1 2 -1\n0 1 1 -2\n1 2 -1 0\n2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [1, 0], [2, 1], [-1, 1]), "grouped by source"),
        ((2, [0], [2], [-1]), "not among"),
        ((2, [0, 1], [1, 1], [-1, -1]), "must be final"),
        ((2, [0], [1], [3]), "label -1"),
        ((3, [0, 1], [1, 2], [-1, -1]), "label -1"),
        ((2, [0], [1], [2**32 - 1]), "fit in 32 bits"),
        ((2, [0], [1], [-1], [0.0, 0.0]), "each of 1 arcs"),
    ],
)
def test_arrays_that_break_the_conventions_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Fsa(*arguments)


def test_an_edit_in_place_is_seen_by_properties_and_checked_by_operations():
    graph = Fsa.from_str(FORK)
    assert not graph.properties & fsa_properties.ARC_SORTED
    assert "Valid" in graph.properties_str and "ArcSorted" not in graph.properties_str
    graph.labels[graph.labels == 2] = 0
    assert graph.properties & fsa_properties.ARC_SORTED
    assert not graph.properties & fsa_properties.EPSILON_FREE
    graph.destinations[0] = 99
    with pytest.raises(InputError, match="not among"):
        fsa.connect(graph)


def test_attributes_follow_their_arcs_and_other_values_ride_along():
    graph = Fsa.from_str(FORK)
    graph.phones, graph.lists, graph.name = torch.tensor([7, 8, 9]), Ragged.from_lists([[1, 2], [], [3]]), "fork"
    result = pickle.loads(pickle.dumps(fsa.arc_sort(graph)))
    assert (result.phones.tolist(), result.lists.tolist(), result.name) == ([8, 7, 9], [[], [1, 2], [3]], "fork")
    del result.phones
    assert not hasattr(result, "phones")


@pytest.mark.parametrize("wrap", [lambda graph: graph, lambda graph: fsa.create_fsa_vec([graph])])
def test_labels_and_scores_serve_as_tensors(wrap):
    graph = wrap(Fsa.from_str(FORK))
    labels = graph.labels.clone()
    labels[labels >= 2] = 0
    assert torch.equal(graph.labels, torch.tensor([2, 1, -1]))
    graph.labels = labels
    assert graph.labels.cpu().numpy().tolist() == [0, 1, -1]
    assert torch.cat([graph.scores, graph.scores.detach()]).tolist() == [-1, -2, 0] * 2
    assert type(graph.scores.sum()) is np.float32
    with pytest.raises(AttributeError, match="on the graph itself"):
        graph.scores.requires_grad_()
    shift = torch.zeros_like(graph.scores, requires_grad=True)
    graph.scores = graph.scores + shift
    graph.get_tot_scores(log_semiring=False).sum().backward()
    assert shift.grad.tolist() == [1, 0, 1]


def test_stochastic_scores_are_a_softmax_for_each_state():
    graph, logits = Fsa.from_str(FORK), torch.tensor([300.0, 301.0, -5.0], dtype=torch.float64, requires_grad=True)

    def normalised(values):
        graph.set_scores_stochastic_(values)
        return graph.scores

    assert torch.allclose(normalised(logits), torch.cat([logits[:2].log_softmax(0), torch.zeros(1)]))
    assert normalised([1.0, 1.0, 3.0]) == pytest.approx(np.log([0.5, 0.5, 1]))
    assert torch.autograd.gradcheck(normalised, logits)


def test_a_vector_reads_and_sets_the_values_of_all_its_graphs():
    vector = fsa.create_fsa_vec([Fsa.from_str(FORK)] * 2)
    assert (vector.shape, vector[0].shape) == ((2, None, None), (3, None))
    vector.scores = np.arange(6.0)
    assert vector[1].scores.tolist() == [3, 4, 5]
    vector.requires_grad_().get_tot_scores(log_semiring=False).sum().backward()
    assert vector.grad.tolist() == vector.scores.grad.tolist() == [0, 1, 1, 0, 1, 1]
    assert not vector.detach().requires_grad


def test_an_edit_of_a_vectors_arrays_reaches_its_graphs_and_no_other():
    graph = Fsa.from_str(FORK).replace(lists=Ragged.from_lists([[1, 2], [], [3]]))
    vector = fsa.create_fsa_vec([graph, graph])
    vector.labels[vector.labels == 2] = 0
    vector.scores[3:] -= 1
    vector.lists.values[-1] = 9
    vector[0].scores = [5, 6, 7]
    assert (vector[1].to_str(), vector[1].lists.tolist()[2]) == ("0 1 0 -2.0\n0 1 1 -3.0\n1 2 -1 -1.0\n2\n", [9])
    assert vector.scores.tolist() == [5, 6, 7, -2, -3, -1]
    assert (graph.to_str(), graph.lists.values.tolist()) == (Fsa.from_str(FORK).to_str(), [1, 2, 3])
    copy = pickle.loads(pickle.dumps(vector))
    copy.scores.zero_()
    assert not copy[1].scores.any() and vector[1].scores.any()
    del vector.lists
    assert not hasattr(vector[0], "lists")


def test_a_vector_follows_the_steps_of_an_optimiser():
    vector = fsa.create_fsa_vec([Fsa.from_str(FORK)] * 2).requires_grad_()
    for expected in (-2, -6, -8):
        (best := vector.get_tot_scores(log_semiring=False).sum()).backward()
        with torch.no_grad():
            vector.scores.sub_(vector.grad).grad = None
        assert best.item() == expected


def test_reading_a_vector_without_gradients_does_not_cut_them():
    graph = Fsa.from_str(FORK).requires_grad_()
    vector = fsa.create_fsa_vec([graph, graph])
    with torch.no_grad():
        assert vector.scores.tolist() == [-1, -2, 0] * 2
    vector.get_tot_scores(log_semiring=False).sum().backward()
    assert graph.grad.tolist() == [2, 0, 2]


def test_arc_maps_of_a_vector_count_through_all_its_graphs():
    vector = fsa.linear_fsa([[1], [2, 0]])
    assert fsa.add_epsilon_self_loops(vector, ret_arc_map=True)[1].tolist() == [-1, 0, -1, 1, -1, 2, -1, 3, -1, 4]
    assert fsa.remove_epsilon(vector, ret_arc_map=True)[1].tolist() == [[0], [1], [2], [2, 3], [4]]
    _, one_map, vector_map = fsa.intersect(Fsa.from_str(FORK), vector, ret_arc_maps=True)
    assert (one_map.tolist(), vector_map.tolist()) == ([1, 2, 0, -1, 2], [0, 1, 2, 3, 4])
    with pytest.raises(InputError, match="2 graphs cannot be paired with one of 3"):
        fsa.intersect(vector, fsa.linear_fsa([[1]] * 3))


def test_the_type_loads_neither_torch_nor_numba():
    code = "import sys; from phonograph.fsa import Fsa; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_table_goes_by_id_for_integers_and_else_by_symbol():
    table = SymbolTable.from_str("\ufeffa 1\r\n\r\n10\t7  \r\n\u00a0 3")
    assert (table["10"], table[np.int32(7)], table[0], table["\u00a0"], table.add("new")) == (7, "10", "<eps>", 3, 8)
    assert ("a" in table, 1 in table, 10 in table, "1" in table) == (True, True, False, False)
    assert SymbolTable.from_str(table.to_str()) == table
    with pytest.raises(KeyError, match="has no 'b'"):
        table["b"]


@pytest.mark.parametrize("line", ["a 2", "b 1", "b", "b c 2", "b -2", "b 9999999999"])
def test_a_bad_entry_of_a_table_is_named_by_file_and_line(tmp_path, line):
    (tmp_path / "words.txt").write_text(f"a 1\n{line}\n")
    with pytest.raises(InputError, match=r"words\.txt, line 2"):
        SymbolTable.from_file(tmp_path / "words.txt")


def test_arcs_are_listed_as_k2_lists_them_and_cannot_be_edited():
    graph = Fsa.from_str("0 1 5 0.5\n1 2 -1 0\n2")
    arcs = Fsa.from_fsas([graph, fsa.linear_fsa([])]).arcs
    assert arcs.values().tolist() == [[0, 1, 5, 1056964608], [1, 2, -1, 0], [0, 1, -1, 0]]
    assert (arcs.num_elements(), [arcs.tot_size(axis) for axis in range(3)]) == (3, [2, 5, 3])
    assert (arcs.row_splits(1).tolist(), arcs.row_ids(2).tolist()) == ([0, 3, 5], [0, 1, 3])
    assert (graph.arcs.dim0(), graph.arcs.row_splits(1).tolist()) == (3, [0, 1, 2, 2])
    with pytest.raises(ValueError, match="read-only"):
        graph.arcs.values()[0, 2] = 6


def test_what_is_computed_from_labels_and_scores_serves_as_a_tensor_too():
    graph = Fsa.from_str(FORK)
    graph.labels = torch.where(graph.labels > 1, 0, graph.labels)
    assert graph.labels.tolist() == [0, 1, -1]
    assert torch.exp(graph.get_tot_scores()).item() == pytest.approx(graph.scores[:2].exp().sum())


def test_linear_graphs_are_built_from_lists_and_picked_by_index():
    picked = fsa.index_fsa(fsa.linear_fst([[1], [], [2, 3]], [[4], [], [5, 6]]), torch.tensor([2, 1, 2]))
    assert (picked.labels.tolist(), picked[2].aux_labels.tolist()) == ([2, 3, -1, -1, 2, 3, -1], [5, 6, -1])
    for labels, outputs in [([1, -1], [1, 2]), ([1.5], [1]), ([[1], [2, 3]], [[1, 2], [3]])]:
        with pytest.raises(InputError):
            fsa.linear_fst(labels, outputs)


@pytest.mark.parametrize(("modified", "readings"), [(False, {(1, 2)}), (True, {(1, 2), (1, 1, 2)})])
def test_only_the_modified_topology_reads_a_repeated_token_as_two(brute, modified, readings):
    frames = fsa.intersect(fsa.ctc_topo(2, modified), fsa.linear_fsa([0, 1, 1, 0, 2]), treat_epsilons_specially=False)
    assert brute.paths(frames) == {((1, 1, 2), reading): [0] for reading in readings}
