"""Kernels that aligning does not reach. CI runs this without torch too, on the oldest and newest libraries."""

import numpy as np

from phonograph.fsa import ctc_topo
from phonograph.fsa.search import total_score


def test_many_segments_over_one_graph_sum_to_one():
    scores = np.log(np.random.default_rng(0).dirichlet(np.ones(5), (9, 20)))
    np.testing.assert_allclose(total_score(ctc_topo(4), scores, posteriors=True).score, 0, atol=1e-6)
