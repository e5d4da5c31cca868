"""Accuracy against phoneticians' boundaries, and the properties that every alignment has."""

from itertools import pairwise

import numpy as np
import pytest
import soundfile

from phonograph.report import score
from phonograph.text import tokenize

RATE = 16_000
ODD_WORDS = [
    "$43,000.",
    "£13.60",
    "TRAVELIN'",
    "_Giants_",
    "“Café,”",
    "said—twice.",
    "th-",
    "[laughs]",
    "…",
    "Привет",
    "➀",
]


def test_boundaries_are_closer_than_mfas_and_no_word_is_lost(aligner, shared, tmp_path):
    corpus = shared / "data/timit/corpus"
    for audio in corpus.rglob("*.flac"):
        aligner.align(audio, audio.with_suffix(".txt")).save(
            tmp_path / audio.relative_to(corpus).with_suffix(".TextGrid")
        )
    words, phones = (
        score(corpus.with_name("reference"), tmp_path).boundaries[tier].figures() for tier in ("words", "phones")
    )
    assert words["mean_ms"] < 0.90 * 18.5 and words["matched"] == 1
    assert phones["mean_ms"] < 0.95 * 12.6 and phones["matched"] > 0.88


def test_joined_sentences_keep_the_times_that_they_have_alone(aligner, sentences):
    offsets = np.cumsum([0] + [len(samples) / RATE for samples, _ in sentences])
    alone = [
        offset + word.end
        for (samples, text), offset in zip(sentences, offsets, strict=False)
        for word in aligner.align(samples, text, sample_rate=RATE).words
    ]
    audio, texts = zip(*sentences, strict=True)
    joined = aligner.align(np.concatenate(audio), " ".join(texts), sample_rate=RATE)
    errors = np.abs(np.array([word.end for word in joined.words]) - alone)
    assert joined.duration > 100 and errors.mean() < 0.006 and errors.max() < 0.3


def test_a_speaker_who_is_far_quieter_than_the_other_is_aligned(aligner, sentences):
    (near, near_text), (far, far_text) = sentences[1], sentences[-1]
    alignment = aligner.align(np.concatenate([near, 0.07 * far]), f"{near_text} {far_text}", sample_rate=RATE)
    assert not alignment.missing and alignment.confidence > 0.8


def test_spontaneous_speech_loses_no_word(aligner, shared):
    audio = shared / "data/formats/recordings/acoustic_corpus.wav"
    alignment = aligner.align(audio, audio.with_suffix(".lab"))
    assert not alignment.missing and alignment.confidence > 0.8


def spoil(sentences, rng):
    """Join some sentences, cut the audio short, and drop and add words."""
    audio, texts = zip(
        *(sentences[number] for number in rng.integers(len(sentences), size=rng.integers(1, 9))), strict=True
    )
    samples = np.concatenate(audio)
    words = [word for word in " ".join(texts).split() if rng.random() > 0.1]
    for _ in range(rng.integers(1, 4)):
        words.insert(rng.integers(len(words) + 1), rng.choice(ODD_WORDS))
    return samples[: int(len(samples) * rng.uniform(0.7, 1))], "so " + " ".join(words)


@pytest.mark.parametrize("seed", range(20))
def test_words_appear_once_in_order_and_intervals_are_sound(aligner, sentences, seed):
    samples, text = spoil(sentences, np.random.default_rng(seed))
    alignment = aligner.align(samples, text, sample_rate=RATE)
    assert [word.span for word in alignment.words] == [token.span for token in tokenize(text)]
    assert all(word.text == text[slice(*word.span)] for word in alignment.words)
    assert all((word.status == "aligned") == (word.start is not None) for word in alignment.words)

    timed = [word for word in alignment.words if word.status == "aligned"]
    assert [word.start for word in timed] == sorted(word.start for word in timed)
    intervals = sorted((each.start, each.end) for each in (*timed, *alignment.untranscribed))
    assert all(0 <= start < end <= alignment.duration for start, end in intervals)
    assert all(first[1] <= second[0] for first, second in pairwise(intervals))
    for word in timed:
        assert 0 <= word.confidence <= 1 and all(phone.start < phone.end for phone in word.phones)
        assert [word.start] + [phone.end for phone in word.phones] == [phone.start for phone in word.phones] + [
            word.end
        ]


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
