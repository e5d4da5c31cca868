from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonograph.text import fold, peel, tokenize


def texts(text, **options):
    return [token.text for token in tokenize(text, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the years' result", ["the", "years'", "result"]),
        ("dear customer,welcome aboard", ["dear", "customer,", "welcome", "aboard"]),
        ("“Café,” she said—twice.", ["“Café,”", "she", "said—", "twice."]),
        ("well--no...yes;It ends.Next", ["well--", "no...", "yes;", "It", "ends.", "Next"]),
        ("the _Giants_ came", ["the", "_Giants_", "came"]),
        ("$43,000. 4,9 3.14 U.S.A. 1980–86", ["$43,000.", "4,9", "3.14", "U.S.A.", "1980–86"]),
        ("see www.a.org/?q=1,b", ["see", "www.a.org/?q=1,b"]),
        ("你好，世界。", ["你好，", "世界。"]),
        ("Hello.\n\n...\n- — >> ===== #\nGoodbye.", ["Hello.", "Goodbye."]),
        ("salt & pepper", ["salt", "&", "pepper"]),
        ("", []),
    ],
)
def test_words_stand_as_written(text, expected):
    assert texts(text) == expected


def test_brackets_and_pictures_are_notes_but_a_parenthesis_is_speech():
    tokens = tokenize("so[laughs], <noise> {cough} [door slams] (Applause) ♪ 😀 (as I said) a < b, c > d [open")
    notes = ["[laughs]", "<noise>", "{cough}", "[door slams]", "(Applause)", "♪", "😀"]
    assert [token.text for token in tokens if token.is_note] == notes
    assert " ".join(token.text for token in tokens if not token.is_note) == "so (as I said) a < b, c > d [open"


@pytest.mark.parametrize(
    "note", ["((door opens))", "(long pause)", "(laughs nervously)", "(inaudible 00:12:03)", "(01:02:03)", "*sighs*"]
)
def test_transcribers_remark_is_one_note(note):
    assert [(token.text, token.is_note) for token in tokenize(f"so {note} yes")][1:] == [(note, True), ("yes", False)]


def test_editors_brackets_stay_in_their_word():
    assert [token[::2] for token in tokenize("[T]he say[s] *so*")] == [
        ("[T]he", False),
        ("say[s]", False),
        ("*so*", False),
    ]


def test_listed_word_stays_whole():
    tokens = tokenize("!xo,a <unk>", is_listed={"!xo,a", "<unk>"}.__contains__)
    assert [(token.text, token.is_note) for token in tokens] == [("!xo,a", False), ("<unk>", False)]


def test_peeling_tries_marks_as_letters_and_keeps_what_is_said():
    assert peel("(katé:)")[0] == "(katé:)"
    assert peel("(katé:)").index("katé:") < peel("(katé:)").index("katé")
    assert [peel(word)[-1] for word in ["($5),", "-5.", "50%!", "_so_"]] == ["$5", "-5", "50%", "so"]


def test_look_alikes_fold_alike():
    assert fold("E\u0301 " * 100) == "é " * 100
    assert fold("Doesn’t") == "doesn't"
    assert fold("CAFE\u0301") == fold("ca\u00adfé") == "café"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab1 \n,.-—[]<>{}()'é😀$") | st.text())
def test_tokens_are_in_order_and_lose_no_letter(text):
    tokens = tokenize(text)
    assert all(token.text == text[slice(*token.span)] != "" for token in tokens)
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(tokens))
    assert [c for token in tokens for c in token.text if c.isalnum()] == [c for c in text if c.isalnum()]


def test_a_quote_before_a_dash_closes():
    assert [token.text for token in tokenize('"What, sir?"--"He was')] == ['"What,', 'sir?"--', '"He', "was"]
