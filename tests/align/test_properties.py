"""What holds for every alignment, over seeded recordings and texts that are hard in many ways."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from phonograph.annotation import Transcript
from phonograph.errors import InputError
from phonograph.text import tokenize

RATE = 16_000
ODD_WORDS = "$43,000. £13.60 15.09.2021 TRAVELIN' _Giants_ “Café,” said—twice. th- [laughs] <noise> … Привет ➀ 😀 um"


def damage(samples, rng):
    clock = np.arange(len(samples)) / RATE
    kinds = [
        lambda: samples,
        lambda: samples * 10 ** rng.uniform(-3, 1),
        lambda: np.clip(samples * 30, -1, 1),
        lambda: samples + rng.normal(0, samples.std(), len(samples)),
        lambda: samples + 0.1 * np.sin(2 * np.pi * 50 * clock),
        lambda: np.interp(np.arange(0, len(samples), rng.uniform(0.7, 1.5)), np.arange(len(samples)), samples),
        lambda: np.append(samples, np.zeros(rng.integers(60 * RATE))),
        lambda: np.append(np.sin(2 * np.pi * 220 * clock * (1 + np.floor(3 * clock) % 4)), samples),
        lambda: samples[rng.integers(len(samples)) :][: rng.integers(1, 2 * RATE)],
    ]
    return rng.choice(kinds)()


def misspell(text, rng):
    words = [word for word in text.split() if rng.random() > 0.1]
    for _ in range(rng.integers(3)):
        words.insert(rng.integers(len(words) + 1), rng.choice(ODD_WORDS.split()))
    return " ".join(words)


def converse(sentences, rng):
    """Return turns of two speakers, some unspoken or untranscribed, with times that are absent, rough or sloppy."""
    audio, segments, time, kind = [np.zeros(RATE)], [], 1.0, rng.choice(["untimed", "rough", "timed"])
    for number in rng.integers(len(sentences), size=rng.integers(1, 9)):
        samples, text = sentences[number]
        audio.append(damage(samples, rng) if rng.random() > 0.15 else np.zeros(0))
        start, time = time, time + len(audio[-1]) / RATE
        times = (None, None) if kind == "untimed" else sorted(rng.normal([start, time], 0.3).tolist())
        if rng.random() > 0.15:
            segments.append((misspell(text, rng), *times, rng.choice(["Ann", "Bob"]).item()))
    return np.concatenate(audio), replace(Transcript.join(segments), rough=kind == "rough")


def check_words(alignment, text):
    assert [word.span for word in alignment.words] == [token.span for token in tokenize(text)]
    assert all(word.text == text[slice(*word.span)] for word in alignment.words)
    words = [word for word in alignment.words if word.status != "note"]
    assert all((word.status == "aligned") == (word.start is not None) and 0 <= word.confidence <= 1 for word in words)


def check_intervals(alignment):
    for speaker, words in alignment.by_speaker().items():
        timed = [word for word in words if word.entry]
        extra = [each for each in alignment.untranscribed if each.speaker == speaker]
        intervals = sorted((each.start, each.end) for each in (*timed, *extra))
        assert all(0 <= start < end <= alignment.duration for start, end in intervals)
        assert all(first[1] <= second[0] for first, second in pairwise(intervals))
        for word in filter(lambda word: word.phones, timed):
            starts, ends = zip(*((phone.start, phone.end) for phone in word.phones), strict=True)
            assert (word.start, *ends) == (*starts, word.end) and np.less(starts, ends).all()


@pytest.mark.parametrize("seed", range(30))
def test_words_appear_once_in_order_and_intervals_are_sound(aligner, sentences, seed):
    samples, transcript = converse(sentences, np.random.default_rng(seed))
    try:
        alignment = aligner.align(samples, transcript, sample_rate=RATE)
    except InputError as error:
        assert "needs at least" in str(error) or "no words" in str(error)
        return
    check_words(alignment, transcript.text)
    check_intervals(alignment)


@pytest.mark.parametrize("seed", range(5))
def test_encoding_bit_depth_and_file_name_change_nothing(aligner, sentences, tmp_path, seed):
    samples, text = sentences[np.random.default_rng(seed).integers(len(sentences))]
    results = []
    for name, subtype, encoding in [("a", "PCM_16", "utf-8"), ("take 2", "FLOAT", "utf-16"), ("é", "PCM_24", "cp1252")]:
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE, subtype)
        (tmp_path / f"{name}.txt").write_text(f"“{text}”", encoding=encoding)
        words = aligner.align(tmp_path / f"{name}.wav", tmp_path / f"{name}.txt").words
        results.append([(phone.start, phone.end) for word in words for phone in word.phones])
    np.testing.assert_allclose(results[1:], [results[0]] * 2, atol=0.01)
