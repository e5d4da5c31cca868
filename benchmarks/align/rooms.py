"""TIMIT in real rooms, under noise, music and babble, and on a telephone line.

    python benchmarks/align/rooms.py TIMIT SOUNDS BABBLE [MODEL...]

TIMIT has corpus/ and reference/. SOUNDS is the folder `dev` of recipes/sounds.py, which no built-in model has heard.
BABBLE is a corpus of other speakers. Unlike training, this works on the samples.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soxr
from common import RATE, read_sentences

from phonograph import Aligner
from phonograph.dataio import load_audio
from phonograph.report import score

BABBLE_VOICES = 6


def conditions(sounds, babble):
    """Return for each condition a function of the samples and a random generator."""
    rooms, noises, music = (
        [load_audio(path, RATE) for path in sorted((sounds / name).iterdir())] for name in ("rooms", "noises", "music")
    )
    voices = [each.samples / each.samples.std() for each in read_sentences(babble)]

    def reverberate(samples, rng):
        response = rooms[rng.integers(len(rooms))]
        response = response[np.abs(response).argmax() :]
        size = 2 ** (len(samples) + len(response)).bit_length()
        wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)]
        return wet * samples.std() / wet.std()

    def mixer(sources, count, decibels):
        def mix(samples, rng):
            chosen = (np.trim_zeros(sources[number]) for number in rng.integers(len(sources), size=count))
            noise = sum(each.take(np.arange(len(samples)) + rng.integers(len(each)), mode="wrap") for each in chosen)
            return samples + noise * samples.std() / (noise.std() + 1e-9) * 10 ** (-decibels / 20)

        return mix

    return {
        "clean": lambda samples, rng: samples,
        "8 kHz": lambda samples, rng: soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE),
        "rooms": reverberate,
        "noise at 5 dB": mixer(noises, 1, 5),
        "music at 5 dB": mixer(music, 1, 5),
        "babble at 10 dB": mixer(voices, BABBLE_VOICES, 10),
    }


def measure(aligner, timit, degrade):
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted((timit / "corpus").rglob("*.flac")):
            samples = degrade(load_audio(path, RATE), rng).astype(np.float32)
            alignment = aligner.align(samples, path.with_suffix(".txt"), sample_rate=RATE)
            alignment.save(Path(scratch) / path.relative_to(timit / "corpus").with_suffix(".TextGrid"))
        tiers = score(timit / "reference", Path(scratch)).boundaries
    words, phones = (tiers[name].figures() for name in ("words", "phones"))
    return f"words {words['mean_ms']} ms ({words['matched']:.1%} matched), phones {phones['mean_ms']} ms"


def main():
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    timit, sounds, babble = map(Path, sys.argv[1:4])
    degraders = conditions(sounds, babble)
    for model in sys.argv[4:] or ["english"]:
        aligner = Aligner(model)
        for name, degrade in degraders.items():
            print(f"{model}, {name}: {measure(aligner, timit, degrade)}", flush=True)


if __name__ == "__main__":
    main()
