from dataclasses import replace

import numpy as np
import pytest

from phonograph.annotation import Alignment, Transcript, Word
from phonograph.annotation.formats.subtitles.retiming import retime
from phonograph.annotation.transcript import Cue

LONG = "altogether convincing sentence"


def subtitles(*cues):
    cues = tuple(Cue(*cue) for cue in cues)
    return replace(Transcript.join((cue.text, cue.start, cue.end, None) for cue in cues), rough=True, cues=cues)


def numbered(*texts):
    return subtitles(*((2 * number, 2 * number + 1, text) for number, text in enumerate(texts, 1)))


def heard(transcript, places, duration=1000.0):
    """Return an alignment in which each cue is one word, at its start and confidence, or missing."""
    words = [
        Word(cue.text, segment.span, "missing", confidence=0.0)
        if place is None
        else Word(cue.text, segment.span, "aligned", place[0], place[0] + 1, place[1])
        for cue, segment, place in zip(transcript.cues, transcript.segments, places, strict=True)
    ]
    return Alignment(None, duration, tuple(words), transcript=transcript)


def timed(alignment):
    return [(round(cue.start, 3), round(cue.end, 3), cue.text) for cue in retime(alignment)]


@pytest.mark.parametrize(
    "written",
    [lambda t: t, lambda t: t + 30, lambda t: 3 + t * 25 / 23.976, lambda t: 1.25 * t, lambda t: t + 45 * (t > 150)],
)
def test_a_cue_that_is_not_found_with_confidence_is_corrected_as_its_neighbours_were(written):
    truth = np.cumsum(np.random.default_rng(0).uniform(2, 12, 40)).round(2)
    transcript = subtitles(*((written(start), written(start) + 1, LONG) for start in truth.tolist()))
    places = [(start, 0.9) for start in truth]
    places[0] = places[10] = places[11] = places[39] = None
    places[30] = truth[30] - 1.5, 0.3
    np.testing.assert_allclose([cue.start for cue in retime(heard(transcript, places))], truth, atol=0.01)


def test_a_short_cue_that_is_heard_far_from_its_time_keeps_its_time():
    transcript = subtitles((1, 2, LONG), (3, 4, LONG), (20, 21, "Yes"), (30, 31, LONG))
    assert timed(heard(transcript, [(1, 1), (3, 1), (6, 1), (30, 1)]))[2] == (20, 21, "Yes")


def test_a_long_cue_goes_to_where_it_is_heard():
    transcript = subtitles((1, 2, LONG), (3, 4, LONG), (20, 21, LONG), (30, 31, LONG))
    assert timed(heard(transcript, [(1, 1), (3, 1), (6, 1), (30, 1)]))[2] == (6, 7, LONG)


def test_the_cues_of_another_recording_stay_as_they_are():
    transcript = numbered(*[LONG] * 8, "Yes", "...")
    assert retime(heard(transcript, [None] * 8 + [(3, 0.9), None], duration=5)) == list(transcript.cues)


def test_a_cue_without_speech_moves_with_its_neighbours(speak):
    alignment = speak(numbered("One two three", "[music]", "four"), start=5, pauses={"three": 4})
    assert timed(alignment)[1] == (7.0, 8.0, "[music]")


def test_a_sign_that_was_shown_during_speech_still_is(speak):
    alignment = speak(subtitles((2, 5, "One two three"), (3, 4, "[sign]")), start=5, pace=1)
    assert timed(alignment) == [(5, 8, "One two three"), (6, 7, "[sign]")]


def test_without_a_pause_unspoken_cues_borrow_time_from_a_neighbour(speak):
    transcript = numbered("[title]", "One", "[music]", "never", "two")
    assert timed(speak(transcript, unspoken=["never"], start=0, pace=2)) == [
        *[(0, 0.2, "[title]"), (0.2, 1.6, "One")],
        *[(1.6, 1.8, "[music]"), (1.8, 2, "never"), (2, 4, "two")],
    ]


def test_the_cues_of_a_scene_that_was_cut_are_kept_in_order(speak):
    texts = ["One", *(f"never{number}" for number in range(20)), "two"]
    cues = timed(speak(numbered(*texts), unspoken=texts[1:-1], pace=1))
    assert [text for *_, text in cues] == texts and cues[-1] == (2, 3, "two")
    assert (np.diff([time for cue in cues for time in cue[:2]]) >= 0).all() and all(a < b for a, b, _ in cues)


def test_a_cue_that_was_added_at_the_end_of_the_file_keeps_its_place_in_time(speak):
    alignment = speak(subtitles((2, 3, "One"), (4, 5, "two"), (3, 4, "[sign]")), pace=1, pauses={"One": 1})
    assert timed(alignment) == [(1, 2, "One"), (2, 3, "[sign]"), (3, 4, "two")]
