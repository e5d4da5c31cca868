import itertools
import logging
import random

import numpy as np
import pytest
import torch

from phonograph.dataio import DynamicItemDataset
from phonograph.encoder import CategoricalEncoder


def encoder_of(labels, **options):
    encoder = CategoricalEncoder(**options)
    encoder.update_from_iterable(labels)
    encoder.ignore_len()
    return encoder


def test_labels_encode_and_decode_as_documented():
    encoder = CategoricalEncoder()
    encoder.update_from_iterable([[x + 1, x + 2] for x in range(20)], sequence_input=True)
    encoder.update_from_didataset(DynamicItemDataset({f"ex{x}": {"spk": f"spk{x}"} for x in range(20)}), "spk")
    assert encoder.encode_label("spk1") == 22 and encoder.encode_label_torch("spk1").tolist() == [22]
    encoded = encoder.encode_sequence_torch(["spk1", "spk19"])
    assert encoded.dtype == torch.int64 and encoded.tolist() == [22, 40]
    assert encoder.decode_torch(encoded.repeat(3, 1)) == [["spk1", "spk19"]] * 3
    assert encoder.decode_ndim([range(2), [np.array([22]), 2]]) == [[1, 2], [["spk1"], 3]]
    with pytest.raises(KeyError, match="spk42"):
        encoder.encode_label("spk42")
    assert encoder.add_unk() == 41 and encoder.encode_sequence(iter(["spk42", 1])) == [41, 0]
    with pytest.raises(KeyError):
        encoder.encode_sequence(["spk42"], allow_unk=False)


def test_a_label_always_takes_the_lowest_free_index():
    rng = random.Random(0)
    for _ in range(200):
        start = rng.randint(-1, 2)
        encoder, expected = CategoricalEncoder(start), {}
        for _ in range(25):
            label = homeless = rng.choice("abcdefghijkl")
            if rng.random() < 0.5:
                encoder.ensure_label(label)
                homeless = None if label in expected else label
            else:
                encoder.enforce_label(label, index := rng.randint(-3, 12))
                homeless = next((other for other in expected if expected[other] == index and other != label), None)
                expected[label] = index
            if homeless:
                expected[homeless] = next(i for i in itertools.count(start) if i not in expected.values())
            assert list(encoder.lab2ind.items()) == list(expected.items())
            assert encoder.ind2lab == {index: label for label, index in expected.items()}


def test_adding_labels_probes_a_linear_number_of_indices():
    class Counting(dict):
        probes = 0

        def __contains__(self, key):
            self.probes += 1
            return super().__contains__(key)

    encoder = CategoricalEncoder()
    encoder.ind2lab = Counting()
    encoder.update_from_iterable(range(1000))
    for label in range(1000, 2000):
        encoder.insert_label(label, 0)
    assert len(encoder) == 2000 and encoder.ind2lab.probes < 10_000


@pytest.mark.parametrize(
    "indices, expected", [([1, 2, 3], True), ([0, 1], True), ([2, 3], False), ([1, 3], False), ([], False)]
)
def test_continuous_indices_include_the_start_and_have_no_gap(indices, expected):
    encoder = CategoricalEncoder(starting_index=1)
    for index in indices:
        encoder.insert_label(str(index), index)
    assert encoder.is_continuous() is expected


def test_a_limited_set_goes_by_count_and_skips_the_unknown_label():
    encoder = CategoricalEncoder(unk_label="?")
    counts = encoder.limited_labelset_from_iterable("c??baabd?", n_most_common=4, min_count=2)
    assert list(encoder.lab2ind) == ["?", "b", "a"] and counts == {"?": 3, "b": 2, "a": 2, "c": 1, "d": 1}


def test_equal_tensors_are_one_label():
    ones = torch.tensor([1, 1, 1])
    assert encoder_of(ones).lab2ind == encoder_of(list(ones)).lab2ind == {1: 0}
    assert encoder_of([1], unk_label="?").encode_sequence(list(ones)) == [1, 1, 1]
    assert CategoricalEncoder().limited_labelset_from_iterable(list(ones)) == {1: 3}


def test_a_refused_addition_changes_nothing():
    encoder = encoder_of("ab")
    for add in (encoder.add_unk, encoder.add_label, lambda label: encoder.insert_label(label, 5)):
        with pytest.raises(KeyError, match="already"):
            add("a")
    assert encoder.lab2ind == {"a": 0, "b": 1} and not hasattr(encoder, "unk_label")


def test_mistaken_special_labels_are_refused():
    with pytest.raises(TypeError, match="unk_lable"):
        CategoricalEncoder(unk_lable="u")
    with pytest.raises(ValueError, match="not an index"):
        CategoricalEncoder(unk_label=3)


def test_only_whole_numbers_decode():
    encoder = encoder_of("ab")
    assert encoder.decode_torch(torch.tensor(1)) == "b" and encoder.decode_ndim([1.0]) == ["b"]
    for indices, error in [(["1"], TypeError), ([1.9], ValueError), ([7], KeyError)]:
        with pytest.raises(error):
            encoder.decode_ndim(indices)


def test_the_length_is_checked_at_use_and_the_reminder_comes_once(caplog):
    encoder = CategoricalEncoder()
    encoder.update_from_iterable("abcd")
    with caplog.at_level(logging.WARNING):
        encoder.decode_ndim(encoder.encode_sequence("ab"))
    assert len(caplog.records) == 1
    encoder.expect_len(3)
    with pytest.raises(RuntimeError, match=r"\.expect_len\(3\) was called, but 4 categories found"):
        encoder.encode_label("a")
