"""How transcribing and language models grow with their input: python benchmarks/growth/decode.py [CASE...]"""

import os
import string
from pathlib import Path

import numpy as np
import soundfile
from measure import Call, Command, report

from phonograph import lm

TOKENS = ["<pad>", "|", *string.ascii_lowercase]
EXAMPLE = Path(__file__).parents[2] / "examples/hello.flac"
SETUP = f"""
import numpy as np
from phonograph.decode import Decoder
scores, decoder = np.load("scores.npy"), Decoder({TOKENS}, "lm.arpa")
decoder.decode(scores[:9])
"""


def words(count, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(TOKENS[2:], length)) for length in rng.integers(3, 10, count)]


def sentences(num_words):
    vocabulary, ranks = words(20_000), np.random.default_rng(0).zipf(1.15, (num_words // 10, 10)) % 20_000
    return [" ".join(vocabulary[rank] for rank in row) for row in ranks.tolist()]


def write_inputs(folder, *, num_words=50_000, frames=500):
    """Write a trigram, and noisy scores that spell its text."""
    text = sentences(num_words)
    lm.write_arpa(lm.estimate(text), folder / "lm.arpa")
    letters = [TOKENS.index(letter) for letter in " ".join(text).replace(" ", "|")[: frames // 2]]
    path = np.column_stack([letters, np.zeros_like(letters)]).ravel()
    scores = 10 * np.eye(len(TOKENS))[path] + np.random.default_rng(0).normal(0, 1.5, (len(path), len(TOKENS)))
    np.save(folder / "scores.npy", scores.astype(np.float32))


def train_lm(scale, folder):
    (folder / "text.txt").write_text("\n".join(sentences(500_000 * scale)))
    return Command(["train-lm", "text.txt", "-o", "lm.arpa.gz"])


def first_result(scale, folder):
    write_inputs(folder, num_words=700_000 * scale)
    return Call(f"import os; os.environ['PHONOGRAPH_CACHE'] = {os.fspath(folder)!r}", SETUP)


def searching(statement, frames):
    def case(scale, folder):
        write_inputs(folder, frames=frames * scale)
        return Call(SETUP, statement)

    return case


def listing(statement, count, length):
    def case(scale, folder):
        write_inputs(folder)
        entries = np.reshape(words(count * scale * length, seed=1), (-1, length))
        (folder / "list.txt").write_text("\n".join(map(" ".join, entries)))
        return Call(SETUP, statement)

    return case


def transcribe(model, repeats):
    def case(scale, folder):
        audio, rate = soundfile.read(EXAMPLE)
        soundfile.write(folder / "talk.flac", np.tile(audio, repeats * scale), rate)
        return Command(["transcribe", "talk.flac", "--model", model, "-o", "talk.srt"])

    return case


if __name__ == "__main__":
    report(
        {
            "`train-lm`, 500,000 words": train_lm,
            "An ARPA file of 700,000 words of text to a first result": first_result,
            "`Decoder.decode`, 10 minutes": searching("decoder.decode(scores)", 30_000),
            "`Decoder.stream`, 10 minutes by the second": searching(
                "for _ in decoder.stream(np.split(scores, len(scores) // 50)): pass", 30_000
            ),
            "`Decoder.nbest`, 10 texts of a minute": searching("decoder.nbest(scores, 10)", 3_000),
            "10,000 hotwords": listing("decoder.decode(scores, hotwords='list.txt')", 10_000, 1),
            "3,000 phrases": listing(f"Decoder({TOKENS}, phrases='list.txt').decode(scores)", 3_000, 3),
            "`transcribe`, the built-in model, a minute": transcribe("english", 12),
            "`transcribe`, wav2vec2, 25 s": transcribe("facebook/wav2vec2-base-960h", 5),
        }
    )
