import itertools
import math
import multiprocessing
import pickle
import string
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from phonograph import lm
from phonograph.decode import Decoder
from phonograph.emissions import Topology
from phonograph.errors import InputError

LETTERS = ["<pad>", "<s>", "<unk>", "|", "'", *string.ascii_lowercase]
SENTENCES = ["i like to see the sea", "we like to see the cat", "the cat sat on the mat", "i see the cat", "a hat"]
COMMANDS = ["Lights on", "lights off", "volume 5", "mute = be quiet"]


@pytest.fixture(scope="module")
def bigram():
    return lm.estimate(SENTENCES * 5, 2)


def heard(units, tokens=LETTERS, floor=-25.0):
    """Scores in which each unit has a frame and then a blank. In "a/b", b is slightly less likely than a."""
    units = list(units.replace(" ", "|").replace("_", "\0")) if isinstance(units, str) else units
    rows = []
    for previous, unit in itertools.pairwise(["", *units]):
        if previous == "/":
            rows[-2][tokens.index(unit)] = -1.0
        elif unit != "/":
            rows += [np.full(len(tokens), floor), np.full(len(tokens), floor)]
            rows[-2][0 if unit == "\0" else tokens.index(unit)] = rows[-1][0] = 0.0
    return np.array(rows, np.float32).reshape(-1, len(tokens))


def blurred(text, seed):
    return heard(text, floor=-7) + np.random.default_rng(seed).normal(0, 2, (2 * len(text), len(LETTERS)))


def test_with_nothing_else_the_result_is_the_greedy_one():
    scores = np.random.default_rng(0).normal(0, 3, (9_000, len(LETTERS)))
    scores[:, 1:3] = -99
    scores[:, [0, 3]] += 3
    letters = [LETTERS[token] for token, _ in itertools.groupby(scores.argmax(axis=1)) if token]
    assert Decoder(LETTERS).decode(scores).text == " ".join("".join(letters).replace("|", " ").split())


@pytest.mark.parametrize("seed", range(6))
def test_the_search_and_its_nbest_equal_trying_every_path(seed):
    tokens, model = ["<pad>", "|", "a", "b"], lm.estimate(["a ab", "aa b a", "ab ab ba", "b b"], 3)
    scores = np.random.default_rng(seed).normal(0, 2, (7, 4)).astype(np.float32)
    totals = {}
    for path in itertools.product(range(4), repeat=7):
        words = "".join(" ab"[token - 1] for token, _ in itertools.groupby(path) if token).split()
        if all(word in model.ids for word in words):
            total = scores[range(7), path].sum() + 0.7 * math.log(10) * model.score(words) + 0.3 * len(words)
            totals[" ".join(words)] = max(total, totals.get(" ".join(words), -math.inf))
    decoder = Decoder(tokens, model, lm_weight=0.7, word_bonus=0.3, unknown_words=False, beam=math.inf, max_active=999)
    best = sorted(totals, key=totals.get, reverse=True)[:6]
    found = decoder.nbest(scores, 6)
    assert [hypothesis.text for hypothesis in found] == best
    assert [hypothesis.score for hypothesis in found] == pytest.approx([totals[text] for text in best], abs=1e-3)


def test_the_language_model_settles_what_the_sound_leaves_open(bigram):
    scores = heard("i like to sea/e the see/a")
    assert Decoder(LETTERS).decode(scores).text == "i like to sea the see"
    assert Decoder(LETTERS, bigram).decode(scores).text == "i like to see the sea"


def test_a_clearly_spelled_word_comes_out_though_the_language_model_lacks_it(bigram, tmp_path):
    lm.write_arpa(bigram, tmp_path / "lm.arpa")
    lines = (tmp_path / "lm.arpa").read_text().replace(f"1={len(bigram.words)}", f"1={len(bigram.words) - 1}")
    (tmp_path / "closed.arpa").write_text("\n".join(line for line in lines.splitlines() if "<unk>" not in line))
    for model in (bigram, tmp_path / "closed.arpa"):
        assert Decoder(LETTERS, model).decode(heard("i see the quetzalcoatlus")).text == "i see the quetzalcoatlus"
    assert set(Decoder(LETTERS, bigram, unknown_words=False).decode(heard("i see zoe")).text.split()) <= {*bigram.words}


@pytest.mark.parametrize(("model_case", "lm_case"), [(str.lower, str.upper), (str.upper, str.lower)])
def test_letter_case_is_reconciled(model_case, lm_case):
    tokens, model = ["<pad>", *map(model_case, LETTERS[1:])], lm.estimate(map(lm_case, SENTENCES * 5), 2)
    decoder = Decoder(tokens, model, lexicon={lm_case("ok"): list(lm_case("okay|"))})
    assert decoder.decode(heard("okay i like to sea/e zoe")).text == model_case("ok i like to see zoe")


def test_a_language_model_with_both_cases_keeps_its_spellings():
    decoder = Decoder(["<pad>", *map(str.upper, LETTERS[1:])], lm.estimate(["the Café in London", "the 3 cats"] * 3, 2))
    assert decoder.decode(heard("the cafe in london the three cats zoe")).text == "the Café in London the 3 cats zoe"


def test_a_stray_small_word_leaves_a_language_model_in_capitals():
    model = lm.estimate([*map(str.upper, SENTENCES), "sil"], 2)
    assert Decoder(LETTERS, model).decode(heard("i see zoe")).text == "i see zoe"


def test_initials_of_a_language_model_are_heard_letter_by_letter():
    assert Decoder(LETTERS, lm.estimate(["we use AWS"] * 3)).decode(heard("we use a w s")).text == "we use AWS"


def test_a_language_model_of_another_script_is_refused_with_examples():
    with pytest.raises(InputError, match=r'cannot be said.*"кошка"'):
        Decoder(LETTERS, lm.estimate(["кошка спит", "эта кошка"]))


def test_an_unknown_word_outlives_a_long_look_alike():
    decoder = Decoder(LETTERS, lm.estimate(["an internationalist"] * 9))
    assert decoder.decode(heard("an internationalism")).text == "an internationalism"


def test_a_lexicon_alone_is_a_closed_list():
    decoder = Decoder(LETTERS, lexicon={"cat": "c a t", "hat": "h a t"})
    assert decoder.decode(heard("k/cat hat")).text == "cat hat"


def test_scores_that_rule_out_every_listed_word_give_no_words():
    assert Decoder(LETTERS, lexicon={"cat": "c a t"}).decode(heard("dog", floor=-np.inf)).text == ""


def test_tokens_that_write_nothing_count_as_blanks(bigram):
    scores = heard("i see the cat")[:, [1, 0, *range(2, len(LETTERS))]]  # As if <s> were this model's blank.
    scores[:, LETTERS.index("t")] += 5
    assert Decoder(LETTERS, bigram).decode(scores).text == "i see the cat"


def test_words_have_times_spans_and_confidences():
    result = Decoder(LETTERS, step=0.01).decode(heard("__hi _____c/kat"))
    sure, unsure = result.words
    assert [(word.start, word.end) for word in result.words] == [(0.04, 0.07), (0.2, 0.25)]
    assert [result.text[slice(*word.span)] for word in result.words] == ["hi", "cat"]
    assert sure.confidence > 0.99 and 0 < unsure.confidence < 0.7


@pytest.mark.parametrize("frames", [0, 1, 500])
def test_silence_gives_no_words_and_a_finite_score(bigram, frames):
    result = Decoder(LETTERS, bigram).decode(heard("_" * 250)[:frames])
    assert (result.text, result.words) == ("", ()) and math.isfinite(result.score)


@pytest.mark.parametrize(
    "pieces",
    [
        ["<blk>", "▁the", "▁c", "at", "▁ca", "t", "▁h", "▁s", "▁", "z", "a", "c", "|"],
        ["[PAD]", "the", "c", "##at", "ca", "##t", "h", "s", "a", "##z", "##a", "##c", "[UNK]"],
    ],
)
def test_word_pieces_are_read_in_any_split(pieces):
    model = lm.estimate(["the cat sat"] * 9 + ["a hat"], 2)
    units = [unit if unit == "/" else pieces[unit] for unit in [1, 6, "/", 2, 3, 1, 4, 5, 7, 9, 9]]
    assert Decoder(pieces).decode(heard(units, pieces)).text == "the hat the cat szz"
    assert Decoder(pieces, model).decode(heard(units, pieces)).text == "the cat the cat szz"
    favoured = Decoder(pieces, model, hotwords=["the Hat"]).decode(heard(units, pieces))
    assert favoured.text == "the Hat the cat szz"


def test_one_long_piece_is_not_read_as_two_words():
    pieces = ["<blk>", "▁no", "w"]
    scores = np.array([[-9, 0, -9]] * 4, np.float32)
    assert Decoder(pieces, lm.estimate(["no no no no"] * 9), word_bonus=3).decode(scores).text == "no"


def test_a_script_without_spaces_gives_a_time_for_each_character():
    tokens = ["<pad>", "|", *"你好世界"]
    result = Decoder(tokens).decode(heard("你好世界", tokens))
    assert (result.text, len(result.words)) == ("你好世界", 4)
    words = Decoder(tokens, lm.estimate(["你好 世界"])).decode(heard("你好世界", tokens)).words
    assert [word.text for word in words] == ["你好", "世界"]


def test_a_models_punctuation_does_not_make_words_unknown(bigram):
    tokens = [*LETTERS, ","]
    assert Decoder(tokens).decode(heard("i sea/e, the cat", tokens)).text == "i sea, the cat"
    assert Decoder(tokens, bigram).decode(heard("i sea/e, the cat", tokens)).text == "i see the cat"


@pytest.mark.parametrize("kind", ["hmm", "ctc"])
def test_a_model_of_phones_tells_homophones_apart_by_the_language_model(bigram, kind):
    phones = ["<sil>", "AH", "AY", "DH", "HH", "IY", "K", "L", "NG", "S", "T", "UW", "AE", "M", "W", "AA", "N"]
    topology = Topology.hmm(phones, pause="<sil>") if kind == "hmm" else Topology.ctc(["<blk>", *phones], pause="<sil>")
    spoken = "<sil> AY L AY K T UW S IY <sil> DH AH S IY <sil>".split()  # noqa: SIM905
    states = [topology.units[topology.ids[name] - 1].tokens for name in spoken]
    tokens = [token for unit in states for token in (unit[0], *[unit[len(unit) // 2]] * 8, unit[-1])]
    scores = 12 * np.eye(topology.num_tokens)[tokens]
    result = Decoder(topology, bigram, step=0.01).decode(scores)
    assert result.text == "i like to see the sea"
    assert [(word.start, word.end) for word in result.words[3:5]] == [(0.7, 0.9), (1.0, 1.2)]
    assert Decoder(topology, bigram, hotwords={"the C": 30}).decode(scores).text == "i like to see the C"
    command = "I like two, see the sea"
    assert Decoder(topology, phrases=[command, "a cat"]).decode(scores).text == command


@pytest.mark.parametrize("uses_lm", [False, True])
class TestHotwords:
    @pytest.fixture
    def decoder(self, bigram, uses_lm):
        return Decoder(LETTERS, bigram if uses_lm else None)

    def test_they_win_a_close_call_and_stand_as_written(self, decoder):
        scores = heard("i see c/kubernetes on k/gpt four")
        assert decoder.decode(scores, hotwords=["Kubernetes", "GPT-4"]).text == "i see Kubernetes on GPT-4"
        assert decoder.decode(scores).text == "i see cubernetes on kpt four"

    def test_their_signs_are_read_out(self, decoder):
        assert decoder.decode(heard("c _ c plus plus"), hotwords=["C++"]).text.lower() == "c c++"

    def test_their_humps_and_initials_may_be_heard_apart(self, decoder):
        result = decoder.decode(heard("g p t four on a w s at open a i"), hotwords=["GPT-4", "AWS", "OpenAI"])
        assert result.text == "GPT-4 on AWS at OpenAI"

    def test_one_may_say_how_it_sounds(self, decoder):
        result = decoder.decode(heard("i see engine x"), hotwords=["nginx = engine x"])
        assert result.text == "i see nginx"
        assert (result.words[-1].start, result.words[-1].end) == (0.24, 0.54)

    def test_a_phrase_earns_its_bonus_only_whole(self, decoder):
        favouring = decoder.with_hotwords(["new york"])
        assert favouring.decode(heard("f/new _ york f/new hat")).text == "new york few hat"

    @pytest.mark.parametrize("weight", [1, 10, 1000])
    def test_an_unfinished_one_leaves_no_trace(self, decoder, weight):
        scores = heard("the diskust", floor=-60)
        assert decoder.decode(scores, hotwords={"diskusd": weight}) == decoder.decode(scores)
        assert decoder.decode(heard("the diskust/d"), hotwords={"diskusd": weight + 1}).text == "the diskusd"

    def test_weight_zero_is_no_hotword(self, decoder):
        scores = blurred("the cat sat on zoe", 0)
        assert decoder.decode(scores, hotwords={"Zoe": 0}) == decoder.decode(scores)

    def test_one_that_cannot_be_spelled_is_reported(self, decoder):
        with pytest.warns(UserWarning, match='1 hotword.*"Москва"'):
            assert decoder.decode(heard("s/zoe"), hotwords=["Москва", "Zoë"]).text == "Zoë"


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("lights on", "Lights on"),
        ("_ lights o/uff/v _", "lights off"),
        ("volume five", "volume 5"),
        ("be quiet", "mute"),
        ("lights on ________ what a day ________ lights off", "Lights on lights off"),
        ("never put the lights on", ""),
        ("flights of fancy", ""),
        ("lights", ""),
        ("____", ""),
    ],
)
def test_phrases_are_heard_only_whole_and_between_pauses(said, text):
    assert Decoder(LETTERS, phrases=COMMANDS).decode(heard(said)).text == text


@pytest.mark.parametrize("size", [1, 7, 5_000])
def test_streaming_ends_equal_to_the_offline_result(bigram, size):
    decoder = Decoder(LETTERS, bigram, hotwords=["zoe"])
    scores = blurred(" ".join([*SENTENCES, "zoe"] * (2 if size < 9 else 60)), size)
    *partials, final = decoder.stream(scores[start : start + size] for start in range(0, len(scores), size))
    assert final == decoder.decode(scores)
    halfway = partials[len(partials) // 2].words
    assert len(halfway) > 15 and halfway[:-4] == final.words[: len(halfway) - 4]


def test_a_preview_is_the_result_with_further_frames_and_leaves_the_stream_as_it_was(bigram):
    decoder, scores, other = Decoder(LETTERS, bigram), blurred(SENTENCES[2], 0), blurred(" a hat", 1)
    stream = decoder.start()
    stream.feed(scores[:20])
    assert stream.preview(other) == decoder.decode(np.concatenate([scores[:20], other]))
    for frame in scores[20:]:
        stream.feed(frame)
    assert stream.finish() == decoder.decode(scores)


def test_a_caller_may_reuse_its_buffer(bigram):
    decoder, scores = Decoder(LETTERS, bigram), blurred(SENTENCES[0], 0).astype(np.float32)
    stream, buffer = decoder.start(), np.empty((1, len(LETTERS)), np.float32)
    for row in scores:
        buffer[0] = row
        stream.feed(buffer)
    assert stream.finish() == decoder.decode(scores)
    with pytest.raises(InputError, match="finished"):
        stream.feed(buffer)


def test_hours_of_silence_between_rival_readings_take_little_memory(bigram):
    decoder, silence = Decoder(LETTERS, bigram), heard("_" * 1_500)
    decoder.decode(silence)
    stream = decoder.start()
    stream.feed(heard("the c/hat "))
    tracemalloc.start()
    for _ in range(120):
        stream.feed(silence)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    stream.feed(heard("sat"))
    assert [(word.text, word.start) for word in stream.finish().words[1:]] == [("cat", 0.16), ("sat", 7200.32)]
    assert peak < 10e6


def test_spawned_workers_give_the_same_results(bigram):
    decoder = Decoder(LETTERS, bigram, hotwords=["zoe"])
    batch = [blurred(sentence, seed) for seed, sentence in enumerate(SENTENCES)]
    expected = list(map(decoder.decode, batch))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(decoder.decode, batch)) == expected


def test_a_decoder_of_phones_can_be_pickled(bigram):
    tokens = ["<blk>", "AH", "IY", "HH", "NG", "DH", "S"]
    with pytest.warns(UserWarning, match="no pronunciation"):
        decoder = Decoder(tokens, lm.estimate(["the sea", "the sea", "zzyzxq"]))
    assert pickle.loads(pickle.dumps(decoder)).decode(heard(["DH", "AH", "S", "IY"], tokens)).text == "the sea"


def test_a_tokenizers_vocabulary_and_a_batch_of_one_are_taken():
    tokens = ["a", "b", " ", "[PAD]"]
    scores = 9 * np.eye(4)[None, [0, 3, 0, 2, 1]]
    assert Decoder({token: column for column, token in enumerate(tokens)}).decode(scores).text == "aa b"
    assert Decoder(tokens[:3], blank=3).decode(scores).text == "aa b"


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (np.zeros((5, 7)), "frames x 31 tokens"),
        (np.zeros((5, 32)), "blank=31"),
        (np.full((5, 31), np.nan), "NaN"),
        (np.full((5, 31), 1 / 31), "probabilities"),
    ],
)
def test_wrong_scores_are_refused(scores, message):
    with pytest.raises(InputError, match=message):
        Decoder(LETTERS).decode(scores)


@pytest.mark.parametrize(
    "arguments", [{"beam": 0}, {"lm_weight": math.nan}, {"phrases": []}, {"phrases": ["a"], "hotwords": ["b"]}]
)
def test_impossible_settings_are_refused(arguments):
    with pytest.raises(InputError):
        Decoder(LETTERS, **arguments)
