import itertools
import math

import pytest
import torch
from torch.nn.functional import one_hot
from torch.testing import assert_close

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.graphs import Lexicon, MmiMbrTrainingGraphCompiler, MmiTrainingGraphCompiler
from phonograph.losses import InfeasibleWarning, LFMMILoss, MBRLoss

TEXTS = ["A B", "B"]
UNIGRAM = {"A": -0.5, "B": -1.5}
each_criterion = pytest.mark.parametrize("criterion", ["distance", "smbr"])


def make_compiler(lexicon, topology=None):
    arcs = "".join(f"0 0 {lexicon.words[word]} {lexicon.words[word]} {-score}\n" for word, score in UNIGRAM.items())
    G = fsa.Fsa.from_openfst(arcs + "0\n", acceptor=False)
    return MmiMbrTrainingGraphCompiler(
        lexicon.L_inv, lexicon.L_disambig, G, lexicon.phones, lexicon.words, topology=topology
    )


@pytest.fixture(scope="module")
def compiler(lexicon):
    return make_compiler(lexicon)


@each_criterion
def test_risk_and_gradient_equal_enumeration(backend, compiler, bigram, scores, labellings, weigh, spell, criterion):
    paths = list(labellings(scores[0]))

    def posteriors(weighted_spellings):
        matches = [
            (starts if criterion == "distance" else tokens, score + weight)
            for way, weight in weighted_spellings
            for tokens, starts, phones, score in paths
            if phones == way
        ]
        classes, totals = zip(*matches, strict=True)
        return (one_hot(torch.tensor(classes), 4) * torch.stack(totals).softmax(0)[:, None, None]).sum(0)

    spoken = posteriors((way, math.log(p) + weigh(bigram, way)) for way, p in spell(["A", "B"]))
    sentences = (words for count in range(5) for words in itertools.product(UNIGRAM, repeat=count))
    decoded = posteriors((way, math.log(p) + sum(map(UNIGRAM.get, s))) for s in sentences for way, p in spell(s))
    expected = (spoken - decoded).abs().sum() if criterion == "distance" else 4 - (spoken * decoded).sum()
    risk = MBRLoss(compiler, bigram, criterion=criterion, backend=backend)(scores[:1], ["A B"]).mbr
    # The decoding graph's weights have been through determinisation, which rounds them.
    assert_close(risk, expected, rtol=0, atol=1e-3)
    assert_close(torch.autograd.grad(risk, scores), torch.autograd.grad(expected, scores), rtol=0, atol=1e-3)


def test_distance_and_gradient_equal_k2(backend, golden):
    lexicon, G = golden["lexicon"], fsa.load(golden["folder"] / "G_uni.fst.txt")
    compiler = MmiMbrTrainingGraphCompiler(lexicon.L_inv, lexicon.L_disambig, G, lexicon.phones, lexicon.words)
    scores = torch.tensor([golden["log_probs"]], requires_grad=True)
    losses = MBRLoss(compiler, backend=backend)(scores, [golden["mbr_text"]], torch.tensor([[0, 0, 5]]), golden["P"])
    losses.mbr.backward()
    assert losses.mmi.item() == pytest.approx(golden["den"] - golden["num"]["A B"], abs=1e-4)
    assert losses.mbr.item() == pytest.approx(golden["mbr_wide"], abs=1e-4)
    assert_close(scores.grad[0], torch.tensor(golden["mbr_grad"]), rtol=0, atol=1e-4)


@each_criterion
@pytest.mark.parametrize("is_hmm", [False, True])
def test_risk_passes_finite_differences(lexicon, bigram, hmm, criterion, is_hmm):
    torch.manual_seed(0)
    topology = hmm if is_hmm else None
    loss = MBRLoss(make_compiler(lexicon, topology), criterion=criterion)
    scores = torch.randn(2, 6, 6 if is_hmm else 4, dtype=torch.float64, requires_grad=True)
    weights = torch.tensor(bigram.scores, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda scores, weights: loss(scores, TEXTS, [[1, 0, 6], [0, 1, 4]], bigram.replace(scores=weights)).mbr,
        (scores, weights),
        fast_mode=True,
    )


def test_states_of_one_phone_make_no_frame_error(lexicon, bigram, hmm):
    loss = MBRLoss(make_compiler(lexicon, hmm), bigram, criterion="smbr")
    scores = torch.tensor([0.0] * 2 + [-math.inf] * 4).expand(1, 6, 6)
    assert loss(scores, ["A"]).mbr.item() == pytest.approx(0, abs=1e-9)


@each_criterion
def test_infeasible_segment_is_left_out_of_both_losses(backend, compiler, lexicon, bigram, scores, criterion):
    loss = MBRLoss(compiler, bigram, criterion=criterion, backend=backend)
    with pytest.warns(InfeasibleWarning, match="segment 0"):
        both = loss(scores, ["A A A", "B"], [[0, 0, 3], [1, 0, 2]])
        assert (loss.skipped, both.kept_frames, both.frames) == ([0], 2, 5)
    alone = MBRLoss(compiler, bigram, criterion=criterion)(scores[1:, :2], ["B"])
    assert_close(both[:2], alone[:2])
    assert_close(*(torch.autograd.grad(losses.mmi + losses.mbr, scores) for losses in (both, alone)))
    assert_close(both.mmi, -LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram))(scores[1:, :2], ["B"])[0])


@each_criterion
def test_text_with_no_path_at_all_is_left_out(bigram, criterion):
    without_pauses = Lexicon.from_pronunciations({"A": "a", "B": "b", "<UNK>": "sil"}, ["a", "b", "sil"])
    loss = MBRLoss(make_compiler(without_pauses), bigram.requires_grad_(), criterion=criterion)
    scores = torch.randn(2, 4, 4, requires_grad=True)
    with pytest.warns(InfeasibleWarning, match="segment 0"):
        losses = loss(scores, ["", "A B"])
    (losses.mmi + losses.mbr).backward()
    assert not scores.grad[0].any() and scores.grad[1].all() and bigram.grad.isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_narrow_floats_give_the_same_risk(compiler, bigram, dtype):
    scores, loss = torch.randn(2, 40, 4).to(dtype).requires_grad_(), MBRLoss(compiler, bigram)
    risks = [loss(values, TEXTS).mbr for values in (scores, scores.double())]
    assert_close(*risks)
    assert_close(*(torch.autograd.grad(risk, scores) for risk in risks))


def test_nan_and_a_missing_bigram_are_errors(compiler, bigram):
    with pytest.raises(InputError, match="NaN"):
        MBRLoss(compiler, bigram)(torch.full((2, 4, 4), math.nan), TEXTS)
    with pytest.raises(InputError, match="needs a phone bigram"):
        MBRLoss(compiler)(torch.zeros(2, 4, 4), TEXTS)
