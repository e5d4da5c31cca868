import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from phonograph.errors import InputError
from phonograph.fsa import Fsa, compose, ctc_topo
from phonograph.fsa.search import total_score
from phonograph.fsa.search.cpu import dispatch
from phonograph.fsa.search.cpu.total_shared import share_graph
from phonograph.fsa.search.trellis import lay_out, select_graph


def search(graphs, scores, lengths=None, **options):
    total = total_score(graphs, torch.as_tensor(scores), lengths, posteriors=True, arc_counts=True, **options)
    return total.score.cpu().numpy(), total.posteriors.cpu().numpy(), [row.cpu().numpy() for row in total.arc_counts]


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize("spread", [1, 1000])
def test_total_and_gradients_equal_enumeration(backend, random_graph, all_paths, is_shared, spread):
    for seed in range(0, 200 if backend == "numba" else 10, 5):
        graphs = [random_graph(seed)] * 5 if is_shared else [random_graph(seed + shift) for shift in range(5)]
        scores, lengths = np.random.default_rng(seed).normal(size=(5, 4, 3)) * spread, [4, 0, 2, 4, 1]
        results = search(graphs, scores, lengths, backend=backend)
        for graph, frames, length, total, posteriors, counts in zip(graphs, scores, lengths, *results, strict=True):
            arcs, path_scores = all_paths(graph, frames[:length])
            assert total == pytest.approx(np.logaddexp.reduce(path_scores, initial=-np.inf), abs=1e-10)
            shares = np.exp(path_scores - total)[:, None]
            expected_posteriors, expected_counts = np.zeros_like(frames), np.zeros(graph.num_arcs)
            np.add.at(expected_posteriors, (np.arange(length), graph.labels[arcs[:, :-1]]), shares)
            np.add.at(expected_counts, arcs, shares)
            assert_allclose(posteriors, expected_posteriors, atol=1e-10)
            assert_allclose(counts, expected_counts, atol=1e-10)


@pytest.mark.parametrize("segments", [1, 2])
def test_best_path_counts_though_it_underflows_from_both_ends(backend, segments):
    graph = Fsa(4, [0, 0, 1, 1, 2, 2], [1, 2, 1, 3, 2, 3], [0, 1, 0, -1, 1, -1])
    scores = np.tile([[0.0, -900], *[[-100, 0]] * 19, [0, -900]], (segments, 1, 1))
    totals, posteriors, _ = search(graph, scores, backend=backend)
    assert_allclose(totals, -1800)
    assert_allclose(posteriors[..., 1], 1)


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")  # From NumPy, under Triton's interpreter.
@pytest.mark.parametrize("mask", [-np.inf, -1e30, np.finfo(np.float32).min])
def test_masked_token_is_never_used(backend, recursion, random_graph, mask):
    graph, scores = random_graph(1, arcs=30), np.random.default_rng(0).normal(size=(2, 5, 3)).astype(np.float32)
    scores[..., 1] = mask
    totals, posteriors, _ = search(graph, scores, backend=backend)
    assert_allclose(totals, [recursion(graph, frames, np.logaddexp) for frames in scores], atol=1e-5)
    assert not posteriors[..., 1].any()


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("is_shared", [False, True])
def test_nan_spoils_its_own_segment_only(backend, chain, value, is_shared):
    graphs = [chain(3, 2)] * 3 if is_shared else [chain(3, 2) for _ in range(3)]
    scores = np.zeros((3, 4, 5))
    scores[0, 1, 4] = scores[1, 3, 0] = value  # In a column that the graph does not read; past the segment's end.
    totals, posteriors, _ = search(graphs, scores, [4, 3, 4], backend=backend)
    assert np.isnan(totals).tolist() == [True, False, False]
    assert_allclose(posteriors.sum((1, 2)), [0, 3, 4])


def test_nan_weight_gives_nan(backend, chain):
    graph = chain(3, 2)
    graph.scores[1] = np.nan
    assert np.isnan(search(graph, np.zeros((2, 4, 2)), backend=backend)[0]).all()


def test_empty_graph_has_no_path(backend):
    totals, posteriors, _ = search(Fsa.empty(), np.zeros((2, 3, 1)), backend=backend)
    assert (totals == -np.inf).all() and not posteriors.any()


def test_long_confident_segment_stays_exact(chain, recursion):
    graph, scores = chain(300, 20), np.random.default_rng(0).normal(size=(2000, 20)).astype(np.float32) * 50
    total = total_score(graph, scores, posteriors=True, arc_counts=True)
    assert total.score == pytest.approx(recursion(graph, scores, np.logaddexp), rel=1e-13)
    assert_allclose(total.posteriors.sum(1), 1, rtol=1e-6)
    assert total.arc_counts.sum() == pytest.approx(2001)


@pytest.mark.parametrize("is_shared", [False, True])
def test_checkpoints_and_threads_change_nothing(monkeypatch, random_graph, is_shared):
    graph, rng = random_graph(0, states=12, arcs=90), np.random.default_rng(0)
    graphs = [graph if is_shared else graph.clone() for _ in range(19)]
    scores, lengths = rng.normal(size=(19, 50, 3)), [50, 49, 7, 14, *rng.integers(0, 50, 15)]
    expected = search(graphs, scores, lengths)
    monkeypatch.setattr(dispatch, "TABLE_BYTES", 0)
    monkeypatch.setattr(dispatch, "_WORK_PER_THREAD", 1)
    for actual, wanted in zip(search(graphs, scores, lengths, threads=3), expected, strict=True):
        assert_allclose(actual, wanted, atol=1e-12)


def test_shared_denominator_needs_no_second_pass(monkeypatch, random_graph):
    monkeypatch.delattr(dispatch, "sum_paths")
    scores = np.random.default_rng(0).normal(size=(9, 500, 3)) * 10
    assert np.isfinite(total_score(random_graph(0, arcs=60), scores).score).all()


@pytest.mark.parametrize(
    ("shape", "lengths", "message"),
    [
        ((4, 1), None, "reads 3 columns"),
        ((4,), None, "frames x tokens"),
        ((2, 4, 3), [4, 5], "between 0 and 4"),
        ((2, 4, 3), [4, -1], "between 0 and 4"),
        ((2, 4, 3), [4], "one for each segment"),
        ((2, 4, 3), [1.0, 0.5], "whole numbers"),
    ],
)
def test_bad_input_is_refused_before_the_kernel(random_graph, shape, lengths, message):
    with pytest.raises(InputError, match=message):
        total_score(random_graph(1, arcs=30), np.zeros(shape), lengths)


@pytest.mark.parametrize("table_bytes", [dispatch.TABLE_BYTES, 1])
@pytest.mark.parametrize("bigram", ["random", "uniform", "parallel arcs"])
def test_a_bigram_under_ctc_is_applied_once_for_each_history(monkeypatch, recursion, bigram, table_bytes):
    rng, phones = np.random.default_rng(0), 20
    sources, labels = np.mgrid[: phones + 1, 1 : phones + 2].reshape(2, -1).repeat(1 + (bigram == "parallel arcs"), 1)
    weights = rng.normal(size=len(labels)) * (bigram != "uniform") - 3
    graph = compose(ctc_topo(phones), Fsa(phones + 2, sources, labels, np.where(labels > phones, -1, labels), weights))
    shared = share_graph(select_graph.py_func(lay_out([graph]).trellis, 0))
    assert len(shared.arcs.forward.entries.columns) < 0.65 * 2 * phones**2

    monkeypatch.setattr(dispatch, "TABLE_BYTES", table_bytes)
    scores, lengths = rng.normal(size=(3, 30, phones + 1)) * 3, [30, 11, 2]
    one_by_one = search([graph.clone() for _ in lengths], scores, lengths)
    monkeypatch.delattr(dispatch, "sum_paths")
    results = search(graph, scores, lengths)
    assert_allclose(results[0], [recursion(graph, scores[row, :end], np.logaddexp) for row, end in enumerate(lengths)])
    for found, expected in zip(results, one_by_one, strict=True):
        assert_allclose(found, expected, atol=1e-11)
