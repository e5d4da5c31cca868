"""What the transcribing benchmarks share: joined recordings, running a command, and scoring words and their times."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from phonograph import Alignment
from phonograph.dataio import load_audio, read_corpus
from phonograph.report.scoring.error_rates import ErrorRates

RATE = 16_000
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A child starts with its parent's peak memory, so commands are started by a small process.
METER = """
import json, resource, subprocess, sys
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([json.loads(output)["words"], used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
"""


class Run(NamedTuple):
    words: list[dict]
    cpu: float
    megabytes: float


class Joined(NamedTuple):
    """A recording, with the start, end and text of its sentences and, where they are known, of its words."""

    audio: Path
    sentences: list[tuple[float, float, str]]
    words: list[tuple[float, float, str]]


def run(command):
    """Run a command that prints its words as JSON, on one thread."""
    words = [str(word) for word in command]
    meter = subprocess.run([sys.executable, "-c", METER, *words], env=os.environ | ONE_THREAD, capture_output=True)
    if meter.returncode:
        sys.exit(f"This failed: {' '.join(words)}\n{meter.stderr.decode()}")
    return Run(*json.loads(meter.stdout))


def transcribe(audio, model):
    return run([sys.executable, "-m", "phonograph", "transcribe", audio, "--model", model, "--format", "json"])


def join(corpus, audio, *, every=1, seconds=np.inf, reference=None):
    """Write every so many utterances of a corpus as one recording. `reference` is a folder of their TextGrids."""
    joined, start = Joined(audio, [], []), 0.0
    with soundfile.SoundFile(audio, "w", RATE, 1) as file:
        for recording in list(read_corpus(corpus))[::every]:
            if start >= seconds:
                break
            file.write(samples := load_audio(recording.audio, RATE))
            joined.sentences.append((start, start + len(samples) / RATE, recording.read_transcript().text))
            if reference:
                words = Alignment.load(Path(reference, f"{recording.id}.TextGrid")).words
                joined.words.extend((start + word.start, start + word.end, word.text) for word in words)
            start += len(samples) / RATE
    return joined


def read_call(data):
    lines = [line.split(maxsplit=5) for line in Path(data, "spontaneous/call.stm").read_text().splitlines()]
    return Joined(Path(data, "spontaneous/call.flac"), [(float(a), float(b), text) for *_, a, b, text in lines], [])


def word_error_rate(joined, words):
    rates = ErrorRates()
    rates.add(" ".join(text for *_, text in joined.sentences), " ".join(word["text"] for word in words))
    return 100 * rates.figures()["wer"]


def boundary_error_ms(joined, words):
    """Return the mean error of the starts and ends of the words that were heard rightly."""
    timed = [(word["start"], word["end"], word["text"]) for word in words if word["start"] is not None]
    labels = ([re.sub(r"[\W\d_]", "", text.lower()) for *_, text in each] for each in (joined.words, timed))
    errors = [
        abs(joined.words[first + step][side] - timed[second + step][side])
        for first, second, size in Levenshtein.opcodes(*labels).as_matching_blocks()
        for step in range(size)
        for side in (0, 1)
    ]
    return 1000 * np.mean(errors)
