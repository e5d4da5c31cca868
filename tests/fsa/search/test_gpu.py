"""What only the Triton back end has. The oracle tests beside this file run on it too."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from phonograph.errors import InputError, MissingExtraError
from phonograph.fsa import Fsa
from phonograph.fsa.search import backends, best_paths, ctc, total_score

pytestmark = pytest.mark.parametrize("backend", ["triton"], indirect=True)


@pytest.fixture
def dispatch(backend):
    from phonograph.fsa.search.gpu import dispatch

    return dispatch


def assert_backends_agree(search, graph, scores, **options):
    torch.testing.assert_close(*(search(graph, scores, backend=name, **options) for name in ("triton", "numba")))


@pytest.mark.parametrize("places", [8, 1024])
@pytest.mark.parametrize(("states", "arcs", "tokens"), [(5, 45, 40), (3, 70, 2)])
def test_many_nodes_or_many_arcs_into_one_agree_with_the_cpu(
    dispatch, monkeypatch, random_graph, places, states, arcs, tokens
):
    monkeypatch.setattr(dispatch, "PLACES", places)
    monkeypatch.setattr(dispatch, "_BLOCK", 32)
    graph, scores = random_graph(0, states, arcs, tokens), torch.randn(2, 2, tokens, dtype=torch.float64)
    assert_backends_agree(total_score, graph, scores, lengths=[2, 1], posteriors=True, arc_counts=True)
    assert_backends_agree(best_paths, graph, scores, lengths=[2, 1])


def test_matrices_lose_no_path_however_far_behind_it_lies(dispatch, monkeypatch, random_graph):
    monkeypatch.setattr(dispatch, "_is_dense", lambda trellis: True)
    graph, scores = random_graph(1, states=9, arcs=200, tokens=12), torch.randn(3, 3, 12, dtype=torch.float64) - 2000
    scores[0, 1, :5] = -torch.inf
    assert_backends_agree(total_score, graph, scores, lengths=[3, 0, 2], posteriors=True, arc_counts=True)

    # In the second segment, the path that wins is at first 1,000 behind.
    forked = Fsa.from_str("0 1 0 0\n0 2 1 0\n1 1 0 0\n1 3 -1 0\n2 2 1 0\n2 3 -1 0\n3")
    scores = torch.tensor([[[0.0, -1.0], [-2.0, 0.0]], [[0.0, -1000.0], [-2000.0, 0.0]]], dtype=torch.float64)
    assert_backends_agree(total_score, forked, scores, posteriors=True)


def test_float32_loses_nothing_over_many_frames(backend, chain):
    graph, scores = chain(12, 5), torch.randn(60, 5) * 5 - 1000
    totals = [total_score(graph, scores, posteriors=True, backend=name) for name in (backend, "numba")]
    torch.testing.assert_close(totals[0][:2], totals[1][:2], rtol=0, atol=1e-5)


def test_missing_triton_is_named_only_when_it_is_asked_for(backend, monkeypatch, chain):
    monkeypatch.setattr(backends, "_has_triton", lambda: False)
    assert total_score(chain(3, 2), torch.zeros(4, 2)).score.isfinite()
    with pytest.raises(MissingExtraError, match="pip install triton"):
        total_score(chain(3, 2), torch.zeros(4, 2), backend=backend)


def test_wrong_backend_is_refused(backend, chain):
    with pytest.raises(InputError, match="needs a tensor"):
        total_score(chain(3, 2), np.zeros((4, 2)), backend=backend)
    with pytest.raises(InputError, match="not 'cuda'"):
        total_score(chain(3, 2), np.zeros((4, 2)), backend="cuda")


def test_kernels_compile_for_ampere_and_hopper(backend):
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    script = Path(__file__).with_name("compile_kernels.py")
    builds = json.loads(subprocess.check_output([sys.executable, script], env=environment))
    kernels = {"sweep", "sweep_dense", "flag_nan", "write_posteriors", "count_arcs", "trace_back"}
    assert {(build["kernel"], build["target"]) for build in builds} == {(k, sm) for k in kernels for sm in (80, 90)}
    for build in builds:
        assert build["machine_code"] and f".target sm_{build['target']}" in build["ptx"]
        assert build["shared_bytes"] <= 99 * 1024  # What a program may have on Ampere's and Ada's smaller GPUs.
        if build["kernel"].startswith("sweep"):
            # A load through the read-only cache could miss the row that the program has just written.
            assert "ld.global.nc" not in build["ptx"] and "bar.sync" in build["ptx"]


@pytest.mark.parametrize("wrong", [7, -1, 0])
def test_targets_that_stay_on_the_device_are_searched_alike_and_checked_there(backend, monkeypatch, wrong):
    scores, frames, lengths = torch.randn(3, 4, 3), np.full(3, 4), [3, 0, 2]
    joined, padded = torch.tensor([1, 1, 2, 2, 1]), torch.tensor([[1, 1, 2, 9], [0, 0, 0, 0], [2, 1, 1, -1]])

    def search(targets, name):
        chains = ctc.read_chains(scores, targets, lengths, 0)
        paths = backends.viterbi(chains, scores, frames, threads=1, backend=name)
        return paths.totals, paths.tokens

    expected = search(joined.cpu(), "numba")
    for module in (ctc, backends):
        monkeypatch.setattr(module, "is_on_gpu", torch.is_tensor)
    for targets, name in ((joined, backend), (padded.int(), backend), (joined, "numba")):
        torch.testing.assert_close(search(targets, name), expected)
    joined[4] = wrong
    assert search(joined, backend)[0].isnan().tolist() == [False, False, True]
