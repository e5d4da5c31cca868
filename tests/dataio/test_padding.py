import pytest
import torch

from phonograph.dataio import (
    append_eos_token,
    clean_padding,
    clean_padding_,
    length_to_mask,
    prepend_bos_token,
    relative_time_to_absolute,
)
from phonograph.errors import InputError

LABELS = torch.tensor([[1, 0, 0], [2, 3, 0], [4, 5, 6]])


def test_every_relative_length_gives_back_its_count():
    for size in range(1, 501):
        counts = torch.arange(size + 1)
        shares, ones = counts / size, torch.ones(size + 1, size)
        assert clean_padding(ones, shares).sum(1).equal(counts.float())
        assert length_to_mask(shares * size, size).sum(1).equal(counts.float())
        assert relative_time_to_absolute(ones, shares, 1).equal(counts.float())


def test_padding_is_cleaned_along_any_axis_in_a_copy_or_in_place():
    tensor, lengths = torch.arange(1, 21).view(2, 2, 5), torch.tensor([0.4, 1.0])
    expected = tensor.clone()
    expected[0, :, 2:] = -1
    assert clean_padding(tensor, lengths, -1, -1.0).equal(expected) and tensor.min() == 1
    clean_padding_(tensor, lengths, len_dim=2, mask_value=-1.0)
    assert tensor.equal(expected)


@pytest.mark.parametrize(
    "shape, lengths, axis",
    [((2, 5), [3, 5], 1), ((2, 5), [0.5], 1), ((2, 2), [0.5, 1], 0), ((2,), [0.5, 1], 1), ((1, 5), [torch.nan], 1)],
)
def test_lengths_that_do_not_fit_the_batch_are_refused(shape, lengths, axis):
    with pytest.raises(InputError):
        clean_padding(torch.ones(shape), torch.tensor(lengths), axis)


def test_a_mask_has_the_type_of_its_lengths_and_room_for_the_longest():
    assert length_to_mask(torch.tensor([1.0, 2, 3])).equal(torch.ones(3, 3).tril())
    assert length_to_mask([1.5, 2.5], dtype=torch.bool).tolist() == [[True, True, False], [True, True, True]]
    assert length_to_mask([]).shape == (0, 0)
    with pytest.raises(InputError, match="absolute"):
        length_to_mask(torch.tensor([0.5, 1.0]))


@pytest.mark.parametrize("dtype, length", [(torch.bfloat16, 512), (torch.float16, 4096), (torch.uint8, 5)])
def test_a_narrow_type_miscounts_no_position(dtype, length):
    mask = length_to_mask(torch.tensor([length], dtype=dtype), max_len=5000)
    assert mask.dtype == dtype and mask.count_nonzero() == length


def test_durations_are_exact_for_an_hour_and_checked():
    assert relative_time_to_absolute(torch.ones(2, 16000), torch.tensor([0.75, 1]), 16000).equal(
        torch.tensor([0.75, 1])
    )
    hour = torch.empty(1, 57_600_001, device="meta")
    assert round(relative_time_to_absolute(hour, torch.ones(1), 16000).item() * 16000) == 57_600_001
    for share, rate in [(3.0, 16000), (1.0, 0)]:
        with pytest.raises(InputError):
            relative_time_to_absolute(hour, torch.tensor([share]), rate)


def test_boundary_tokens_are_attached_as_documented():
    first, last = prepend_bos_token(LABELS.int(), 7), append_eos_token(LABELS, torch.tensor([0.9999999, 2, 3]), 7)
    assert first.dtype == torch.int64 and first.tolist() == [[7, 1, 0, 0], [7, 2, 3, 0], [7, 4, 5, 6]]
    assert last.dtype == torch.int32 and last.tolist() == [[1, 7, 0, 0], [2, 3, 7, 0], [4, 5, 6, 7]]


@pytest.mark.parametrize("lengths", [[1 / 3, 2 / 3, 1], [1.0, 1.0, 1.0], [1, 2, 4], [1, -1, 3], [3]])
def test_an_end_token_never_overwrites_a_label(lengths):
    with pytest.raises(InputError):
        append_eos_token(LABELS, torch.tensor(lengths), 7)
