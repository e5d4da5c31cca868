"""What the alignment benchmarks share: timing a command, joining utterances, and scoring boundaries."""

import json
import os
import subprocess
import sys
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from phonograph.annotation import WriteOptions, render
from phonograph.dataio import load_audio, read_corpus

RATE = 16_000
PHONOGRAPH = [sys.executable, "-m", "phonograph"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A child starts with its parent's peak memory, so commands are started by a small process.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Sentence(NamedTuple):
    """Without samples it is only written, and without text only spoken."""

    samples: np.ndarray
    text: str


def run(command, environment=ONE_THREAD):
    """Run a command, and return what it and its children took."""
    words = [str(word) for word in command]
    meter = subprocess.run([sys.executable, "-c", METER, *words], env=os.environ | environment, capture_output=True)
    if meter.returncode:
        sys.exit(f"This failed: {' '.join(words)}\n{meter.stderr.decode()}")
    return Cost(*map(float, meter.stdout.split()))


def read_sentences(corpus):
    """Return the utterances of a corpus, in its order."""
    return [Sentence(load_audio(each.audio, RATE), each.read_transcript().text) for each in read_corpus(corpus)]


def join(sentences):
    """Return the sentences as one recording and one text."""
    return np.concatenate([each.samples for each in sentences]), "\n".join(each.text for each in sentences)


def align_joined(aligner, sentences):
    samples, text = join(sentences)
    return json.loads(render(aligner.align(samples, text, sample_rate=RATE), "json", WriteOptions()))["words"]


def judge(words, sentences):
    """Return the share of spoken words whose middle lies in their own sentence, and of unspoken ones that are missing.

    `words` are those of an alignment's JSON.
    """
    first_characters = list(accumulate((len(each.text) + 1 for each in sentences), initial=0))
    times = list(accumulate((len(each.samples) / RATE for each in sentences), initial=0))
    spoken, unspoken = [], []
    for word in words:
        own = np.searchsorted(first_characters, word["span"][0], side="right") - 1
        if len(sentences[own].samples):
            placed = word["status"] == "aligned"
            spoken.append(placed and times[own] <= (word["start"] + word["end"]) / 2 <= times[own + 1])
        else:
            unspoken.append(word["status"] == "missing")
    return np.mean(spoken), np.mean(unspoken) if unspoken else None


def score(reference, output):
    """Return the figures of `phonograph score`. Files that are lost show as labels that are not matched."""
    result = subprocess.run([*PHONOGRAPH, "score", reference, output, "--json"], capture_output=True, text=True)
    return json.loads(result.stdout)


def describe(figures):
    return ", ".join(f"{tier} {each['mean_ms']} ms ({each['matched']:.1%} matched)" for tier, each in figures.items())
