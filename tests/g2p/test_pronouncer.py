import csv
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonograph import Pronouncer
from phonograph.errors import InputError
from phonograph.g2p import folder, strip_stress, write_guesses
from phonograph.text import tokenize

ENGLISH = Pronouncer()


def say(text, pronouncer=ENGLISH):
    return " ".join(phone for word in pronouncer.pronounce(text) for phone in word.phones)


def unstressed(text):
    return " ".join(map(strip_stress, say(text).split()))


def options(word):
    return [" ".join(variant.phones) for variant in word.variants]


@pytest.mark.parametrize(
    ("text", "index", "phones"),
    [
        ("The wind is blowing", 1, "W IH1 N D"),
        ("We are now live.", 3, "L AY1 V"),
        ("They live by the sea.", 1, "L IH1 V"),
        ("She had read the note.", 2, "R EH1 D"),
        ("YOU SHOULD READ THE NOTE", 2, "R IY1 D"),
        ("Police kept the records.", 3, "R EH1 K ER0 D Z"),
        ("It ends here. Close the gate.", 3, "K L OW1 Z"),
        ("Toxic lead-based paint", 1, "L EH1 D B EY1 S T"),
        ("The project's aim", 1, "P R AA1 JH EH0 K T S"),
    ],
)
def test_homograph_follows_its_sentence(text, index, phones):
    assert options(ENGLISH.pronounce(text)[index])[0] == phones


def test_context_keeps_every_variant_for_the_audio():
    refuse, doctor = ENGLISH.pronounce("They refuse Dr. Lee")[1:3]
    assert {"R AH0 F Y UW1 Z", "R IH0 F Y UW1 Z", "R EH1 F Y UW2 S"} <= set(options(refuse))
    assert options(doctor) == ["D AA1 K T ER0", "D R AY1 V", "D AO1 K T ER0"]


def test_every_reading_of_a_number_becomes_a_variant():
    (word,) = ENGLISH.pronounce("1984")
    assert options(word)[0] == say("nineteen eighty four")
    assert {say("one thousand nine hundred and eighty four"), say("one nine eight four")} <= set(options(word))
    assert not word.guessed


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("up to $260 million", "up to two hundred sixty million dollars"),
        ("➀ doesn’t Please", "one doesn't please"),
        ("the _Giants_ came,welcome", "the giants came welcome"),
        ("“Café” colour sooo", "cafe color soo"),
        ("sixty-three", "sixty three"),
        ("USA", "you ess a."),
        ("AWS", "a. w. s."),
        ("ysl wsq", "y. s. l. w. s. q."),
        ("the US FBI uses GPUs", "the u. s. f. b. i. uses g. p. u.'s"),
        ("NASA and Pan Am", "nasa and pan am"),
        ("WHO TOLD US THAT ZOG AND OJU FLIMBERT IT", "who told us that zog and oju flimbert it"),
        ("he said STOP IT now", "he said stop it now"),
        ("A dose of vitamin A", "a dose of vitamin a."),
        ("β-blocker π", "beta blocker pi"),
        ("getUserName", "get user name"),
        ("ye:s °quiet° =and &-um (be)cause don`t don´t [T]he", "yes quiet and um because don't don't the"),
        ("why— my-- try-", "why my try"),
        ("Note:this", "note this"),
        ("mmmm erm uhm mm-hmm", "mm erm um mhm"),
        ("re-enter", "ree enter"),
        ("the UN, NASA OGA or aws", "the u. n. nasa o. g. a. or a. w. s."),
        ("the NGOs", "the n. g. o.'s"),
        ("AM radio, I AM here", "a. m. radio i am here"),
        ("US $4", "u. s. four dollars"),
    ],
)
def test_text_sounds_like_its_plain_form(text, same_as):
    assert unstressed(text) == unstressed(same_as)


def test_each_word_says_where_it_came_from():
    words = Pronouncer(lexicon={"gnu": "G N UW1"}).pronounce(
        "Gnu, e-commerce 11 wind AWS ecommerce [hm] " + "a" * 10_000
    )
    assert [word.source for word in words] == [
        "lexicon",
        "dictionary",
        "rules",
        "homograph",
        "letters",
        "guess",
        "note",
        "none",
    ]
    assert [word.guessed for word in words] == [False, False, False, False, True, True, False, False]
    assert [bool(word.phones) for word in words] == [True] * 6 + [False] * 2


def test_cut_off_word_is_a_sound_and_not_its_letters():
    assert say("th-") in ("TH", "DH")
    assert [(word.phones, word.guessed) for word in ENGLISH.pronounce("st- s—")] == [(("S", "T"), True), (("S",), True)]


def test_stutter_is_sounds_but_a_capital_is_a_letter():
    assert say("b-b-but T-test") == "B B B AH1 T T IY1 T EH1 S T"


def test_listed_phrase_is_one_word():
    pronouncer = Pronouncer(lexicon={"new york": "N UW1 Y AO1 K", "New York City": "S IH1 T IY0"})
    words = pronouncer.pronounce("(New York) is new, York. New York City! new\nyork new")
    assert [word.text for word in words if word.source == "lexicon"] == ["(New York)", "New York City!"]
    assert [word.text for word in words[1:4] + words[5:]] == ["is", "new,", "York.", "new", "york", "new"]
    assert (words[0].span, words[0].phones) == ((0, 10), ("N", "UW1", "Y", "AO1", "K"))


@pytest.mark.parametrize("line", ["zork Z OA1 R K", "zork Z AO3 R K", "zork Z AO1 RK", "My words"])
def test_mistyped_arpabet_is_named_with_its_line(tmp_path, line):
    (tmp_path / "mine.txt").write_text(f"<unk> spn\ngnu G N UW1\n{line}\n")
    with pytest.raises(InputError, match=r"mine\.txt, line 3: .* uses the phone"):
        Pronouncer(lexicon=tmp_path / "mine.txt")


def test_other_scripts_are_romanised_and_marked_as_guesses():
    assert [(word.phones[0], word.guessed) for word in ENGLISH.pronounce("Москва 北京")] == [("M", True), ("B", True)]


def test_guess_cannot_loop_and_does_not_depend_on_its_batch():
    words = ["blorptastic", "zyzzyvas", "ab" * 90, "kwyjibo", "frumious", "snarfle"]
    together = Pronouncer().pronounce(" ".join(words))
    assert [word.phones for word in together] == [Pronouncer().pronounce(word)[0].phones for word in words]
    assert all(0 < len(word.phones) <= 2 * len(word.text) for word in together)


def test_nbest_guesses_are_distinct_and_ranked():
    (word,) = Pronouncer(nbest=5).pronounce("tagliavento")
    weights = [variant.log_weight for variant in word.variants]
    assert len(set(options(word))) == 5
    assert weights == sorted(weights, reverse=True)


def test_lexicon_wins_as_written_and_inside_other_forms():
    lexicon = {"katé:": "k a t eː", "WIND": "ZH", "kube": "K UW1 B", "5": "F", "million": "M", "two": "T"}
    pronouncer = Pronouncer(lexicon=lexicon)
    assert say("“Katé:”, wind wind-kube Kube's 5.", pronouncer) == "k a t eː ZH ZH K UW1 B K UW1 B Z F"
    assert say("$2 million", pronouncer) == f"T M {say('dollars')}"
    assert say("$5", pronouncer) == say("five dollars")


def test_lexicon_alone_reads_no_english_and_guesses_nothing():
    pronouncer = Pronouncer(None, {"c'": "s", "est": "e", "ten": "t E n", "six": "s i s"})
    assert [word.phones for word in pronouncer.pronounce("C'est ten-six 10 chat")] == [
        *[("s", "e"), ("t", "E", "n", "s", "i", "s")],
        *[(), ()],
    ]


def test_written_guesses_are_found_again(tmp_path):
    text = "“Zorblax,” zorblax's (blorp-like) #zyxt th-, AWS. f(2)zorb glarp(2) $5zorb Мир! ZORBLAX"
    guessed = [word for word in ENGLISH.pronounce(text) if word.guessed]
    write_guesses(tmp_path / "guesses.txt", [(word.text, word.phones) for word in guessed])
    again = Pronouncer(lexicon=tmp_path / "guesses.txt").pronounce(text)
    assert [(word.phones, word.source) for word in again] == [(word.phones, "lexicon") for word in guessed]


def test_word_list_is_read_without_context():
    read, us, nothing = ENGLISH.variants_of(["READ", "US", "..."])
    assert (len(read), us[0].phones, nothing) == (2, ("AH1", "S"), ())


def test_ipa_keeps_the_stress():
    assert ENGLISH.pronounce("computer")[0].ipa == ("k", "ə", "m", "p", "j", "ˈu", "t", "ɚ")


_PARTS = [*"aAI019 $%.,-'’/:&_()é²½ß北😀\u0301", "read", "US", "'s", "Dr", "kg", "million", "[x]"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PARTS)).map("".join) | st.text())
def test_any_text_gives_each_token_once_in_arpabet(text):
    words = ENGLISH.pronounce(text)
    assert [(word.text, word.span) for word in words] == [token[:2] for token in tokenize(text)]
    for word in words:
        assert len(set(options(word))) == len(word.variants)
        assert all(re.fullmatch(r"([A-Z]{1,2}[012]? ?)+", phones) for phones in options(word))
        assert word.phones or word.is_note or not (word.text.isascii() and any(map(str.isalnum, word.text)))


def test_english_is_small_and_needs_neither_torch_nor_numba():
    code = "import sys, phonograph; phonograph.Pronouncer().pronounce('I read Zorblax'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "numba"} & set(modules)
    assert sum(path.stat().st_size for path in folder.BUILT_IN["english"].iterdir()) < 8e6


def test_wrong_model_is_named(tmp_path):
    with pytest.raises(InputError, match="no pronunciation model"):
        Pronouncer(tmp_path)


def test_written_forms_give_the_phones_of_their_spoken_forms(shared):
    paths = (shared / "data/g2p/written_spoken").glob("*.txt")
    pairs = [line.split("~") for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    agree = [len({re.sub(r" ?\bAH N D\b", "", unstressed(side)) for side in pair}) == 1 for pair in pairs]
    assert sum(agree) >= 0.85 * len(pairs) > 100


def test_one_label_gets_one_reading_in_real_sentences(shared):
    """Each label's commonest pronunciation must be its own, and cover nearly all of its sentences."""
    right = total = 0
    for path in (shared / "data/g2p/homographs/eval").glob("*.tsv"):
        said = {}
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            start = len(row["sentence"].encode()[: int(row["start"])].decode())
            word = next(word for word in ENGLISH.pronounce(row["sentence"]) if word.span[1] > start)
            if word.text.strip(".,").isalpha():
                said.setdefault(row["wordid"], []).append(word.phones)
        commonest = {max(phones, key=phones.count): phones for phones in sorted(said.values(), key=len)}
        right += sum(phones.count(reading) for reading, phones in commonest.items())
        total += sum(map(len, said.values()))
    assert right > 0.96 * total > 1400


def test_sign_that_stands_apart_is_said_by_its_number():
    assert [(word.text, word.is_note) for word in ENGLISH.pronounce("$ 5")] == [("$", True), ("5", False)]
    assert say("$ 5") == say("$ 5", Pronouncer(lexicon={"5": "F AY1 V", "$": "D AA1 L ER0"})) == say("five dollars")


def test_arpabet_in_lower_case_is_arpabet_but_ipa_is_left_alone():
    assert say("zork's", Pronouncer(lexicon={"zork": "z ao1 r k"})) == "Z AO1 R K S"
    assert say("zork", Pronouncer(lexicon={"zork": "z ɔ r k"})) == "z ɔ r k"


def test_list_of_words_is_no_lexicon():
    with pytest.raises(InputError, match="not a list"):
        Pronouncer(lexicon=["zork"])


def test_the_capital_that_opens_a_sentence_makes_no_name():
    pronouncer = Pronouncer()
    firsts = [pronouncer.pronounce(text)[0].phones for text in ("Arithmetic is fun.", "Job losses are up.")]
    assert list(map(" ".join, firsts)) == ["ER0 IH1 TH M AH0 T IH2 K", "JH AA1 B"]


def test_a_lexicons_silences_and_edges_are_left_out():
    lexicon = {"!ENTER": "[]", "silence": "sil", "sp": "sp", "{LG}": "lg", "SIR": "S ER1", "BOY": "B OY1"}
    sources = [
        word.source for word in Pronouncer(lexicon=lexicon, phones={"S", "ER", "B", "OY"}).pronounce("silence sir")
    ]
    assert sources == ["dictionary", "lexicon"]
