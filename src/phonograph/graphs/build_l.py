"""L, the transducer from phones to words, built from a list of pronunciations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonograph.fsa import Fsa, Ragged


class LexiconEntry(NamedTuple):
    """One way to say one word, in ids."""

    word: int
    phones: tuple[int, ...]
    log_weight: float = 0.0


class Pause(NamedTuple):
    """What may stand at the start and after each word."""

    phones: tuple[int, ...]
    probability: float


def build_L(entries: Sequence[LexiconEntry], pause: Pause | None, backoff: LexiconEntry | None = None) -> Fsa:
    """Return a loop over the entries. A word's label and weight are on its first arc.

    Args:
        backoff: A loop of one symbol between words, which lets a grammar's back-off arcs through.
    """
    if pause is None:
        loop, first_inner = 0, 1
        parts = [_Chains(entries, loop, [(loop, 0.0)])]
    else:
        start, loop, pausing, first_inner = range(4)
        ends = [(loop, math.log1p(-pause.probability)), (pausing, math.log(pause.probability))]
        parts = [
            _Chains([LexiconEntry(0, (0,))], start, ends),
            _Chains(entries, loop, ends),
            _Chains([LexiconEntry(0, pause.phones)], pausing, [(loop, 0.0)]),
        ]
    if backoff is not None:
        parts.append(_Chains([backoff], loop, [(loop, 0.0)]))
    final = first_inner + sum(part.num_inner for part in parts)
    parts.append(_Chains([LexiconEntry(-1, (-1,))], loop, [(final, 0.0)]))

    arcs = []
    for part in parts:
        arcs.append(part.arcs(first_inner))
        first_inner += part.num_inner
    *columns, words = map(np.concatenate, zip(*arcs, strict=True))
    return Fsa.from_arcs(final + 1, *columns, aux_labels=words)[0]


class _Chains(NamedTuple):
    """A chain of arcs for each entry, from one state; its last arc forks to each of the `ends`, with a score."""

    entries: Sequence[LexiconEntry]
    source: int
    ends: list[tuple[int, float]]

    @property
    def num_inner(self) -> int:
        return sum(len(entry.phones) - 1 for entry in self.entries)

    def arcs(self, first_inner: int) -> tuple[np.ndarray, ...]:
        """Return sources, destinations, phones, scores and words."""
        chains = Ragged.from_lists([entry.phones for entry in self.entries])
        firsts, lasts = chains.offsets[:-1], chains.offsets[1:] - 1
        destinations = first_inner + np.arange(len(chains.values)) - chains.rows
        sources, scores, words = destinations - 1, np.zeros(len(destinations)), np.zeros(len(destinations), int)
        sources[firsts] = self.source
        scores[firsts] = [entry.log_weight for entry in self.entries]
        words[firsts] = [entry.word for entry in self.entries]

        inner = np.delete(np.arange(len(sources)), lasts)
        steps = np.append(inner, np.tile(lasts, len(self.ends)))
        end_states, end_scores = (np.repeat(column, len(lasts)) for column in zip(*self.ends, strict=True))
        return (
            sources[steps],
            np.append(destinations[inner], end_states),
            chains.values[steps],
            np.append(scores[inner], np.tile(scores[lasts], len(self.ends)) + end_scores),
            words[steps],
        )
