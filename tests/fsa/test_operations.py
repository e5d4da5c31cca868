from collections import defaultdict
from functools import partial

import numpy as np
import pytest
import torch

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.fsa import Fsa, fsa_properties
from phonograph.fsa.ops.determinize import share_prefixes

SEEDS = range(60)


def share_all(graph, **options):
    return share_prefixes(graph, graph.destinations > graph.sources, **options)


def diamonds(count):
    arcs = [f"{state} {state + 1} 0 {score}" for state in range(count) for score in (-1, -2)]
    return Fsa.from_str("\n".join([*arcs, f"{count} {count + 1} -1 0", f"{count + 1}"]))


@pytest.mark.parametrize(
    ("operation", "cyclic", "promise"),
    [
        (fsa.arc_sort, True, fsa_properties.ARC_SORTED),
        (fsa.connect, True, fsa_properties.ACCESSIBLE | fsa_properties.COACCESSIBLE),
        (fsa.top_sort, False, fsa_properties.TOPSORTED),
        (fsa.remove_epsilon, True, fsa_properties.EPSILON_FREE),
        (share_all, True, fsa_properties.VALID),
    ],
)
def test_every_path_is_kept_with_its_outputs_and_score(brute, operation, cyclic, promise):
    for seed in SEEDS:
        graph = brute.random(seed, cyclic=cyclic)
        result = operation(graph)
        brute.assert_same(brute.paths(result), brute.paths(graph))
        assert result.properties & promise == promise


def test_top_sort_orders_shuffled_states_and_refuses_a_cycle():
    graph = fsa.top_sort(Fsa.from_str("0 2 1 0\n1 4 -1 0\n2 2 5 0\n2 1 2 0\n3 1 3 0\n4"))
    assert graph.to_str() == "0 1 1 0.0\n1 1 5 0.0\n1 2 2 0.0\n2 3 -1 0.0\n3\n"
    with pytest.raises(InputError, match="cycle"):
        fsa.top_sort(Fsa.from_str("0 1 1 0\n1 2 1 0\n2 1 1 0\n2 3 -1 0\n3"))


def test_sorting_a_state_with_many_arcs_puts_the_final_arc_last():
    labels = np.random.default_rng(0).permutation(np.arange(-1, 3000))
    graph = fsa.arc_sort(Fsa(2, np.zeros(len(labels)), labels == -1, labels))
    assert graph.labels.tolist() == [*range(3000), -1]


@pytest.mark.parametrize("ragged", [False, True])
def test_inverting_swaps_the_sides_of_every_path(brute, ragged):
    for seed in SEEDS:
        graph = brute.random(seed, cyclic=True)
        graph = fsa.remove_epsilon(graph) if ragged else graph
        expected = {(written, read): scores for (read, written), scores in brute.paths(graph).items()}
        assert graph.invert_() is graph
        brute.assert_same(brute.paths(graph), expected)


@pytest.mark.parametrize("ragged", [False, True])
def test_composition_has_one_path_for_each_pair_of_paths(brute, ragged):
    for seed in SEEDS:
        a, b = brute.random(seed), brute.random(seed + 100, cyclic=True)
        a = fsa.remove_epsilon(a) if ragged else a
        expected, b_paths = defaultdict(list), brute.paths(b, 5)
        for (read, middle), a_scores in brute.paths(a, 5).items():
            for (inner, written), b_scores in b_paths.items():
                if inner == middle:
                    expected[read, written] += [x + y for x in a_scores for y in b_scores]
        result, a_map, b_map = fsa.compose(a, b, inner_labels="inner", ret_arc_maps=True)
        brute.assert_same(brute.paths(result, 5), expected)
        assert result.scores == pytest.approx(np.append(a.scores, 0)[a_map] + np.append(b.scores, 0)[b_map])
        assert result.inner.tolist() == np.append(b.labels, 0)[b_map].tolist()


def test_intersection_has_one_path_for_each_pair_of_paths(brute):
    for seed in SEEDS:
        a, b = brute.random(seed, cyclic=True), brute.random(seed + 100, cyclic=True, outputs=False)
        b_paths = brute.paths(b)
        expected = {
            (read, written): [x + y for x in scores for y in b_paths[read, read]]
            for (read, written), scores in brute.paths(a).items()
            if (read, read) in b_paths
        }
        brute.assert_same(brute.paths(fsa.intersect(a, b)), expected)


def test_epsilon_can_be_matched_as_an_ordinary_label(brute):
    a, b = fsa.linear_fsa([1, 0, 2]), fsa.linear_fsa([1, 2])
    assert not brute.paths(fsa.intersect(a, b, treat_epsilons_specially=False))
    looped = fsa.add_epsilon_self_loops(b)
    assert fsa.intersect(a, looped, treat_epsilons_specially=False).labels.tolist() == [1, 0, 2, -1]
    assert fsa.remove_epsilon_self_loops(looped).to_str() == b.to_str()


def test_a_product_that_outgrows_its_first_room_is_whole():
    def ring(size):
        return Fsa.from_arcs(size + 1, [*range(size), 0], [*range(1, size), 0, size], [1] * size + [-1])[0]

    result = fsa.intersect(ring(101), ring(103))
    assert (result.num_states, fsa.connect(result).num_arcs) == (101 * 103 + 1, 101 * 103 + 1)
    assert fsa.determinize(result).num_arcs == result.num_arcs


def test_labels_of_one_name_on_both_sides_are_refused(brute):
    with pytest.raises(InputError, match="aux_labels"):
        fsa.intersect(brute.random(0), brute.random(1))


def test_determinizing_keeps_the_best_path_of_each_input_with_its_output(brute):
    for seed in SEEDS:
        graph = brute.random(seed, epsilons=False)
        best = {}
        for (read, written), scores in sorted(brute.paths(graph).items(), key=lambda item: item[1][-1]):
            best[read] = (read, written), scores[-1:]
        result = fsa.determinize(graph)
        brute.assert_same(brute.paths(result), dict(best.values()))
        assert result.properties & fsa_properties.ARC_SORTED_AND_DETERMINISTIC


def test_twin_cycles_are_determinized_and_unequal_ones_refused(brute):
    text = "0 1 1 -1\n0 2 1 -2\n1 1 2 -0.3\n1 3 3 0\n2 2 2 {}\n2 3 4 0\n3 4 -1 0\n4"
    twins = Fsa.from_str(text.format(-0.3))
    brute.assert_same(brute.paths(fsa.determinize(twins)), brute.paths(twins))
    with pytest.raises(InputError, match="may never end"):
        fsa.determinize(Fsa.from_str(text.format(-0.7)), max_bytes=1 << 20)


def test_removing_epsilons_can_keep_the_best_runs_alone(brute):
    assert fsa.connect(fsa.remove_epsilon(diamonds(60), best_only=True)).get_tot_scores(log_semiring=False) == [-60]
    for seed in SEEDS:
        graph = brute.random(seed, cyclic=True, outputs=False)
        found = brute.paths(fsa.remove_epsilon(graph, best_only=True))
        best = {key: scores[-1:] for key, scores in brute.paths(graph).items()}
        brute.assert_same({key: scores[-1:] for key, scores in found.items()}, best)


def test_too_many_runs_of_epsilons_are_refused(monkeypatch):
    monkeypatch.setattr("phonograph.fsa.ops.epsilons.MAX_RUN_STEPS", 10_000)
    with pytest.raises(InputError, match="best_only"):
        fsa.remove_epsilon(diamonds(60))


def test_a_cycle_of_epsilons_is_skipped_unless_it_gains():
    text = "0 1 1 0\n1 2 0 -1\n2 1 0 {}\n2 3 -1 0\n3"
    assert fsa.remove_epsilon(fsa.add_epsilon_self_loops(Fsa.from_str(text.format(1)))).get_tot_scores(True, False) == [
        -1
    ]
    for operation in (fsa.remove_epsilon, fsa.shortest_path):
        with pytest.raises(InputError, match="raises the score"):
            operation(Fsa.from_str(text.format(2)))


@pytest.mark.parametrize("cyclic", [False, True])
def test_the_shortest_path_is_the_best_of_all(brute, cyclic):
    for seed in SEEDS:
        graph = brute.random(seed, cyclic=cyclic)
        best = sorted(brute.paths(graph).items(), key=lambda item: item[1][-1])[-1:]
        brute.assert_same(brute.paths(fsa.shortest_path(graph)), {key: scores[-1:] for key, scores in best})


def test_the_total_score_sums_all_paths(brute):
    graphs = fsa.create_fsa_vec(map(brute.random, SEEDS))
    expected = [np.logaddexp.reduce([x for scores in brute.paths(g).values() for x in scores]) for g in graphs]
    assert graphs.get_tot_scores() == pytest.approx(expected, abs=1e-6)


def test_the_total_score_sums_self_loops_and_refuses_what_it_cannot_sum():
    assert Fsa(2, [0, 0], [0, 1], [1, -1], np.log([0.75, 0.5])).get_tot_scores() == pytest.approx(np.log([2]))
    for text, message in [("0 0 1 0\n0 1 -1 0\n1", "infinite"), ("0 1 1 -1\n1 0 1 -1\n1 2 -1 0\n2", "cycles")]:
        with pytest.raises(InputError, match=message):
            Fsa.from_str(text).get_tot_scores()


ONE_GRAPH = [
    fsa.arc_sort,
    fsa.connect,
    fsa.top_sort,
    fsa.invert,
    fsa.remove_epsilon,
    fsa.determinize,
    fsa.shortest_path,
]


def compose_with_itself(graph):
    return fsa.compose(graph, graph.invert())


@pytest.mark.parametrize("log_semiring", [True, False])
@pytest.mark.parametrize("operation", [*ONE_GRAPH, share_all, compose_with_itself])
def test_gradients_pass_finite_differences(brute, operation, log_semiring):
    def total(graph, scores):
        return operation(graph.replace(scores=scores.requires_grad_())).get_tot_scores(True, log_semiring)

    for graph in [graph for graph in map(brute.random, range(8)) if len(brute.paths(graph)) > 2][:3]:
        assert torch.autograd.gradcheck(partial(total, graph), torch.tensor(graph.scores).double().requires_grad_())


@pytest.mark.parametrize("operation", [*ONE_GRAPH, fsa.add_epsilon_self_loops, compose_with_itself])
@pytest.mark.parametrize("graph", [Fsa(0, [], [], [], aux_labels=[]), Fsa(3, [0], [1], [1], aux_labels=[1])])
def test_a_graph_without_paths_passes_through(operation, graph):
    assert operation(graph).get_tot_scores() == [-np.inf]


@pytest.mark.parametrize("operation", ONE_GRAPH)
def test_editing_the_labels_of_a_result_leaves_the_input_alone(operation):
    graph = Fsa.from_str("0 1 1 2 -1\n1 2 -1 -1 0\n2")
    before, result = graph.to_str(), operation(graph)
    result.labels[0] = 9
    assert graph.to_str() == before


@pytest.mark.parametrize("lone", ["neither", "first", "second"])
def test_the_products_of_vectors_are_those_of_their_graphs(brute, lone):
    first, second = ([brute.random(seed + shift, cyclic=True) for seed in range(300)] for shift in (0, 500))
    first[3], second[7] = Fsa.empty(), Fsa.empty()
    first, second = (first[:1] if lone == "first" else first), (second[:1] if lone == "second" else second)
    products = fsa.compose(fsa.create_fsa_vec(first), fsa.create_fsa_vec(second))
    assert len(products) == 300
    for index, product in enumerate(products):
        assert product.to_str() == fsa.compose(first[index % len(first)], second[index % len(second)]).to_str()


@pytest.mark.parametrize(
    "operation",
    [
        *[fsa.arc_sort, fsa.connect, fsa.invert, fsa.add_epsilon_self_loops, fsa.remove_epsilon_self_loops],
        *[fsa.remove_epsilon, partial(fsa.remove_epsilon, best_only=True)],
    ],
)
@pytest.mark.parametrize("is_ragged", [False, True])
def test_an_operation_on_a_vector_gives_what_it_gives_on_each_graph(brute, operation, is_ragged):
    graphs = [brute.random(seed, cyclic=True) for seed in range(60)]
    graphs = [graph for graph in map(fsa.remove_epsilon, graphs) if graph.num_arcs] if is_ragged else graphs
    vector = fsa.FsaVec(graphs)
    results, arc_map = operation(vector, ret_arc_map=True)
    expected, arc_maps = zip(*(operation(graph, ret_arc_map=True) for graph in graphs), strict=True)
    assert [(graph.shape, graph.to_str()) for graph in results] == [(graph.shape, graph.to_str()) for graph in expected]
    assert arc_map.tolist() == vector.join_arc_maps(arc_maps).tolist()


@pytest.mark.parametrize(("name", "value"), [("destinations", 3), ("destinations", 2), ("labels", -1), ("sources", 2)])
def test_a_graph_of_a_vector_that_was_edited_wrongly_is_refused(name, value):
    vector = fsa.linear_fsa([[1], [2, 3]])
    getattr(vector, name)[0] = value
    with pytest.raises(InputError):
        fsa.arc_sort(vector)
