"""Raise a model's score for a pause until its words last as long, in all, as its teacher's do.

    python recipes/english/match_pauses.py MODEL TEACHER CORPUS

Noise hides the edges of words in training, and a network then draws words out into their pauses, in clean speech too.
"""

import sys
from pathlib import Path

import numpy as np

from phonograph import Aligner
from phonograph.dataio import read_corpus
from phonograph.models.base import silent_token
from phonograph.models.native.features import network_input
from phonograph.models.native.folder import STRIDE
from phonograph.models.native.model import TrainedModel
from phonograph.train.export import build_network, export_network
from phonograph.train.new_units import sample_speech

BONUSES = (0.0, 1.0, 2.0)


class Biased(TrainedModel):
    bonus = 0.0

    def score(self, *arguments, **options):
        emissions = super().score(*arguments, **options)
        emissions.scores[:, silent_token(self.topology)] += self.bonus
        return emissions


def word_seconds(model) -> np.ndarray:
    aligner = Aligner(model)
    alignments = (aligner.align(each.audio, each.read_transcript()) for each in list(read_corpus(corpus))[::2])
    return np.array([word.end - word.start if word.end else np.nan for each in alignments for word in each.words])


folder, teacher, corpus = map(Path, sys.argv[1:])
model, wanted, excesses = Biased(folder, "model"), word_seconds(teacher), []
for model.bonus in BONUSES:
    excesses.append(np.nanmean(np.clip(word_seconds(model) - wanted, -0.1, 0.1)))
bonus = float(np.interp(0, -np.array(excesses), BONUSES))
print(f"Words are longer by {np.round(1000 * np.array(excesses), 2)} ms, so the pause gains {bonus:.2f}.")

description, pause = model.description, silent_token(model.topology)
network = build_network(description, folder)
network.favour(pause, network.state_dict()["back.1.bias"][pause].item() + bonus)
speech = sample_speech(corpus, description.filterbank)
export_network(
    network, description, (network_input(each, description.shape.context, STRIDE) for each in speech), folder
)
