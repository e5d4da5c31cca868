import pytest
import torch

from phonograph.encoder import CTCTextEncoder, TextEncoder, load_text_encoder_tokens


@pytest.fixture
def encoder():
    encoder = CTCTextEncoder()
    encoder.update_from_iterable(["abc"])
    encoder.ignore_len()
    return encoder


def test_boundaries_are_inserted_and_attached_as_documented():
    encoder, words = TextEncoder(), ["foo", "bar"]
    encoder.update_from_iterable([["encode", "this", "textencoder"], words])
    encoder.insert_bos_eos(bos_index=0, eos_index=1)
    encoder.expect_len(7)
    assert encoder.prepend_bos_label(words) == ["<bos>", *words] and encoder.append_eos_label(words) == [
        *words,
        "<eos>",
    ]
    assert encoder.prepend_bos_index(encoder.encode_sequence(words)) == [0, 3, 4]
    assert encoder.append_eos_index(encoder.encode_sequence(words)) == [3, 4, 1]


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_a_tensor_keeps_its_type_when_a_boundary_is_attached(encoder, dtype):
    encoder.add_bos_eos()
    result = encoder.append_eos_index(encoder.prepend_bos_index(torch.tensor([0, 1], dtype=dtype)))
    assert result.dtype == dtype and result.tolist() == [3, 0, 1, 4]


def test_boundaries_can_share_an_index_and_keep_sharing_it(encoder, tmp_path):
    encoder.insert_bos_eos(bos_index=0, eos_index=0)
    assert encoder.get_bos_index() == encoder.get_eos_index() == 0 and len(encoder) == 4
    encoder.save(tmp_path / "e.txt")
    loaded = CTCTextEncoder.from_saved(tmp_path / "e.txt")
    assert (loaded.lab2ind, loaded.ind2lab) == (encoder.lab2ind, encoder.ind2lab)
    with pytest.warns(UserWarning, match="had to move"):
        loaded.insert_blank()
    assert loaded.get_bos_index() == loaded.get_eos_index() == 4 and loaded.is_continuous()


def test_one_label_can_be_both_boundaries(encoder):
    encoder.insert_bos_eos("#", "#")
    assert encoder.lab2ind == {"a": 3, "b": 1, "c": 2, "#": 0}


def test_pushing_the_blank_from_its_index_warns(encoder):
    encoder.insert_blank()
    with pytest.warns(UserWarning, match="'<blank>' had to move from index 0 to 4"):
        encoder.insert_bos_eos()


def test_special_labels_are_given_as_indices_or_as_labels():
    by_index = CTCTextEncoder(eos_label=3, bos_label=2, unk_label="?", blank_label=0)
    assert by_index.lab2ind == {"<blank>": 0, "?": 1, "<bos>": 2, "<eos>": 3}
    assert CTCTextEncoder(bos_label="<s>", eos_label="</s>", blank_label="_").lab2ind == {"_": 0, "<s>": 1, "</s>": 2}
    with pytest.raises(TypeError, match="together"):
        TextEncoder(bos_label=0)


def test_an_unset_special_label_is_named(encoder):
    with pytest.raises(RuntimeError, match="no blank_label"):
        encoder.get_blank_index()
    with pytest.raises(KeyError, match="no bos_label"):
        encoder.prepend_bos_index([0])


@pytest.mark.parametrize("form", [list, iter, torch.tensor, lambda frames: list(torch.tensor(frames))])
def test_any_sequence_collapses_to_plain_ints(encoder, form):
    encoder.add_blank()
    frames = [0, 0, 3, 0, 1, 1, 3, 3, 2]
    assert repr(encoder.collapse_indices_ndim(form(frames))) == "[0, 0, 1, 2]"
    assert repr(encoder.collapse_indices_ndim([form(frames), form([3])], False)) == "[[0, 0, 0, 1, 1, 2], []]"


def test_labels_collapse_from_a_string_and_indices_do_not(encoder):
    encoder.add_blank("_")
    assert encoder.collapse_labels("aa_abb") == encoder.collapse_labels(iter("aa_abb")) == ["a", "a", "b"]
    with pytest.raises(TypeError, match="string"):
        encoder.collapse_indices_ndim(["a"])


def test_tokens_load_in_the_order_of_their_indices(encoder, tmp_path):
    encoder.insert_blank()
    encoder.save(tmp_path / "e.txt")
    assert load_text_encoder_tokens(tmp_path / "e.txt") == ["<blank>", "b", "c", "a"]


@pytest.mark.filterwarnings("error")
def test_the_constructor_warns_only_of_a_label_that_loses_the_index_it_was_given():
    encoder = CTCTextEncoder(blank_label=0, unk_label="<unk>", bos_label=1, eos_label=2)
    assert encoder.lab2ind == {"<blank>": 0, "<bos>": 1, "<eos>": 2, "<unk>": 3}
    with pytest.warns(UserWarning, match="'<blank>' had to move"):
        CTCTextEncoder(blank_label=0, unk_label="<unk>", bos_label=0, eos_label=1)


def test_special_labels_can_be_added_to_an_encoder_that_has_labels():
    encoder = CTCTextEncoder()
    encoder.update_from_iterable(["ab"])
    encoder.handle_special_labels({"blank_label": 0, "unk_label": "?", "bos_label": "<s>", "eos_label": "</s>"})
    assert encoder.lab2ind == {"<blank>": 0, "b": 1, "a": 2, "?": 3, "<s>": 4, "</s>": 5}
