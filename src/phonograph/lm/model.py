"""A back-off n-gram model, held as the automaton that a search reads."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.beam.backoff import BackoffAutomaton, follow

START, END, UNKNOWN = MARKERS = ("<s>", "</s>", "<unk>")
LN_10 = math.log(10)
NEVER = -99 * LN_10  # How ARPA files write the log of zero.
LOWEST = -9999.0  # The least log10 that is read or written, which keeps all sums finite.


class Ngrams(NamedTuple):
    """The n-grams of one order.

    Attributes:
        words: Word ids, n-grams x n.
        scores: The natural log of each last word's probability after the others.
        backoffs: The natural log of each n-gram's back-off weight.
    """

    words: NDArray[np.int32]
    scores: NDArray[np.float32]
    backoffs: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class NgramModel:
    """An n-gram model in 12 bytes for each n-gram, and 16 more for each below the top order. Scores are natural logs.

    Attributes:
        words: The vocabulary; a word's id is its place. It always has `<s>`, `</s>` and `<unk>`.
        counts: How many n-grams each order has.
        automaton: Its arcs are the n-grams, order by order, and its labels word ids. State 0 is the empty context,
            and state `i + 1` is arc `i` as a context. No arc leads to a context that would change no score.
    """

    words: Sequence[str] = field(repr=False)
    counts: tuple[int, ...]
    automaton: BackoffAutomaton = field(repr=False)

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.counts)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each word's id."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def start(self) -> int:
        """The automaton's state at the start of a sentence."""
        return int(self.automaton.destinations[self.words.index(START)])

    def score(self, sentence: str | Iterable[str]) -> float:
        """Return the log10 probability of a sentence between its markers, as KenLM and ARPA files count.

        A word that the model lacks is scored as `<unk>`.
        """
        words = sentence.split() if isinstance(sentence, str) else sentence
        state, total = self.start, 0.0
        for word in [*words, END]:
            state, score = follow(self.automaton, state, self.ids.get(word, self.ids[UNKNOWN]))
            total += score
        return total / LN_10

    def ngrams(self, order: int) -> Ngrams:
        """Return the n-grams of one order, sorted by word ids."""
        if not 1 <= order <= self.order:
            raise InputError(f"This model has the orders 1 to {self.order}, not {order}.")
        automaton = self.automaton
        first, last = sum(self.counts[: order - 1]), sum(self.counts[:order])
        words, arcs = np.empty((last - first, order), np.int32), np.arange(first, last)
        for column in reversed(range(order)):
            words[:, column] = automaton.labels[arcs]
            arcs = np.searchsorted(automaton.offsets, arcs, side="right") - 2
        top = order == self.order
        backoffs = np.zeros(last - first, np.float32) if top else automaton.backoffs[first + 1 : last + 1]
        return Ngrams(words, automaton.scores[first:last], backoffs)
