"""Guess a word's phones from its letters.

Each letter takes exactly one label, which is none, one or a few phones, so the output cannot loop. A network that
sees the whole word proposes the labels; an n-gram model of (letter, label) pairs judges how they go together.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonograph.g2p import folder
from phonograph.g2p.guesser.letters import respell
from phonograph.g2p.guesser.ngrams import END, FIRST_PAIR, START, Ngrams
from phonograph.g2p.variants import Phones, Variant, Variants, rank
from phonograph.runtime.onnx import open_network

_BATCH = 128
_NGRAM_WEIGHT = 0.85
_STRESS_PENALTY = 4.0

# A score, the n-gram state, and the phones from the current letter to the end of the word.
_Hypothesis = tuple[float, int, Phones]


class Guesser:
    """The trained model for words that no dictionary has."""

    def __init__(self, model: Path) -> None:
        with folder.reading(model):
            settings = folder.read_settings(model)
            self._letter_ids = {letter: index for index, letter in enumerate(settings["letters"])}
            self._phones: list[Phones] = [()] * FIRST_PAIR + [tuple(label.split()) for label in settings["labels"]]
            self._primary_stresses = frozenset(settings["primary_stresses"])
            self._ngrams = Ngrams(model / folder.NGRAMS)
            self._network = open_network(model / folder.NETWORK)
        self._start, _ = self._ngrams.follow(0, START)
        self.alphabet = frozenset(self._letter_ids)

    def guess(self, words: Sequence[str], nbest: int = 1) -> list[Variants]:
        """Return up to `nbest` variants of each folded word; none for a word in a script that the model cannot read."""
        by_length = defaultdict(list)
        for index, word in enumerate(words):
            if letters := respell(word, self.alphabet):
                by_length[len(letters)].append((index, [self._letter_ids[letter] for letter in letters]))
        guesses: list[Variants] = [()] * len(words)
        for group in by_length.values():
            for first in range(0, len(group), _BATCH):
                indices, letter_ids = zip(*group[first : first + _BATCH], strict=True)
                scores, pairs = self._network.run(None, {"letters": np.array(letter_ids, np.int64)})
                for index, word_scores, word_pairs in zip(indices, scores.tolist(), pairs.tolist(), strict=True):
                    guesses[index] = self._rank(self._search(word_scores, word_pairs, nbest))[:nbest]
        return guesses

    def _search(self, scores: list[list[float]], pairs: list[list[int]], nbest: int) -> list[_Hypothesis]:
        """Search from the last letter to the first, as the n-grams run: a word's ending settles its stress."""
        follow, labels = self._ngrams.follow, self._phones
        width, margin = max(nbest + 1, 4), max(4.0, nbest + 1.0)
        beam: list[_Hypothesis] = [(0.0, self._start, ())]
        for letter_scores, letter_pairs in zip(reversed(scores), reversed(pairs), strict=True):
            grown = []
            for proposal, pair in zip(letter_scores, letter_pairs, strict=True):
                if proposal < letter_scores[0] - margin:
                    break
                for score, state, phones in beam:
                    state, fit = follow(state, pair)
                    grown.append((score + proposal + _NGRAM_WEIGHT * fit, state, labels[pair] + phones))
            if len(grown) > 1:
                grown.sort(reverse=True)
                floor = grown[0][0] - 1.5 * margin
                grown = [hypothesis for hypothesis in grown[:width] if hypothesis[0] > floor]
            beam = grown
        return beam

    def _rank(self, beam: list[_Hypothesis]) -> Variants:
        totals = [
            (phones, score + _NGRAM_WEIGHT * self._ngrams.follow(state, END)[1] - self._misstress(phones))
            for score, state, phones in beam
            if phones
        ]
        best = max((total for _, total in totals), default=0.0)
        # Both models judge the same evidence, so the mean of their scores is nearer a probability than the sum.
        return rank(Variant(phones, round((total - best) / 2, 2)) for phones, total in totals)

    def _misstress(self, phones: Phones) -> float:
        return _STRESS_PENALTY * (sum(map(self._primary_stresses.__contains__, phones)) != 1)
