"""Seeded inputs for the benchmarks. Each function returns arrays, and may leave files in `folder`."""

import numpy as np
import torch

from phonograph.fsa.search import best_path
from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler, create_bigram_phone_lm


def log_softmax(logits):
    return torch.from_numpy(logits).float().log_softmax(-1).numpy()


def ctc(shape, spread=1, folder=None):
    (batch, frames, tokens, targets), rng = shape, np.random.default_rng(0)
    scores = log_softmax(spread * rng.normal(size=(frames, batch, tokens)))
    return {"scores": scores, "targets": rng.integers(1, tokens, (batch, targets))}


def align(frames, peak, folder=None):
    """Three targets for every ten frames. `peak` is added along one alignment, but for a target in fifty."""
    rng = np.random.default_rng(0)
    targets, logits = rng.integers(1, 32, 3 * frames // 10), rng.normal(size=(frames, 32))
    spoken = np.where(rng.random(len(targets)) < 0.02, rng.integers(1, 32, len(targets)), targets)
    path = np.zeros(frames, int)
    path[2 * np.sort(rng.choice(frames // 2, len(targets), replace=False))] = spoken
    logits[np.arange(frames), path] += peak
    return {"scores": log_softmax(logits), "targets": targets}


def mmi(phones, peak, folder, batch=16, frames=400, words=40):
    """2,000 words of two to six phones, a tenth with a variant; optional pauses; a dense bigram."""
    rng = np.random.default_rng(0)
    names = ["SIL", *(f"p{number}" for number in range(1, phones))]
    vocabulary = ["<UNK>", *(f"w{number}" for number in range(2000))]
    pronunciations = {
        word: [" ".join(rng.choice(names[1:], rng.integers(2, 7))) for _ in range(1 + (rng.random() < 0.1))]
        for word in vocabulary
    }
    Lexicon.from_pronunciations(pronunciations, names, "SIL").save(folder / "lang")
    P = create_bigram_phone_lm(range(1, phones + 1))
    P.scores = rng.normal(size=P.num_arcs) - np.log(phones)
    (folder / "P.txt").write_text(P.to_str())

    texts = [" ".join(rng.choice(vocabulary, words)) for _ in range(batch)]
    logits = rng.normal(size=(batch, frames, phones + 1))
    for graph, own in zip(MmiTrainingGraphCompiler(Lexicon(folder / "lang"), P).compile(texts)[0], logits, strict=True):
        own[np.arange(frames), graph.labels[best_path(graph, own).arcs]] += peak
    return {"scores": log_softmax(logits), "texts": texts}
