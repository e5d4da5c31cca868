from dataclasses import replace

import numpy as np
import pytest

from phonograph.annotation import Transcript

RATE = 16_000


def rough(*cues):
    return replace(Transcript.join((text, start, end, None) for text, start, end in cues), rough=True)


def starts(words):
    return np.array([word.start for word in words], float)


@pytest.fixture(scope="module")
def plain(aligner, hello):
    return aligner.align(*hello, sample_rate=RATE).words


@pytest.mark.parametrize("copy", [0, 1, 2, 9])
def test_a_cue_that_is_said_several_times_is_found_near_its_own_time(aligner, hello, plain, copy):
    truth = starts(plain[2:5]) + copy * len(hello[0]) / RATE
    transcript = rough(("The computer finds", truth[0] + 0.3, truth[0] + 1.3))
    words = aligner.align(np.tile(hello[0], max(3, copy + 2)), transcript, sample_rate=RATE).words
    np.testing.assert_allclose(starts(words), truth, atol=0.1)


@pytest.mark.parametrize("offset", [0, 50_590])
@pytest.mark.parametrize("has_ends", [True, False])
def test_the_other_cues_tell_the_offset_of_one_that_is_said_several_times(aligner, hello, plain, offset, has_ends):
    length, backwards = len(hello[0]) / RATE, hello[0][::-1]
    first_two = hello[0][: round(plain[2].start * RATE)]
    audio = np.concatenate([hello[0], np.tile(np.r_[first_two, backwards], 3), hello[0]])
    middle, last = 2 * length + len(first_two) / RATE, len(audio) / RATE - length
    # The last cue starts with words of its own, or it too could be heard in several places.
    rest = hello[1].split(maxsplit=2)[2], last + plain[2].start - plain[0].start, last + length
    cues = [(hello[1], 0, length), ("Hello world.", middle, middle + 1.5), rest]
    lead = plain[0].start + offset
    cues = [(text, start + lead, end + offset if has_ends else None) for text, start, end in cues]
    words = aligner.align(audio, rough(*cues), sample_rate=RATE).words
    # Without an end, a stamp says only that its words come after it.
    places = [middle] if has_ends else [middle, 2 * middle - length, last]
    assert min(abs(words[10].start - place - plain[0].start) for place in places) < 0.1
    np.testing.assert_allclose(starts(words[12:]), starts(plain[2:]) + last, atol=0.1)


def test_times_that_tell_nothing_but_the_order_lose_no_word(aligner, hello, plain):
    transcript = rough(("Hello world.", 0.3, 0.4), ("The computer finds the time of every sound.", 0.5, 0.6))
    words = aligner.align(hello[0], transcript, sample_rate=RATE).words
    np.testing.assert_allclose(starts(words), starts(plain), atol=0.02)


def test_stamps_keep_the_order_of_the_text(aligner, hello, plain):
    transcript = rough(
        ("Hello world.", 59, None), ("The computer finds", None, None), ("the time of every sound.", 2, None)
    )
    words = aligner.align(hello[0], transcript, sample_rate=RATE).words
    np.testing.assert_allclose(starts(words), starts(plain), atol=0.02)


def test_cues_of_two_speakers_may_overlap(aligner, sentences):
    (ann, ann_text), (bob, bob_text) = sentences[1], sentences[-1]
    alone = aligner.align(ann, ann_text, sample_rate=RATE).words, aligner.align(bob, bob_text, sample_rate=RATE).words
    late = round(alone[0][-1].end - 0.8 - alone[1][0].start, 2)
    audio = np.zeros(round(late * RATE) + len(bob), np.float32)
    audio[: len(ann)] += ann / ann.std()
    audio[-len(bob) :] += bob / bob.std()
    cues = [
        (ann_text, alone[0][0].start, alone[0][-1].end, "Ann"),
        (bob_text, late + alone[1][0].start, late + alone[1][-1].end, "Bob"),
    ]
    alignment = aligner.align(audio, replace(Transcript.join(cues), rough=True), sample_rate=RATE)
    speakers = alignment.by_speaker()
    assert not alignment.missing and speakers["Bob"][0].start < speakers["Ann"][-1].end - 0.2
