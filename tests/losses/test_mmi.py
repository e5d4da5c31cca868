import copy
import logging
import math
import tracemalloc

import pytest
import torch
from torch.testing import assert_close

from phonograph.errors import InputError
from phonograph.fsa.search import layout_cache
from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler, create_bigram_phone_lm
from phonograph.graphs.numerator import WordIds
from phonograph.losses import InfeasibleWarning, LFMMILoss

TEXTS = ["A B", "B"]


@pytest.fixture
def loss(backend, lexicon, bigram):
    return LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram), backend=backend)


def test_score_and_gradients_equal_enumeration(loss, bigram, scores, labellings, weigh, spell):
    loss.den_scale = 0.7
    result = loss.score_segments(scores, TEXTS, posteriors=True)
    nums, dens = [], []
    for frames, text in zip(scores, TEXTS, strict=True):
        paths = [(phones, score + weigh(bigram, phones)) for _, _, phones, score in labellings(frames) if phones]
        said = [score + math.log(p) for way, p in spell(text.split()) for phones, score in paths if phones == way]
        nums.append(torch.stack(said).logsumexp(0))
        dens.append(torch.stack([score for _, score in paths]).logsumexp(0))
    expected, weights = torch.stack(nums) - 0.7 * torch.stack(dens), torch.tensor([1.0, -2.0]).double()
    assert_close(result.scores, expected, rtol=0, atol=1e-5)
    assert_close(result.posteriors, torch.autograd.grad(sum(nums), scores, retain_graph=True)[0], rtol=0, atol=1e-6)
    gradients = (torch.autograd.grad(values @ weights, scores) for values in (result.scores, expected))
    assert_close(*gradients, rtol=0, atol=1e-6)


def test_totals_equal_k2(backend, golden):
    texts = ["A B", "AB", "A A", "AA", "zzz"]
    loss = LFMMILoss(MmiTrainingGraphCompiler(golden["lexicon"], golden["P"]), backend=backend)
    result = loss.score_segments(torch.tensor([golden["log_probs"]]), texts, [[0, 0, 5]] * 5)
    assert result.numerators.tolist() == pytest.approx([golden["num"][text] for text in texts], abs=1e-4)
    assert result.denominators.tolist() == pytest.approx([golden["den"]] * 5, abs=1e-4)


@pytest.mark.parametrize("is_hmm", [False, True])
def test_learnable_bigram_passes_finite_differences(backend, lexicon, bigram, hmm, is_hmm):
    torch.manual_seed(0)
    topology = hmm if is_hmm else None
    scores = torch.randn(2, 5, 6 if is_hmm else 4, dtype=torch.float64, requires_grad=True)
    bigram.scores = weights = torch.tensor(bigram.scores, dtype=torch.float64, requires_grad=True)
    loss = LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram, topology=topology), backend=backend)

    def score(scores, weights):
        bigram.scores = weights
        return loss.score_segments(scores, TEXTS).scores @ torch.tensor([1.0, -2.0]).double()

    assert torch.autograd.gradcheck(score, (scores, weights), fast_mode=backend == "triton", nondet_tol=1e-12)


def test_a_bigram_made_learnable_after_its_compiler_is_read_and_gets_its_gradient(lexicon, bigram, scores):
    late = LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))
    fixed = late(scores, TEXTS)[0]
    logits = torch.randn(bigram.num_arcs, requires_grad=True)
    bigram.set_scores_stochastic_(logits)
    expected = LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))(scores, TEXTS)[0]
    score = late(scores, TEXTS)[0]
    assert score != fixed
    assert_close(*((value, *torch.autograd.grad(value, logits, retain_graph=True)) for value in (score, expected)))
    bigram.requires_grad_(False)
    assert_close(late(scores, TEXTS)[0], expected)


def test_a_bigram_first_set_in_a_validation_without_gradients_is_read(lexicon, bigram, scores):
    late = LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))
    with torch.no_grad():
        bigram.set_scores_stochastic_(torch.randn(bigram.num_arcs, requires_grad=True))
        assert_close(late(scores, TEXTS), LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))(scores, TEXTS))


def test_a_segment_of_word_ids_that_does_not_fit_is_named(loss, scores):
    with pytest.warns(InfeasibleWarning, match='"2 2 2 2 2"'):
        loss(scores, [WordIds([2]), WordIds([2] * 5)])


def test_guide_steers_the_numerator_alone(loss, scores):
    guide, table = torch.randn_like(scores, requires_grad=True), [[1, 1, 3], [0, 0, 4]]
    guided = loss.score_segments(scores, TEXTS, table, posteriors=True, guide=guide)
    shifted = loss.score_segments(scores + guide, TEXTS, table, posteriors=True)
    assert_close((guided.numerators, guided.posteriors), (shifted.numerators, shifted.posteriors))
    assert_close(guided.denominators, loss.score_segments(scores, TEXTS, table).denominators)
    guided.scores.sum().backward()
    assert guide.grad is None and scores.grad.any()
    with pytest.raises(InputError, match="guide has the shape"):
        loss.score_segments(scores, TEXTS, guide=guide[0])


def test_segments_may_overlap_and_come_in_any_order(loss, scores):
    table, texts = [[1, 2, 2], [0, 0, 4], [1, 0, 3]], ["A", "A B", "B"]
    score, kept, frames = loss(scores, texts, torch.tensor(table))
    alone = sum(loss(scores[None, r, f : f + n], [text])[0] for (r, f, n), text in zip(table, texts, strict=True))
    assert (score.dtype, kept, frames) == (torch.float64, 9, 9)
    assert_close((score, *torch.autograd.grad(score, scores)), (alone, *torch.autograd.grad(alone, scores)))


def test_infeasible_segments_are_left_out_counted_and_named(loss, scores):
    masked = torch.cat([scores, scores[:1].index_fill(1, torch.tensor(2), -math.inf)])
    table = [[0, 0, 2], [1, 0, 4], [2, 0, 4], [0, 4, 0]]
    with pytest.warns(InfeasibleWarning, match=r'3 of 4 .* segment 0 \(2 frames, "A A"\); segment 2 .*; segment 3'):
        score, kept, frames = loss(masked, ["A A", "B", "A", "A"], table)
        assert (loss.skipped, loss.num_skipped, kept, frames) == ([0, 2, 3], 3, 4, 10)
    alone = loss(scores[1:], ["B"])[0]
    assert_close((score, *torch.autograd.grad(score, scores)), (alone, *torch.autograd.grad(alone, scores)))
    assert (loss.skipped, loss.num_skipped) == ([], 3)


def test_batch_with_nothing_feasible_scores_zero(loss, scores):
    with pytest.warns(InfeasibleWarning):
        score, kept, _ = loss(scores, ["A A A"] * 2)
        assert loss.skipped == [0, 1]
    assert score == kept == 0 and not torch.autograd.grad(score, scores)[0].any()


def test_nan_is_an_error_that_names_its_segment(loss, scores):
    with pytest.raises(InputError, match=r'segment 1 \(4 frames, "B"\) hold NaN'):
        loss(scores.index_put(tuple(torch.tensor([[1], [0], [3]])), scores.new_tensor(math.nan)), TEXTS)
        assert not loss.skipped  # A GPU's verdict is awaited here.


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_narrow_floats_are_summed_exactly_under_autocast(loss, scores, dtype):
    scores = scores.detach().to(dtype).requires_grad_()
    with torch.autocast(scores.device.type):
        score, expected = (loss(values, TEXTS)[0] for values in (scores, scores.double()))
    assert_close(score, expected, rtol=0, atol=1e-5)
    assert_close(torch.autograd.grad(score, scores), torch.autograd.grad(expected, scores))


def test_compiled_numerators_and_copies_of_the_loss_score_alike(loss, scores):
    expected = loss.score_segments(scores, TEXTS).scores
    assert_close(copy.deepcopy(loss).score_segments(scores, loss.graph_compiler.compile(TEXTS)[0]).scores, expected)


def test_denominator_is_laid_out_once(loss, scores, monkeypatch):
    first = loss(scores, TEXTS)
    monkeypatch.delattr(layout_cache, "lay_out")
    assert_close(loss(scores, iter(TEXTS)), first)


def test_many_units_take_the_memory_that_was_announced(caplog):
    phones = [f"p{number}" for number in range(300)]
    lexicon = Lexicon.from_pronunciations({"<UNK>": "p1 p2"}, phones)
    loss = LFMMILoss(MmiTrainingGraphCompiler(lexicon, create_bigram_phone_lm(range(1, 301))))
    scores = torch.randn(16, 100, 301, requires_grad=True)
    with caplog.at_level(logging.INFO):
        copy.deepcopy(loss)(scores[:2, :5], ["<UNK>"] * 2)
    assert "602 states and 181,501 arcs" in caplog.text
    tracemalloc.start()
    loss(scores, ["<UNK>"] * 16)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < loss.footprint(16, 100).bytes < 3 * peak


@pytest.mark.parametrize(
    ("shape", "texts", "table", "message"),
    [
        ((2, 4, 3), TEXTS, None, "reads 4 columns"),
        ((4, 4), TEXTS, None, "batch x frames x tokens"),
        ((2, 4, 4), "AB", None, "not the one string"),
        ((2, 4, 4), ["A"], None, "1 texts for 2 segments"),
        ((2, 4, 4), TEXTS, [[0, 0, 4], [1, 2, 3]], "Segment 1 asks for 3 frames from frame 2"),
        ((2, 4, 4), TEXTS, [[0, 0, 4], [2, 0, 4]], "has 2 rows"),
        ((2, 4, 4), TEXTS, [[0, 4], [1, 4]], "three whole numbers"),
    ],
)
def test_bad_input_is_explained(lexicon, bigram, shape, texts, table, message):
    with pytest.raises(InputError, match=message):
        LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))(torch.zeros(shape), texts, table)
