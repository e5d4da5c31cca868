"""Store the default model's scores, in floating point, for clean speech and under white noise at 10 dB.

python benchmarks/decode/scores.py LIBRISPEECH SCORES [--every 4]
"""

import argparse

import numpy as np
from common import CONDITIONS, MODEL, save_scores, utterances

from phonograph.dataio import load_audio
from phonograph.models.hub import load_hub_model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("librispeech")
    parser.add_argument("folder")
    parser.add_argument("--every", type=int, default=4, help="Take one utterance in so many.")
    arguments = parser.parse_args()
    model, chosen = load_hub_model(MODEL, exact=True), utterances(arguments.librispeech)[:: arguments.every]
    tokens = ["<pad>", *(unit.name for unit in model.topology.units)]
    for condition in CONDITIONS:
        scores = []
        for seed, (path, _) in enumerate(chosen):
            audio = load_audio(path, model.sample_rate)
            if condition == "noisy":
                audio += np.random.default_rng(seed).normal(0, np.sqrt(np.mean(audio**2) / 10), len(audio))
            scores.append(np.concatenate([emissions.scores for emissions in model.stream([audio])]))
        save_scores(arguments.folder, condition, tokens, [text for _, text in chosen], scores)


if __name__ == "__main__":
    main()
