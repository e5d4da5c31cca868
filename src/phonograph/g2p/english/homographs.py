"""Choose between a homograph's readings by its sentence."""

import gzip
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from phonograph.g2p import folder
from phonograph.g2p.english.homograph_features import SentenceEncoder, split_pieces
from phonograph.g2p.variants import Phones, Variant, Variants
from phonograph.runtime.onnx import open_network
from phonograph.text import bare, fold
from phonograph.text.readings import Context

MOST_READINGS = 3

_BATCH = 256
# However sure the classifier is, the audio must be able to overrule it.
_LOWEST_WEIGHT = -3.0


class Homographs:
    """The homographs of the English model. Their classifier loads when the first of them turns up."""

    def __init__(self, model: Path) -> None:
        self._model = model
        self.readings: dict[str, dict[int, Phones]] = {}
        with folder.reading(model):
            for index, (word, phones) in enumerate(json.loads((model / folder.HOMOGRAPHS).read_bytes())):
                self.readings.setdefault(word, {})[index] = tuple(phones.split())

    def find(self, text: str) -> str:
        """Return the homograph that a token is or holds, as "lead-based" holds "lead"; "" if there is none."""
        word = bare(text).lower()
        if word.isalpha():
            return word if word in self.readings else ""
        return next((piece for piece in map(fold, split_pieces(text)) if piece in self.readings), "")

    def choose(self, places: Sequence[tuple[str, Context]]) -> list[Variants]:
        """Return the readings of each homograph at its place, likeliest first."""
        chosen = []
        for first in range(0, len(places), _BATCH):
            chosen += self._choose(places[first : first + _BATCH])
        return chosen

    def _choose(self, places: Sequence[tuple[str, Context]]) -> list[Variants]:
        import numpy as np

        encoder, network = self._classifier
        codes = [encoder.encode(*context, word) for word, context in places]
        readings = [[*self.readings[word], 0][:MOST_READINGS] for word, _ in places]
        (logits,) = network.run(None, {"codes": np.array(codes, np.int64), "readings": np.array(readings, np.int64)})
        return [_weigh(self.readings[word], row) for (word, _), row in zip(places, logits.tolist(), strict=True)]

    @cached_property
    def _classifier(self) -> tuple[SentenceEncoder, Any]:
        with folder.reading(self._model):
            vocabulary = gzip.decompress((self._model / folder.HOMOGRAPH_VOCABULARY).read_bytes()).decode()
            network = open_network(gzip.decompress((self._model / folder.HOMOGRAPH_NETWORK).read_bytes()))
        return SentenceEncoder(vocabulary.split("\n")), network


def _weigh(readings: dict[int, Phones], logits: list[float]) -> Variants:
    ranked = sorted(zip(logits, readings.values(), strict=False), reverse=True)
    return tuple(Variant(phones, max(round(logit - ranked[0][0], 2), _LOWEST_WEIGHT)) for logit, phones in ranked)
