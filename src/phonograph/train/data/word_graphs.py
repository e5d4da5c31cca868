"""The graphs of numbered words: for the losses, and for finding where a clip's words and phones lie."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.emissions import Topology
from phonograph.fsa.ragged import Ragged
from phonograph.fsa.search import best_path
from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler, estimate_bigram_phone_lm
from phonograph.graphs.numerator import WordIds
from phonograph.models.native.features import Floats
from phonograph.train.data.word_table import Variants

PAUSE_PROBABILITY = 0.3


class Timing(NamedTuple):
    """The id of the unit that each frame lies in, and the frame at which each word starts."""

    units: NDArray[np.intp]
    word_starts: NDArray[np.intp]


class WordGraphs:
    """The lexicon of a vocabulary, the phone bigram of a sample of the `texts`, and the compiler over both."""

    def __init__(self, topology: Topology, vocabulary: Sequence[Variants], texts: Iterable[list[int]]) -> None:
        self.topology = topology
        self.lexicon = Lexicon.from_pronunciations(
            {f"w{number}": variants for number, variants in enumerate(vocabulary)},
            topology.ids,
            topology.pause,
            pause_probability=PAUSE_PROBABILITY,
        )
        self._word_ids = [self.lexicon.words[f"w{number}"] for number in range(len(vocabulary))]
        self.bigram = estimate_bigram_phone_lm(self.lexicon, self.with_ids(texts), oov=None)
        self.compiler = MmiTrainingGraphCompiler(self.lexicon, self.bigram, oov=None, topology=topology)

    def with_ids(self, texts: Iterable[list[int]]) -> list[WordIds]:
        """Return the texts with the lexicon's ids in place of the vocabulary's numbers."""
        return [WordIds(self._word_ids[word] for word in words) for words in texts]

    def align(self, words: list[int], scores: Floats) -> Timing:
        """Return where the best path through these words puts them."""
        graph = self.compiler.compile(self.with_ids([words]), replicate_den=False)[0][0]
        arcs, starts_word = best_path(graph, scores).arcs, Ragged.of(graph.aux_labels).lengths > 0
        return Timing(self.topology.unit_of_token[graph.labels[arcs]], np.flatnonzero(starts_word[arcs]))
