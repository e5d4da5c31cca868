import string

import pytest

from phonograph.models.alphabet import Alphabet, ctc_topology


def alphabet_of(*tokens):
    return Alphabet.of(ctc_topology(["<pad>", "<unk>", *tokens]))


@pytest.mark.parametrize(
    ("word", "units", "lost"),
    [
        ("“Café,”", "CAFE", ""),
        ("said—twice.", "SAID|TWICE", ""),
        ("doesn’t", "DOESN'T", ""),
        ("Straße", "STRASSE", ""),
        ("ﬁancée", "FIANCEE", ""),
        ("R2Д2", "RD", "22"),
    ],
)
def test_what_can_be_folded_is_and_the_rest_is_reported(word, units, lost):
    alphabet = alphabet_of("|", "'", *string.ascii_uppercase)
    assert "".join(alphabet.spell(word)) == units
    assert alphabet.fold(word)[1] == lost


def test_a_mark_that_the_model_has_is_kept_and_one_that_it_lacks_is_dropped():
    assert alphabet_of("|", *"éte").spell("E\u0301TE") == ("é", "t", "e")
    assert alphabet_of("|", *"هذا").fold("هٰذا") == ("هذا", "")


def test_word_pieces_start_with_their_mark_and_are_as_few_as_can_be():
    alphabet = alphabet_of("▁", "▁un", "▁u", "n", "d", "o", "do", "ndo", "▁und")
    assert len(alphabet.spell("Undo")) == 2
    assert alphabet.spell("do") == ("▁", "do")


def test_a_maltese_letter_is_not_taken_for_a_word_mark():
    assert alphabet_of("|", "Ġ", "A").spell("ġa") == ("Ġ", "A")
