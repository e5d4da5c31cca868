import math

import pytest
import torch
from torch.nn.functional import ctc_loss as torch_ctc_loss
from torch.testing import assert_close

from phonograph.errors import InputError
from phonograph.losses import InfeasibleWarning, ctc_loss


@pytest.fixture
def batch(backend):
    torch.manual_seed(0)
    logits = torch.randn(7, 4, 5, dtype=torch.float64, requires_grad=True)
    return logits, torch.tensor([[1, 1, 2], [3, -1, 99], [0, 0, 0], [2, 3, 2]]), [7, 4, 3, 3], [3, 1, 0, 3]


def value_and_gradient(loss, logits, *arguments, **options):
    value = loss(logits.log_softmax(-1), *arguments, **options)
    weights = torch.arange(1, value.numel() + 1).reshape(value.shape)
    return value, torch.autograd.grad((value * weights).sum(), logits)[0]


@pytest.mark.parametrize("reduction", ["none", "sum", "mean"])
@pytest.mark.parametrize(("blank", "is_joined"), [(0, False), (4, True)])
def test_loss_and_gradient_equal_torch(backend, batch, reduction, blank, is_joined):
    logits, targets, *lengths = batch
    if is_joined:
        targets, lengths = torch.tensor([0, 0, 2, 3, 2, 3, 2], dtype=torch.int32), map(torch.tensor, lengths)
    arguments = logits, targets, *lengths, blank, reduction
    assert_close(
        value_and_gradient(ctc_loss, *arguments, backend=backend), value_and_gradient(torch_ctc_loss, *arguments)
    )


@pytest.mark.parametrize("reduction", ["none", "mean"])
def test_input_without_a_batch_axis_equals_torch(backend, batch, reduction):
    arguments = batch[0][:, 0], batch[1][0], torch.tensor(7), torch.tensor(3), 0, reduction
    assert_close(
        value_and_gradient(ctc_loss, *arguments, backend=backend), value_and_gradient(torch_ctc_loss, *arguments)
    )


@pytest.mark.parametrize("spread", [1, 300])
def test_long_batch_equals_torch(spread):
    torch.manual_seed(0)
    logits = (torch.randn(400, 5, 12, dtype=torch.float64) * spread).requires_grad_()
    arguments = logits, torch.randint(1, 12, (5, 90)), [400, 120, 399, 250, 1], [90, 90, 3, 60, 1], 0, "none"
    assert_close(value_and_gradient(ctc_loss, *arguments), value_and_gradient(torch_ctc_loss, *arguments))


def test_gradient_is_right_on_unnormalised_scores(backend, batch):
    scores, *rest = batch
    assert torch.autograd.gradcheck(
        lambda scores: ctc_loss(scores, *rest, backend=backend), scores, fast_mode=backend == "triton", nondet_tol=1e-12
    )


@pytest.mark.parametrize("zero_infinity", [False, True])
def test_infeasible_segment_is_named_and_spoils_no_gradient(backend, zero_infinity):
    scores = torch.randn(2, 2, 3, requires_grad=True)
    arguments = scores, torch.tensor([[1, 2], [1, 1]]), [2, 2], [2, 2], 0, "none", zero_infinity
    if scores.is_cpu:
        with pytest.warns(InfeasibleWarning, match=r"1 of 2 segments .* \[1\]"):
            losses = ctc_loss(*arguments, backend=backend)
    else:
        losses = ctc_loss(*arguments)
    losses.sum().backward()
    assert losses[1] == (0 if zero_infinity else math.inf)
    assert_close(scores.grad.sum((0, 2)), torch.tensor([-2.0, 0.0]))


def test_nan_is_not_hidden_by_zero_infinity():
    scores = torch.zeros(3, 2, 3)
    scores[1, 1, 2] = math.nan
    with pytest.warns(RuntimeWarning, match=r"segments \[1\]"):
        loss = ctc_loss(scores.requires_grad_(), torch.tensor([1, 1]), [3, 3], [1, 1], zero_infinity=True)
    loss.backward()
    assert loss.isnan() and scores.grad[:, 1].isnan().all() and scores.grad[:, 0].isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_narrow_floats_are_summed_exactly_under_autocast(backend, batch, dtype):
    scores, *rest = batch
    scores = scores.detach().to(dtype).requires_grad_()
    with torch.autocast(scores.device.type):
        loss, expected = (ctc_loss(values, *rest, backend=backend) for values in (scores, scores.double()))
    assert_close(loss, expected.float())
    assert_close(torch.autograd.grad(loss, scores), torch.autograd.grad(expected, scores))


def test_backward_can_run_twice(backend, batch):
    loss = ctc_loss(*batch, backend=backend)
    first, second = (torch.autograd.grad(loss * factor, batch[0], retain_graph=True)[0] for factor in (2, 1))
    assert_close(first, 2 * second)


def test_no_frames_fit_no_targets(backend):
    assert ctc_loss(torch.zeros(2, 1, 3), torch.zeros(1, 0), [0], [0], backend=backend) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": torch.tensor([[1, 3]])}, "Target 1 of segment 0 is 3"),
        ({"targets": torch.tensor([[0, 1]])}, "not be the blank"),
        ({"targets": torch.tensor([[1.5, 1]])}, "whole numbers"),
        ({"targets": torch.tensor([1, 2, 1])}, "add up to 2"),
        ({"input_lengths": [5]}, "input_lengths must lie between 0 and 4"),
        ({"target_lengths": [3]}, "target_lengths must lie between 0 and 2"),
        ({"blank": 3}, "blank must be"),
        ({"reduction": "average"}, "reduction must be"),
    ],
)
def test_bad_input_is_explained(change, message):
    arguments = {"targets": torch.tensor([[1, 2]]), "input_lengths": [4], "target_lengths": [2]}
    with pytest.raises(InputError, match=message):
        ctc_loss(torch.zeros(4, 1, 3), **arguments | change)
