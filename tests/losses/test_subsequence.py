import random
from functools import partial

import pytest
import torch

from phonograph.errors import InputError
from phonograph.losses import SubsequenceExtractor, SubsequenceLoss, nll_loss

REFERENCE = [1, 2, 0, 3, 4, 0, 5, 6]
SPANS = [(0, 2), (3, 5), (6, 8)]
RIGHT = pytest.approx(0.046, abs=1e-3)


def predict(*sentences):
    return (5.0 * torch.nn.functional.one_hot(torch.tensor(sentences), 8)).log_softmax(2)


def arguments(predicted, span=(3, 5), reference=REFERENCE):
    phns, lengths = torch.tensor([reference]), torch.tensor([len(reference)])
    return phns, lengths, predict(predicted).requires_grad_(), torch.tensor(span[:1]), torch.tensor(span[1:])


def cost(*args, **kwargs):
    return SubsequenceLoss(nll_loss)(*arguments(*args, **kwargs)).item()


def documented():
    phns = torch.Tensor([[1, 2, 0, 1, 3, 0, 2, 1, 0], [2, 1, 3, 0, 1, 2, 0, 3, 2]])
    p_seq = torch.nn.functional.one_hot(phns.long()).float()
    return phns, torch.IntTensor([8, 9]), p_seq, torch.IntTensor([3, 4]), torch.IntTensor([5, 7])


def test_documented_loss():
    assert SubsequenceLoss(seq_cost=nll_loss)(*documented()).item() == pytest.approx(-0.8)


def test_documented_extraction():
    scores, targets, lengths = SubsequenceExtractor().extract_seq(*documented())
    assert scores.tolist() == [[[0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]], [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]]
    assert targets.tolist() == [[1, 3, 0], [1, 2, 0]]
    assert lengths.tolist() == pytest.approx([2 / 3, 1])


def test_relative_lengths_equal_absolute_ones():
    phns, lengths, *rest = documented()
    assert SubsequenceLoss(nll_loss)(phns, lengths / 9, *rest).item() == pytest.approx(-0.8)


@pytest.mark.parametrize("span", SPANS)
def test_right_word_is_found_wherever_it_stands(span):
    assert cost(REFERENCE, span) == RIGHT


def test_only_the_target_word_counts():
    assert cost([7, 7, 7, 7, 0, 3, 4, 0, 7]) == RIGHT
    assert cost([7, 7, 7, 0, 7, 0, 5, 6], (6, 8)) == RIGHT
    assert cost([1, 2, 7, 0, 3, 4, 0, 5, 6], (6, 8)) == RIGHT
    assert cost([1, 2, 0, 7, 7, 0, 5, 6]) == pytest.approx(5.046, abs=1e-3)


@pytest.mark.parametrize(
    ("predicted", "span"),
    [
        ([1, 2], (3, 5)),
        ([1, 2, 7, 3, 4, 7, 5, 6], (3, 5)),
        ([1, 2, 7, 3, 4, 0, 5, 6], (6, 8)),
        ([1, 2, 0, 0, 5, 6], (3, 5)),
        ([1, 2, 0, 3, 0, 5, 6], (3, 5)),
        ([1, 2, 0, 3, 4, 0, 5], (6, 8)),
        ([1, 2, 0, 3, 4, 7, 0, 5, 6], (3, 5)),
        ([1, 2, 0, 3, 4, 0, 5, 6, 7], (6, 8)),
    ],
)
def test_missing_short_or_long_word_costs_more_and_has_a_gradient(predicted, span):
    inputs = arguments(predicted, span)
    loss = SubsequenceLoss(nll_loss)(*inputs)
    loss.backward()
    assert loss > 1
    assert inputs[2].grad.abs().sum() > 0


@pytest.mark.parametrize("predicted", [[1, 2, 7, 3, 4, 7, 5, 6], [1, 2, 0, 3, 0, 5, 6, 6], [1, 2, 0, 3, 4, 7, 0, 5]])
def test_descending_the_loss_repairs_the_word(predicted):
    phns, lengths, scores, start, end = arguments(predicted)
    logits = scores.detach().requires_grad_()
    for _ in range(40):
        loss = SubsequenceLoss(nll_loss)(phns, lengths, logits.log_softmax(2), start, end)
        logits = logits - torch.autograd.grad(loss, logits)[0]
    assert SubsequenceExtractor().extract_hyps(phns, logits.argmax(2).tolist(), start) == [[3, 4]]


@pytest.mark.parametrize(("reference", "span"), [([1, 0, 3, 4], (0, 1)), ([0, 1, 2, 0, 3], (1, 3))])
def test_one_phone_first_word_and_leading_separator(reference, span):
    assert cost(reference, span, reference) == RIGHT


@pytest.mark.parametrize("span", [(4, 5), (3, 4), (3, 8), (1, 4)])
def test_span_of_part_of_a_word_or_of_several_is_aligned(span):
    assert cost(REFERENCE, span) == RIGHT


def test_base_separator_follows_the_separator_until_it_is_set():
    loss, reference = SubsequenceLoss(nll_loss, word_separator=7), [1, 2, 7, 3, 4]
    inputs = arguments([5, 5, 7, 3, 4], reference=reference)
    assert loss(*inputs).item() == loss(*inputs, inputs[0], inputs[1]).item() == RIGHT
    loss.word_separator = 6
    assert loss.word_separator_base == 6
    loss.word_separator_base = 5
    assert (loss.word_separator, loss.word_separator_base) == (6, 5)


def test_tokenised_word_longer_than_its_base_span_is_taken_whole():
    tokens = [1, 0, 3, 4, 5, 0, 6]
    inputs = arguments(tokens, (3, 4), tokens)
    scores, targets, _ = SubsequenceExtractor(0, 9)(*inputs, torch.tensor([[1, 1, 9, 2, 9, 3]]), torch.tensor([1.0]))
    assert targets.tolist() == scores.argmax(2).tolist() == [[3, 4, 5]]


@pytest.mark.parametrize(
    ("predicted", "span", "finding"),
    [
        (REFERENCE, (3, 3), "is empty"),
        (REFERENCE, (5, 3), "is empty"),
        (REFERENCE, (6, 9), "outside"),
        (REFERENCE, (2, 3), "only a separator"),
        (REFERENCE, (3.0, 5.0), "integers"),
        ([1], (3, 5), "at least 2 frames"),
    ],
)
def test_impossible_span_is_named(predicted, span, finding):
    with pytest.raises(InputError, match=finding):
        cost(predicted, span)


def test_batch_equals_its_items_and_a_plain_split():
    rng, extractor, loss = (
        random.Random(0),
        SubsequenceExtractor(),
        SubsequenceLoss(partial(nll_loss, reduction="batch")),
    )
    words = [
        [[rng.randint(1, 7) for _ in range(rng.randint(1, 4))] for _ in range(rng.randint(1, 4))] for _ in range(40)
    ]
    references = [[phone for word in sentence for phone in (0, *word)][1:] for sentence in words]
    numbers = [rng.randrange(len(sentence)) for sentence in words]
    starts = [sum(len(word) + 1 for word in sentence[:n]) for sentence, n in zip(words, numbers, strict=True)]
    spans = [(start, start + len(sentence[n])) for start, sentence, n in zip(starts, words, numbers, strict=True)]
    guesses = [[phone and rng.choice([phone, 7]) for phone in reference] for reference in references]

    def pad(rows):
        return [row + [3] * (20 - len(row)) for row in rows]

    lengths = torch.tensor([len(reference) for reference in references])
    batch = torch.tensor(pad(references)), lengths, predict(*pad(guesses)), *torch.tensor(spans).T
    scores, targets, shares = extractor(*batch)
    assert torch.equal(loss(*batch), nll_loss(scores, targets, shares, reduction="batch"))
    for item, (start, end) in enumerate(spans):
        assert scores[item, : end - start].argmax(1).tolist() == guesses[item][start:end]
        assert not scores[item, end - start :].any()
        assert loss(*batch)[item].item() == pytest.approx(cost(guesses[item], (start, end), references[item]))


def test_long_prediction_is_cut_to_its_own_target_in_any_batch():
    phns = torch.tensor([[1, 2, 0, 3, 0, 0], [1, 2, 3, 4, 0, 5]])
    scores, _, _ = SubsequenceExtractor()(
        phns, torch.tensor([4, 6]), predict([1, 2, 7, 7, 0, 3], [1, 2, 3, 4, 0, 5]), [0, 0], [2, 4]
    )
    assert not scores[0, 2:].any()


def test_hypotheses_give_the_same_word_or_nothing():
    references, starts = torch.tensor([REFERENCE] * 3), torch.tensor([6, 6, 6])
    hyps = [[1, 0, 2, 0, 7, 7, 7], [1, 0, 2], [1]]
    assert SubsequenceExtractor().extract_hyps(references, hyps, starts) == [[7, 7, 7], [], []]
    with pytest.raises(InputError, match="2 hypotheses for 3"):
        SubsequenceExtractor().extract_hyps(references, hyps[:2], starts)


def test_nll_loss_smooths_labels_and_weighs_classes_as_torch_does():
    torch.manual_seed(0)
    scores, targets, weight = torch.randn(3, 6, 5).log_softmax(2), torch.randint(5, (3, 6)), torch.rand(5)
    for option in ({"label_smoothing": 0.1}, {"weight": weight}):
        expected = torch.nn.functional.cross_entropy(scores.mT, targets, reduction="sum", **option)
        assert torch.allclose(nll_loss(scores, targets, reduction="sum", **option), expected)


def test_nll_loss_equals_torchs_on_the_unpadded_steps():
    torch.manual_seed(0)
    scores, targets, lengths = torch.randn(7, 49, 5).log_softmax(2), torch.randint(5, (7, 49)), torch.arange(1, 49, 7)
    padded = targets.masked_fill(torch.arange(49) >= lengths[:, None], -100)
    assert torch.allclose(nll_loss(scores, padded, lengths / 49), torch.nn.functional.nll_loss(scores.mT, padded))
    assert torch.allclose(
        nll_loss(scores[:, 0], targets[:, 0]), torch.nn.functional.nll_loss(scores[:, 0], targets[:, 0])
    )
    with pytest.raises(InputError, match="do not fit"):
        nll_loss(scores, targets[:, :40])
