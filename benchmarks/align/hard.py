"""Recordings as people have them: noisy, narrow, hours long, and with texts that are wrong.

python benchmarks/align/hard.py [--timit FOLDER] [--speech CORPUS] [--hours N] [--model M]
"""

import argparse
import json
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr
from common import PHONOGRAPH, RATE, Sentence, align_joined, describe, join, judge, read_sentences, run, score

from phonograph import Aligner

NOTHING = np.zeros(0, np.float32)


def add_noise(samples, rng, decibels=10):
    return samples + rng.standard_normal(len(samples), np.float32) * samples.std() * 10 ** (-decibels / 20)


def degraded_audio(aligner, timit, scratch):
    rng = np.random.default_rng(0)
    conditions = {
        "clean": lambda samples: (samples, RATE),
        "white noise at 10 dB": lambda samples: (add_noise(samples, rng), RATE),
        "8 kHz": lambda samples: (soxr.resample(samples, RATE, 8000), 8000),
    }
    for name, degrade in conditions.items():
        for path in sorted((timit / "corpus").rglob("*.flac")):
            samples, rate = degrade(soundfile.read(path, dtype="float32")[0])
            alignment = aligner.align(samples, path.with_suffix(".txt"), sample_rate=rate)
            alignment.save(scratch / name / path.relative_to(timit / "corpus").with_suffix(".TextGrid"))
        print(f"{name}: {describe(score(timit / 'reference', scratch / name))}")


def imperfect_text(aligner, sentences):
    """The last fifth of the sentences give the two minutes that come first, and the texts that are never spoken."""
    rng = np.random.default_rng(0)
    kept, spare = sentences[: len(sentences) * 4 // 5], sentences[len(sentences) * 4 // 5 :]
    spoiled, unspoken = [Sentence(join(spare)[0][: 120 * RATE], "")], cycle(reversed(spare))
    for sentence in kept:
        spoiled.append(sentence._replace(text="") if rng.random() < 0.1 else sentence)
        spoiled += [next(unspoken)._replace(samples=NOTHING)] if rng.random() < 0.1 else []
    noisy = [each._replace(samples=add_noise(each.samples, rng)) if len(each.samples) else each for each in spoiled]
    for name, version in {"imperfect text": spoiled, "the same in noise": noisy}.items():
        placed, missing = judge(align_joined(aligner, version), version)
        print(f"{name}: {placed:.2%} of spoken words in place, {missing:.2%} of unspoken ones marked missing")


def uneven_levels(aligner, sentences):
    uneven = [each._replace(samples=each.samples * 0.05 ** (number % 2)) for number, each in enumerate(sentences)]
    print(f"every other sentence 26 dB quieter: {judge(align_joined(aligner, uneven), uneven)[0]:.2%} in place")


def wrong_words(aligner, sentences):
    """One word of each sentence is replaced by another, drawn from the running text."""
    rng = np.random.default_rng(0)
    pool, right, wrong = [word for sentence in sentences for word in sentence.text.split()], [], []
    for sentence in sentences:
        words = sentence.text.split()
        place = rng.integers(len(words))
        words[place] = rng.choice([word for word in rng.choice(pool, 20) if word != words[place]])
        confidences = [w.confidence for w in aligner.align(sentence.samples, " ".join(words), sample_rate=RATE).words]
        wrong.append(confidences.pop(place))
        right += confidences
    right, wrong = np.array(right), np.array(wrong)
    area = (np.sign(right[:, None] - wrong).mean() + 1) / 2
    print(
        f"wrong words: AUC {area:.3f}; doubtful or missing: {np.mean(wrong < 0.5):.1%} of them, "
        f"and {np.mean(right < 0.5):.1%} of the right ones"
    )


def one_long_file(model, sentences, hours, scratch):
    """The sentences are drawn at random until the time is full."""
    rng, chosen, seconds = np.random.default_rng(0), [], 0.0
    with soundfile.SoundFile(scratch / "long.flac", "w", RATE, 1) as file:
        while seconds < hours * 3600:
            chosen.append(sentences[rng.integers(len(sentences))])
            file.write(chosen[-1].samples)
            seconds += len(chosen[-1].samples) / RATE
    (scratch / "long.txt").write_text("\n".join(each.text for each in chosen))
    paths = scratch / "long.flac", scratch / "long.txt", "-o", scratch / "long.json"
    cost = run([*PHONOGRAPH, "align", *paths, "--model", model])
    placed, _ = judge(json.loads((scratch / "long.json").read_text())["words"], chosen)
    print(
        f"{hours:g} h as one file: {placed:.2%} in place, {seconds / cost.cpu:.0f}x real time, {cost.megabytes:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--timit", type=Path, help="with corpus/ and reference/")
    parser.add_argument("--speech", type=Path, help="a corpus of speakers that the model has not heard")
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--model", default="english")
    arguments = parser.parse_args()
    aligner = Aligner(arguments.model)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.timit:
            degraded_audio(aligner, arguments.timit, Path(scratch))
        if arguments.speech:
            sentences = read_sentences(arguments.speech)
            imperfect_text(aligner, sentences)
            uneven_levels(aligner, sentences)
            wrong_words(aligner, sentences)
            one_long_file(arguments.model, sentences, arguments.hours, Path(scratch))


if __name__ == "__main__":
    main()
