"""Fit the aligner's settings to a model, on faults that are put into true transcripts and so are known.

    python recipes/fit_settings.py MODEL_DIR CORPUS [--write]

CORPUS is cleanly read speech that the model was not trained on, such as LibriSpeech's dev speakers. Each utterance
is aligned with its own text, which gives the true times, and then with words cut out, with words put in, and with
another's text. One setting at a time is moved for as long as that lowers the share of words that come out wrong.
"""

import argparse
import random
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonograph import Aligner
from phonograph.annotation import DOUBTFUL
from phonograph.dataio import load_audio, read_corpus
from phonograph.models import load_model

FITTED = [
    *["extra_speech_weight", "omission_weight", "omitted_word_weight", "brief_filler_score", "long_filler_score"],
    *["long_filler_weight", "even_odds_gap", "even_odds_margin", "island_phones"],
]
FACTORS = (0.8, 1.25)
MOVED_SECONDS = 0.05
TRUE_TEXT_WEIGHT = 5  # Most transcripts are right, so a word of a right one counts for more.
LEAST_GAIN = 0.01  # Of the cost. A smaller one is chance.


class Case(NamedTuple):
    """A text for some samples, with the true start and end of each word, or None for one that is not spoken."""

    samples: np.ndarray
    words: list[tuple[str, tuple[float, float] | None]]
    weight: float = 1.0


class ScoredOnce:
    """A model that remembers its scores, since only the search changes from one trial to the next."""

    def __init__(self, model):
        self._model, self._scores = model, {}

    def __getattr__(self, name):
        return getattr(self._model, name)

    def stream(self, blocks, **options):
        samples = np.concatenate(list(blocks))
        if (key := hash(samples.tobytes())) not in self._scores:
            self._scores[key] = list(self._model.stream([samples], **options))
        return self._scores[key]


def make_cases(aligner, corpus, rng):
    rate, true = aligner.model.sample_rate, []
    for recording in read_corpus(corpus):
        samples = load_audio(recording.audio, rate)
        words = aligner.align(samples, recording.read_transcript(), sample_rate=rate).words
        if len(words) > 8 and all(word.status == "aligned" for word in words):
            true.append(Case(samples, [(word.text, (word.start, word.end)) for word in words], TRUE_TEXT_WEIGHT))
    for case, other in zip(true, rng.sample(true, len(true)), strict=True):
        unspoken = [(text, None) for text, _ in other.words[: len(case.words)]]
        place, count = rng.randrange(len(case.words) - 4), rng.randint(1, 4)
        yield case
        yield Case(case.samples, case.words[:place] + case.words[place + count :])
        if other is not case:
            yield Case(case.samples, case.words[:place] + unspoken[:count] + case.words[place:])
            yield Case(case.samples, unspoken, 0.2)


def is_wrong(word, truth):
    is_trusted = word.status == "aligned" and word.confidence >= DOUBTFUL
    if truth is None:
        return is_trusted
    return not is_trusted or max(abs(word.start - truth[0]), abs(word.end - truth[1])) > MOVED_SECONDS


def cost(model, settings, cases):
    """Return the weighted share of words that are wrong."""
    aligner, wrong = Aligner(model, settings=settings), 0.0
    for samples, words, weight in cases:
        found = aligner.align(samples, " ".join(text for text, _ in words), sample_rate=model.sample_rate).words
        wrong += weight * sum(is_wrong(word, truth) for word, (_, truth) in zip(found, words, strict=True))
    return wrong / sum(case.weight * len(case.words) for case in cases)


def fit(model, settings, cases, names=FITTED):
    best = cost(model, settings, cases)
    print(f"Wrong at the start: {best:.2%}")
    for name in names:
        for factor in FACTORS:
            while True:
                trial = replace(settings, **{name: round(getattr(settings, name) * factor, 3)})
                if (tried := cost(model, trial, cases)) >= best * (1 - LEAST_GAIN):
                    break
                settings, best = trial, tried
                print(f"{name} = {getattr(settings, name)}: {best:.2%}")
    return settings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="store the result in the model's model.json")
    arguments = parser.parse_args()
    model = ScoredOnce(load_model(arguments.model))
    aligner = Aligner(model)
    settings = fit(model, aligner.settings, list(make_cases(aligner, arguments.corpus, random.Random(0))))
    if arguments.write:
        replace(model.description, alignment=asdict(settings)).save(model.folder)


if __name__ == "__main__":
    main()
