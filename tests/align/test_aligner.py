import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from phonograph import Aligner
from phonograph.annotation import Transcript
from phonograph.errors import InputError

RATE = 16_000


def align(aligner, samples, text, **options):
    return aligner.align(samples, text, sample_rate=RATE, **options)


def times(words, shift=0.0):
    return np.array([(word.start, word.end) for word in words], float) - shift


def seconds(count):
    return np.zeros(round(count * RATE), np.float32)


def test_words_come_back_as_written_with_stressed_phones(aligner, examples, hello):
    alignment = aligner.align(examples / "hello.flac", examples / "hello.txt")
    assert [word.text for word in alignment.words] == hello[1].split()
    assert [phone.text for phone in alignment.words[1].phones] == ["W", "ER1", "L", "D"]
    assert not alignment.untranscribed and min(word.confidence for word in alignment.words) > 0.5


def test_aligning_loads_no_torch(examples):
    code = "import sys, phonograph; phonograph.Aligner().align(sys.argv[1], 'hello'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, examples / "hello.flac"], check=True)


def test_bytes_open_files_and_threads_give_the_same_result(aligner, examples, hello):
    content = (examples / "hello.flac").read_bytes()
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda audio: aligner.align(audio, hello[1]).words, [content] * 4 + [io.BytesIO(content)])
    assert set(results) == {aligner.align(examples / "hello.flac", hello[1]).words}


@pytest.mark.parametrize(("rate", "subtype"), [(44_100, "FLOAT"), (44_100, "PCM_24"), (96_000, "PCM_16")])
def test_sample_rate_depth_and_channels_move_nothing(aligner, hello, tmp_path, rate, subtype):
    samples = soxr.resample(0.5 * hello[0], RATE, rate)
    soundfile.write(tmp_path / "a.wav", np.stack([samples, samples], axis=1), rate, subtype)
    alignment = aligner.align(tmp_path / "a.wav", hello[1])
    assert alignment.duration == len(samples) / rate
    np.testing.assert_allclose(times(alignment.words), times(align(aligner, *hello).words), atol=0.01)


@pytest.mark.parametrize("gain", [1e-4, 30.0])
def test_gain_moves_nothing(aligner, hello, gain):
    louder = align(aligner, hello[0] * gain, hello[1])
    np.testing.assert_allclose(times(louder.words), times(align(aligner, *hello).words), atol=0.001)


@pytest.mark.parametrize("length", [1.5, 150])
def test_inserted_silence_leaves_word_durations_unchanged(aligner, sentences, length):
    samples, text = sentences[1]
    alone = align(aligner, samples, text).words
    twice = align(aligner, np.concatenate([seconds(length), samples] * 2), f"{text} {text}")
    assert not twice.untranscribed
    for copy, shift in enumerate([length, 2 * length + len(samples) / RATE]):
        words = twice.words[copy * len(alone) :][: len(alone)]
        moves = np.abs(times(words, shift) - times(alone))
        # A word that fades into a pause may have two ends that are about as likely.
        assert moves.mean() < 0.005 and np.quantile(moves, 0.95) < 0.02 and moves.max() < 0.1


def test_minutes_of_room_noise_are_a_pause(aligner, hello):
    samples = np.concatenate([seconds(100), hello[0]])
    samples += np.random.default_rng(0).normal(0, 1e-3, len(samples))
    alignment = align(aligner, samples, hello[1])
    assert not alignment.untranscribed
    np.testing.assert_allclose(times(alignment.words, 100), times(align(aligner, *hello).words), atol=0.1)


def test_an_omitted_first_word_is_untranscribed_and_the_rest_stay(aligner, hello):
    first, *rest = align(aligner, *hello).words
    alignment = align(aligner, hello[0], hello[1].split(maxsplit=1)[1])
    np.testing.assert_allclose(times(alignment.untranscribed), times([first]), atol=0.08)
    np.testing.assert_allclose(times(alignment.words), times(rest), atol=0.05)


def test_unspoken_words_are_missing_and_the_rest_stay(aligner, hello):
    alignment = align(aligner, hello[0], hello[1].replace("finds", "which grandmother purchased finds"))
    assert [(word.text, word.start, word.phones) for word in alignment.missing] == [
        (text, None, ()) for text in ("which", "grandmother", "purchased")
    ]
    spoken = [word for word in alignment.words if word.status == "aligned"]
    np.testing.assert_allclose(times(spoken), times(align(aligner, *hello).words), atol=0.01)


def test_music_is_untranscribed(aligner, hello):
    clock = np.arange(RATE // 4) / RATE
    notes = [sum(np.sin(2 * np.pi * k * pitch * clock) / k for k in range(1, 9)) for pitch in [262, 330, 392, 523] * 4]
    music = (0.1 * np.concatenate(notes)).astype(np.float32)
    alignment = align(aligner, np.concatenate([music, hello[0]]), hello[1])
    assert sum(interval.end - interval.start for interval in alignment.untranscribed) > 3
    assert np.abs(times(alignment.words, 4) - times(align(aligner, *hello).words)).mean() < 0.025


def test_notes_are_kept_and_not_pronounced(aligner, hello):
    words = align(aligner, hello[0], hello[1].replace("The", "[laughs] <noise> The")).words
    assert [(word.status, word.start) for word in words[2:4]] == [("note", None)] * 2
    np.testing.assert_array_equal(times(words[:2] + words[4:]), times(align(aligner, *hello).words))


def test_swapped_words_have_the_lowest_confidence(aligner, hello):
    true = {word.text: word.start for word in align(aligner, *hello).words}
    words = align(aligner, hello[0], hello[1].replace("time of every", "every of time")).words
    misplaced = [word for word in words if word.start != pytest.approx(true[word.text], abs=0.1)]
    assert misplaced and max(word.confidence for word in misplaced) < 0.5 < min(word.confidence for word in words[:4])


def test_an_unrelated_text_and_silence_are_flagged(aligner, hello):
    assert align(aligner, hello[0], "Pack my box with five dozen liquor jugs, she said.").confidence < 0.2
    assert align(aligner, seconds(150), hello[1]).confidence < 0.2
    assert align(aligner, np.random.default_rng(0).normal(0, 0.01, 70 * RATE), "Hello world").confidence < 0.5


def test_an_unknown_word_is_timed_and_marked(aligner, hello):
    word = align(aligner, hello[0], hello[1].replace("computer", "kompyooter")).words[3]
    assert word.guessed and word.phones
    np.testing.assert_allclose(times([word]), times(align(aligner, *hello).words[3:4]), atol=0.03)


def test_a_word_that_nothing_can_pronounce_is_timed_and_marked(aligner, hello):
    word = align(aligner, hello[0], hello[1].replace("computer", "x" * 300)).words[3]
    assert word.guessed and not word.phones
    np.testing.assert_allclose(times([word]), times(align(aligner, *hello).words[3:4]), atol=0.15)


def test_the_audio_chooses_among_a_lexicons_variants(hello):
    aligner = Aligner(lexicon={"zork": ["Z AO1 R K", "W ER1 L D"]})
    word = align(aligner, hello[0], hello[1].replace("world", "zork")).words[1]
    assert not word.guessed and [phone.text for phone in word.phones] == ["W", "ER1", "L", "D"]


def test_each_speaker_is_heard_on_their_own_channel(aligner, sentences):
    (ann, ann_text), (bob, bob_text) = sentences[1], sentences[-1]
    stereo = np.zeros((max(len(ann), len(bob) + RATE), 2), np.float32)
    stereo[: len(ann), 1], stereo[RATE : RATE + len(bob), 0] = ann, bob
    transcript = Transcript.join([(ann_text, 0, len(ann) / RATE, "Ann"), (bob_text, 1, 1 + len(bob) / RATE, "Bob")])
    speakers = align(aligner, stereo, transcript, channels={"Ann": 1, "Bob": 0}).by_speaker()
    np.testing.assert_allclose(times(speakers["Ann"]), times(align(aligner, ann, ann_text).words), atol=0.02)
    np.testing.assert_allclose(times(speakers["Bob"], 1), times(align(aligner, bob, bob_text).words), atol=0.02)


def test_what_a_microphone_picks_up_of_the_other_speaker_is_not_untranscribed(aligner, sentences):
    (ann, ann_text), (bob, bob_text), (extra, _) = sentences[1], sentences[-1], sentences[0]
    turns = [np.outer(voice, gains) for voice, gains in ((ann, [1, 0.05]), (bob, [0.05, 1]), (extra, [1, 0]))]
    transcript = Transcript.join([(ann_text, None, None, "Ann"), (bob_text, None, None, "Bob")])
    alignment = align(aligner, np.concatenate(turns), transcript, channels={"Ann": 0, "Bob": 1})
    last_turn = (len(ann) + len(bob)) / RATE
    assert (
        sum(min(each.end, last_turn) - each.start for each in alignment.untranscribed if each.start < last_turn) < 0.5
    )
    assert sum(each.end - each.start for each in alignment.untranscribed) > len(extra) / RATE / 2


def test_a_faint_voice_is_not_sought_on_the_other_speakers_microphone(aligner, sentences):
    (ann, ann_text), (bob, bob_text) = sentences[1], sentences[-1]
    stereo = np.concatenate([np.outer(ann, [1, 0.001]), np.outer(bob, [0.001, 1])])
    transcript = Transcript.join([(ann_text, None, None, "Ann"), (f"{ann_text} {bob_text}", None, None, "Bob")])
    missing = align(aligner, stereo, transcript, channels={"Ann": 0, "Bob": 1}).missing
    assert len(missing) > len(ann_text.split()) / 3


def test_a_files_name_is_not_taken_for_its_text(aligner, examples):
    with pytest.raises(InputError, match=r"give Path\("):
        aligner.align(examples / "hello.flac", str(examples / "hello.txt"))


def test_rough_times_give_the_order_and_channels_part_the_speakers(aligner, sentences):
    (ann, ann_text), (bob, bob_text) = sentences[1], sentences[-1]
    cues = replace(Transcript.join([(bob_text, 50, 60, "Bob"), (ann_text, 30, 40, "Ann")]), rough=True)
    assert not align(aligner, np.concatenate([ann, bob]), cues).missing
    at_once = np.stack([np.resize(voice, len(ann) + len(bob)) for voice in (ann, bob)], axis=1)
    at_once[len(ann) :, 0] = at_once[len(bob) :, 1] = 0
    assert not align(aligner, at_once, cues, channels={"Ann": 0, "Bob": 1}).missing


def test_overlapping_segments_of_one_speaker_give_no_overlapping_words(aligner, hello):
    parts = [("Hello world. The computer", 0, 3, "Ann"), ("computer finds the time of every sound.", 1.2, 5.2, "Ann")]
    alignment = align(aligner, hello[0], Transcript.join(parts))
    assert [word.text for word in alignment.missing] == ["computer"]


def test_a_segment_outside_the_audio_is_missing_and_fails_nothing(aligner, hello):
    transcript = Transcript.join([(hello[1], 0.0, 9.0, None), ("too late", 9.0, 10.0, None), ("no time", 1, 1.01, "B")])
    assert [word.text for word in align(aligner, hello[0], transcript).missing] == ["too", "late", "no", "time"]


@pytest.mark.parametrize(
    ("audio", "text", "options", "message"),
    [
        (seconds(1), "a long text " * 17, {}, r"needs at least 3\.\d+ s, but the audio lasts 1\.00 s"),
        (seconds(0.02), "hello", {}, "needs at least"),
        (seconds(0), "hello", {}, "needs at least"),
        (seconds(1), " ... \n", {}, "no words"),
        (seconds(1), "[noise]", {}, "no words"),
        (seconds(1), None, {}, "not NoneType"),
        (seconds(1), "hello", {"sample_rate": None}, "sample_rate"),
        (seconds(1), "hello", {"channels": {"Ann": 0}}, 'no tier "Ann"'),
        (seconds(1) * np.nan, "hello", {}, "NaN|finite"),
    ],
)
def test_bad_input_gets_a_message(aligner, audio, text, options, message):
    with pytest.raises(InputError, match=message):
        aligner.align(audio, text, **{"sample_rate": RATE} | options)
