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
from phonograph.fsa.search import backends, best_paths, ctc, total_score

pytestmark = pytest.mark.parametrize("backend", ["triton"], indirect=True)


def test_graph_larger_than_a_tile_agrees_with_the_cpu(backend, monkeypatch, random_graph):
    from phonograph.fsa.search.gpu import batch

    monkeypatch.setattr(batch, "TILE", 256)
    monkeypatch.setattr(batch, "_BLOCK", 32)
    graph, scores = random_graph(0, states=5, arcs=45, tokens=40), torch.randn(2, 2, 40, dtype=torch.float64)
    options = {"lengths": [2, 1], "posteriors": True, "arc_counts": True}
    for search, own in ((total_score, options), (best_paths, {"lengths": [2, 1]})):
        torch.testing.assert_close(*(search(graph, scores, backend=name, **own) for name in (backend, "numba")))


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
    kernels = {"sweep", "flag_nan", "add_posteriors", "count_arcs", "trace_back"}
    assert {(build["kernel"], build["target"]) for build in builds} == {(k, sm) for k in kernels for sm in (80, 90)}
    for build in builds:
        assert build["machine_code"] and f".target sm_{build['target']}" in build["ptx"]
        if build["kernel"] == "sweep":
            # A load through the read-only cache could miss the row that the program has just written.
            assert "ld.global.nc" not in build["ptx"] and "bar.sync" in build["ptx"]


def test_targets_that_stay_on_the_device_give_the_same_graphs(backend, monkeypatch):
    scores, lengths, targets = torch.randn(3, 4, 3), [3, 0, 2], torch.tensor([1, 1, 2, 2, 1])
    expected = ctc.ctc_trellis(scores, targets.cpu(), lengths, 0)
    monkeypatch.setattr(ctc, "is_on_gpu", torch.is_tensor)
    for actual, wanted in zip(ctc.ctc_trellis(scores, targets, lengths, 0), expected, strict=True):
        assert actual.tolist() == wanted.tolist()

    targets[4] = 7
    for name in (backend, "numba"):
        trellis = ctc.ctc_trellis(scores, targets, lengths, 0)
        paths = backends.viterbi(trellis, scores, np.full(3, 4), threads=1, backend=name)
        assert paths.totals.isnan().tolist() == [False, False, True]
