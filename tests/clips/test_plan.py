import random
import re
from dataclasses import replace
from itertools import pairwise

import pytest

from phonograph.annotation import Alignment, Interval, Transcript, Word
from phonograph.clips import ClipOptions, plan_clips
from phonograph.errors import InputError


def read_aloud(script):
    """Time a text at 0.5 s a word. In it, `/` is a pause, `-x` is missing, `?x` doubtful, and `<kind>` a sound."""
    text, words, sounds, time = "", [], [], 1.0
    for token in script.split(" "):
        if token == "/":
            time += 0.4
        elif token.startswith("<"):
            sounds.append(Interval(time, time := time + 0.5, kind=token[1:-1]))
        else:
            written = token.lstrip("-?")
            span, text = (len(text), len(text) + len(written)), f"{text}{written} "
            if token.startswith(("-", "[")):
                words.append(Word(written, span, "missing" if token[0] == "-" else "note"))
            elif re.search(r"\w", written):
                words.append(Word(written, span, "aligned", time, time := time + 0.5, 0.2 if token[0] == "?" else 0.95))
    return Alignment("a.wav", time + 1, tuple(words), tuple(sounds), Transcript(text))


def plan(script, **options):
    return [(clip.text, clip.kept, clip.reason) for clip in plan_clips(read_aloud(script), ClipOptions(**options))]


SENTENCE = "It was a very long / and rainy day."
CLEAN = SENTENCE.replace("/ ", ""), True, ""


def test_cuts_fall_after_sentences_with_their_punctuation_and_margins():
    clips = plan_clips(read_aloud(f"{SENTENCE} / « Was it so, [1] / Mr. Brown, or not ! » / {SENTENCE}"))
    assert [clip.text for clip in clips] == [CLEAN[0], "« Was it so, Mr. Brown, or not ! »", CLEAN[0]]
    assert (clips[0].start, clips[0].end, clips[1].start) == pytest.approx((0.85, 5.55, 5.65))


def test_a_long_sentence_is_cut_at_a_clause_and_only_failing_that_at_another_pause():
    assert [text for text, *_ in plan("a b / c d, / e f / g h.", max_seconds=4)] == ["a b c d,", "e f g h."]
    assert [text for text, *_ in plan("a b c d / e f, g h.", max_seconds=4)] == ["a b c d", "e f, g h."]
    assert plan("a b c d e f g h.", max_seconds=4)[0][1:] == (False, "too long (4.3 s), with no pause to cut in")


@pytest.mark.parametrize(
    ("middle", "reason"),
    [
        ("-So it is / here.", 'missing from the audio: "So"'),
        ("So it is / -here.", 'missing from the audio: "here."'),
        ("-So -it -is -here.", "missing from the audio"),
        ("So it / <speech> / is here.", "untranscribed speech"),
        ("<hesitation> So it is here.", "a hesitation"),
        ("So ?it ?is here.", 'low confidence in "it", "is"'),
    ],
)
def test_a_faulty_sentence_is_left_out_with_its_reason_and_its_neighbours_stay(middle, reason):
    assert plan(f"{SENTENCE} / {middle} / {SENTENCE}") == [CLEAN, ("So it is here.", False, reason), CLEAN]


def test_a_breath_spoils_nothing_and_a_lone_doubtful_word_is_only_listed():
    assert plan("So it <breath> is ?here now.") == [("So it is here now.", True, 'doubtful: "here"')]
    assert plan("?So it ?is.") == [("So it is.", False, "low confidence (0.45)")]


def test_speech_between_sentences_is_in_no_clip():
    assert plan(f"{SENTENCE} / <speech> / {SENTENCE}") == [CLEAN, ("", False, "untranscribed speech"), CLEAN]


def test_inside_a_clause_only_a_long_pause_beside_a_fault_is_trusted():
    def kept(pause):
        return [text for text, kept, _ in plan(f"a b / c d {pause} <speech> {pause} e f / g h", max_seconds=3) if kept]

    assert (kept("/"), kept("/ /")) == (["a b", "g h"], ["a b c d", "e f g h"])


@pytest.mark.parametrize("seed", range(30))
def test_every_word_is_listed_once_and_a_kept_clip_holds_just_its_text(seed):
    rng = random.Random(seed)
    parts = rng.choices(["{}", "{},", "{}.", "/", "-{}", "-{}.", "<speech>"], [30, 4, 4, 16, 1, 0.5, 0.5], k=200)
    alignment = read_aloud(" ".join(part.format(f"w{n}") for n, part in enumerate(parts)))
    clips = plan_clips(alignment, ClipOptions(min_seconds=2, max_seconds=6))
    assert sorted(word for clip in clips for word in clip.text.split()) == sorted(alignment.transcript.text.split())
    kept = [clip for clip in clips if clip.kept]
    assert kept and all(earlier.end <= later.start for earlier, later in pairwise(kept))
    for clip in kept:
        heard = [each for each in (*alignment.words, *alignment.untranscribed) if each.start]
        heard = [each for each in heard if each.start < clip.end and each.end > clip.start]
        assert heard == list(clip.words) and clip.start < heard[0].start and heard[-1].end < clip.end
        assert 2 <= clip.end - clip.start <= 6.001 and f"{clip.text} " in alignment.transcript.text


@pytest.mark.parametrize("options", [{"min_seconds": 20}, {"margin": -1}, {"max_seconds": float("nan")}])
def test_impossible_limits_are_refused(options):
    with pytest.raises(InputError):
        ClipOptions(**options)


def test_a_transcribers_marks_are_no_part_of_a_clips_text():
    alignment = read_aloud("It was stra::nge there.")
    alignment = replace(alignment, transcript=replace(alignment.transcript, respellings=((11, "\u2060\u2060"),)))
    assert plan_clips(alignment)[0].text == "It was strange there."
