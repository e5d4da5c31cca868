"""What may or may not be speech is settled by the audio."""

import numpy as np
import pytest

from phonograph.align import Settings
from phonograph.align.search.chunk import ChunkSearch
from phonograph.annotation import Findings, Transcript

RATE = 16_000


def times(words):
    return np.array([(word.start, word.end) for word in words], float)


@pytest.fixture(scope="module")
def clean(aligner, hello):
    return aligner.align(*hello, sample_rate=RATE).words


@pytest.mark.parametrize("brackets", ["[%s]", "((%s))", "{%s}", "<%s>", "<X %s X>", "[2 %s 2]", "[<X %s X>]"])
@pytest.mark.parametrize("inside", ["Hello", "the time of", "sound."])
def test_bracketed_words_that_are_heard_are_aligned(aligner, hello, clean, brackets, inside):
    text = hello[1].replace(inside, brackets % inside)
    words = aligner.align(hello[0], text, sample_rate=RATE).words
    assert [text[slice(*word.span)] for word in words] == [word.text for word in words] == hello[1].split()
    np.testing.assert_allclose(times(words), times(clean), atol=0.005)


@pytest.mark.parametrize(
    "note", ["[points at the screen]", "((to Bob))", "[sic]", "[00:01:02]", "<i>", "[...]", "{BR}"]
)
@pytest.mark.parametrize("place", [0, 2, 5, 10])
def test_a_bracket_that_is_not_heard_stays_one_note(aligner, hello, clean, note, place):
    written = hello[1].split()
    written.insert(place, note)
    alignment = aligner.align(hello[0], " ".join(written), sample_rate=RATE)
    words = list(alignment.words)
    assert [word.text for word in words] == written and words.pop(place).status == "note"
    np.testing.assert_allclose(times(words), times(clean), atol=0.02)
    assert not Findings.of(alignment).describe()


def test_many_notes_in_a_row_lose_no_word(aligner, hello, clean):
    words = aligner.align(hello[0], hello[1].replace("The", "[nods] " * 40 + "The"), sample_rate=RATE).words
    np.testing.assert_allclose(times(word for word in words if word.status != "note"), times(clean), atol=0.04)


def test_an_optional_stretch_is_words_if_heard_and_else_a_note(aligner, hello, clean):
    text = f"Bob van Dam: {hello[1]}"
    transcript = Transcript(text, optional=((0, 12), (13, 25)))
    name, *words = aligner.align(hello[0], transcript, sample_rate=RATE).words
    assert (name.text, name.status, name.start) == ("Bob van Dam:", "note", None)
    np.testing.assert_allclose(times(words), times(clean), atol=0.005)


def test_a_bracket_across_two_segments_is_settled_in_each(aligner, hello, clean):
    cut = clean[2].start
    transcript = Transcript.join([("Hello [world.", 0, cut, None), ("coughing badly] The computer", cut, 9, None)])
    words = aligner.align(hello[0], transcript, sample_rate=RATE).words
    assert [(word.text, word.status) for word in words[1:3]] == [("world.", "aligned"), ("coughing badly", "note")]


def test_a_notes_words_are_not_found_in_other_speech(aligner, hello, sentences):
    samples = np.concatenate([hello[0], sentences[1][0][: 2 * RATE]])
    alignment = aligner.align(samples, f"{hello[1]} [turns to the window]", sample_rate=RATE)
    assert alignment.words[-1].status == "note" and alignment.untranscribed


@pytest.mark.parametrize("note", ["[applause]", "(noise)", "[door slams]", "{NS}"])
def test_a_note_takes_the_time_of_the_sound_that_it_names(aligner, hello, clean, note):
    cut = (clean[1].end + clean[2].start) / 2
    noise = np.random.default_rng(0).normal(0, hello[0].std(), RATE)
    samples = np.insert(hello[0], round(cut * RATE), noise)
    alignment = aligner.align(samples, hello[1].replace("The", f"{note} The"), sample_rate=RATE)
    assert (alignment.words[2].text, alignment.words[2].status) == (note, "note")
    np.testing.assert_allclose(times(alignment.words[2:3]), [[cut, cut + 1]], atol=0.15)
    assert not [each for each in alignment.untranscribed if each.kind != "breath"]


def test_optional_words_are_passed_by_under_every_topology(planter):
    before, unspoken, spoken, after = (planter.words(2) for _ in range(4))
    scores, starts = planter.speak(before + spoken + after)
    optional = [(word._replace(stretch=1 + place // 2),) for place, (word,) in enumerate(unspoken + spoken)]
    steps = ChunkSearch(planter.topology, 0.01, Settings()).align(before + optional + after, scores)
    heard, firsts = np.unique(steps["word"][steps["word"] >= 0], return_index=True)
    assert heard.tolist() == [0, 1, 4, 5, 6, 7]
    np.testing.assert_allclose(steps["start"][steps["word"] >= 0][firsts], starts, atol=1)


def test_without_edge_pauses_a_word_fills_the_frames(planter):
    words = planter.words(1)
    scores, _ = planter.speak(words, pause_share=1)
    search = ChunkSearch(planter.topology, 0.01, Settings())
    steps = search.align(words, scores, edge_pauses=False)
    assert steps["unit"].tolist() == list(words[0][0].units)
    assert (steps["start"][0], steps["end"][-1]) == (0, len(scores))
    assert not len(search.align(words, scores[:1], edge_pauses=False))


@pytest.mark.parametrize("copy", [0, 1, 2])
def test_words_that_were_said_thrice_go_where_they_are_expected(planter, copy):
    words = planter.words(4)
    scores, starts = planter.speak(words, pause_share=0)
    starts += copy * len(scores)
    expected = np.add.outer(starts, [-5.0, 5.0])
    expected[1] = np.nan
    search = ChunkSearch(planter.topology, 0.01, Settings(stray_weight=-50, most_stray_weight=-100))
    steps = search.align(words, np.tile(scores, (3, 1)), expected=expected)
    np.testing.assert_allclose([steps["start"][steps["word"] == word][0] for word in range(4)], starts, atol=1)
