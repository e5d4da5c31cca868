import itertools
import tracemalloc

import numpy as np
import pytest
import torch

from phonograph.align import forced_align
from phonograph.errors import InputError, NoPathError


def collapse(tokens, blank=0):
    return [token for token, _ in itertools.groupby(tokens) if token != blank]


@pytest.mark.parametrize(("targets", "blank"), [([1, 2], 0), ([1, 1, 2], 0), ([], 0), ([0, 1, 0], 2)])
def test_alignment_is_the_best_of_all_labellings(backend, targets, blank):
    scores = np.random.default_rng(0).normal(size=(6, 3))
    labellings = (tokens for tokens in itertools.product(range(3), repeat=6) if collapse(tokens, blank) == targets)
    best = max(labellings, key=lambda tokens: scores[range(6), tokens].sum())
    tokens, token_scores = forced_align(torch.as_tensor(scores), targets, blank, backend=backend)
    assert tokens.tolist() == list(best)
    assert token_scores.tolist() == scores[range(6), best].tolist()


def test_padded_batch_equals_its_segments(backend):
    scores, targets = torch.randn(2, 7, 4), torch.tensor([[1, 2, 3], [3, -1, -1]])
    batch = forced_align(scores, targets, input_lengths=[7, 4], target_lengths=[3, 1], backend=backend)
    first, second = forced_align(scores[0], targets[0]), forced_align(scores[1, :4], [3])
    assert batch.tokens.tolist() == [first.tokens.tolist(), [*second.tokens.tolist(), -1, -1, -1]]
    assert batch.scores.tolist() == [first.scores.tolist(), [*second.scores.tolist(), 0, 0, 0]]


def test_three_hours_recover_a_planted_path_in_bounded_memory():
    rng = np.random.default_rng(0)
    planted = np.repeat(rng.integers(0, 30, 135_000), 4)
    scores = rng.random((len(planted), 30), np.float32)
    scores[np.arange(len(planted)), planted] += 8
    targets = collapse(planted.tolist())
    tracemalloc.start()
    tokens = forced_align(scores, targets).tokens
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(tokens, planted)
    assert peak < 100e6


def test_repeated_target_needs_a_blank_between():
    assert forced_align(np.zeros((3, 2), np.float32), [1, 1]).tokens.tolist() == [1, 0, 1]
    with pytest.raises(NoPathError, match=r"need at least 3 frames.* there are 2"):
        forced_align(np.zeros((2, 2), np.float32), [1, 1])


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-np.inf, "passes a score of -inf")])
def test_unusable_scores_are_explained(value, message):
    with pytest.raises(InputError, match=message):
        forced_align(np.array([[0, 0], [value, value]], np.float32), [1])
