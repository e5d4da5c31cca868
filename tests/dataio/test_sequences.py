import numpy as np
import pytest
import torch

from phonograph import dataio


def test_any_array_becomes_a_tensor_and_one_of_the_right_type_shares_memory():
    values = np.arange(3, dtype=np.float32)
    for array in (values[::-1], np.array([2, 1, 0], ">i2"), (2, 1, 0), torch.tensor([2, 1, 0])):
        tensors = [dataio.to_floatTensor(array), dataio.to_doubleTensor(array), dataio.to_longTensor(array)]
        assert [tensor.dtype for tensor in tensors] == [torch.float32, torch.float64, torch.int64]
        assert [tensor.tolist() for tensor in tensors] == [[2, 1, 0]] * 3
    assert np.shares_memory(dataio.to_floatTensor(values).numpy(), values)


def test_indices_become_labels():
    assert dataio.convert_index_to_lab([[2, 1], torch.tensor([1])], {1: "h", 2: "o"}) == [["o", "h"], ["h"]]


def test_merging_characters_makes_no_empty_word():
    assert dataio.merge_char([list("ab_c"), list("_a__b_"), []]) == [["ab", "c"], ["a", "b"], []]


@pytest.mark.parametrize("space", ["_", "<sp>"])
def test_the_space_is_one_token(space):
    characters = dataio.split_word([["ab", "c"], []], space)
    assert characters == [["a", "b", space, "c"], []] and dataio.merge_char(characters, space) == [["ab", "c"], []]


@pytest.mark.parametrize("opens, closes", ["<>", "[]", "*|"])
def test_concept_tags_are_literal(opens, closes):
    sequences = [list(f"so_{opens}a_no_{closes}_um_{opens}b_Le_Mans_{opens}c"), list("va_bene")]
    with_values = [f"{opens}a no", f"{opens}b Le Mans", f"{opens}c"]
    assert dataio.extract_concepts_values(sequences, True, opens, closes, "_") == [with_values, [""]]
    assert dataio.extract_concepts_values(sequences, False, opens, closes, "_")[0] == [opens + name for name in "abc"]
