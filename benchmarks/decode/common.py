"""The stored scores that the decoding benchmarks share. Peers' interpreters import this too, so it needs only NumPy."""

import json
import time
from pathlib import Path

import numpy as np

MODEL = "facebook/wav2vec2-base-960h"
CONDITIONS = ("clean", "noisy")


def utterances(librispeech):
    """Return the audio file and the text of each utterance."""
    found = []
    for listing in sorted(Path(librispeech).rglob("*.trans.txt")):
        for line in listing.read_text().splitlines():
            name, text = line.split(" ", 1)
            found.append((next(listing.parent.glob(f"{name}.*")), text))
    return found


def save_scores(folder, condition, tokens, texts, scores):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "texts.json").write_text(json.dumps({"tokens": tokens, "texts": texts}))
    np.savez(Path(folder, condition), *scores)


def load_texts(folder):
    """Return the model's tokens and the true texts."""
    content = json.loads(Path(folder, "texts.json").read_text())
    return content["tokens"], content["texts"]


def load_scores(folder, condition):
    return list(np.load(Path(folder, f"{condition}.npz")).values())


def timed(decode, scores, budget=0.5):
    """Return the least CPU seconds of the passes that fit in `budget`, one at least, and the texts."""
    decode(scores[0])
    times = []
    while sum(times) < budget:
        start = time.process_time()
        texts = [decode(utterance) for utterance in scores]
        times.append(time.process_time() - start)
    return min(times), texts


def word_error_rate(references, texts):
    from rapidfuzz.distance import Levenshtein

    errors = sum(Levenshtein.distance(a.split(), b.upper().split()) for a, b in zip(references, texts, strict=True))
    return 100 * errors / sum(len(reference.split()) for reference in references)
