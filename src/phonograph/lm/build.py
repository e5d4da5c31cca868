"""From lists of n-grams to a model's automaton."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.beam.backoff import BackoffAutomaton, follow
from phonograph.fsa.kernel_tools import kernel
from phonograph.lm.model import NgramModel, Ngrams


def build_model(words: Sequence[str], orders: Sequence[Ngrams]) -> NgramModel:
    """Return the model of these n-grams, which may come in any order but for the unigrams: one per word, by id.

    A context that is used but not listed gets the score that backing off gives it.

    Raises:
        InputError: If an n-gram is listed twice.
    """
    counts = tuple(len(ngrams.scores) for ngrams in orders)
    arcs, states = sum(counts), 1 + sum(counts[:-1])
    automaton = BackoffAutomaton(
        offsets=np.zeros(states + 1, np.int64),
        labels=np.empty(arcs, np.int32),
        scores=np.empty(arcs, np.float32),
        destinations=np.empty(arcs, np.int32),
        fallbacks=np.zeros(states, np.int32),
        backoffs=np.zeros(states, np.float32),
    )
    keys: list[NDArray[np.int64]] = []  # For each order, sorted: the context's place in its order, then the word.
    for index, ngrams in enumerate(orders):
        contexts = _find_contexts(ngrams.words, keys, len(words))
        if (contexts < 0).any():
            completed = _with_unscored(orders[index - 1], ngrams.words[contexts < 0, :-1])
            return build_model(words, [*orders[: index - 1], completed, *orders[index:]])
        key = contexts * len(words) + ngrams.words[:, -1]
        ranking = np.argsort(key)
        keys.append(key[ranking])
        if len(twins := np.flatnonzero(keys[-1][1:] == keys[-1][:-1])):
            raise InputError(f'"{" ".join(words[word] for word in ngrams.words[ranking[twins[0]]])}" is listed twice.')
        first = sum(counts[:index])
        automaton.labels[first : first + len(key)] = ngrams.words[ranking, -1]
        automaton.scores[first : first + len(key)] = ngrams.scores[ranking]
        if index + 1 < len(orders):
            automaton.backoffs[first + 1 : first + 1 + len(key)] = ngrams.backoffs[ranking]
        degrees, source = np.bincount(contexts), 1 + sum(counts[: index - 1]) if index else 0
        automaton.offsets[source + 1 : source + 1 + len(degrees)] = degrees
    np.cumsum(automaton.offsets, out=automaton.offsets)
    _link(automaton)
    return NgramModel(words, counts, automaton)


def _find_contexts(ngrams: NDArray[np.int32], keys: list[NDArray[np.int64]], size: int) -> NDArray[np.int64]:
    """Return the place of each n-gram's context in the order below, or -1."""
    places = ngrams[:, 0].astype(np.int64) if keys else np.zeros(len(ngrams), np.int64)
    for column, known in enumerate(keys[1:], 1):
        wanted = places * size + ngrams[:, column]
        ranking = np.argsort(wanted)  # Searching in order is several times faster.
        places[ranking] = np.searchsorted(known, wanted[ranking])
        places[(wanted < 0) | (np.append(known, -1)[places] != wanted)] = -1
    return places


def _with_unscored(ngrams: Ngrams, missing: NDArray[np.int32]) -> Ngrams:
    missing = np.unique(missing, axis=0)
    return Ngrams(
        np.concatenate([ngrams.words, missing]),
        np.concatenate([ngrams.scores, np.full(len(missing), np.nan, np.float32)]),
        np.concatenate([ngrams.backoffs, np.zeros(len(missing), np.float32)]),
    )


@kernel
def _link(automaton: BackoffAutomaton) -> None:
    """Fill in where each arc leads, where each state backs off to, and the scores that are NaN."""
    offsets, states = automaton.offsets, len(automaton.fallbacks)
    for state in range(states):
        for arc in range(offsets[state], offsets[state + 1]):
            suffix, score = follow(automaton, automaton.fallbacks[state], automaton.labels[arc]) if state else (0, 0.0)
            if np.isnan(automaton.scores[arc]):
                automaton.scores[arc] = automaton.backoffs[state] + score
            automaton.destinations[arc] = suffix
            context = arc + 1
            if context < states:
                automaton.fallbacks[context] = suffix
                if offsets[context] < offsets[context + 1] or automaton.backoffs[context] != 0:
                    automaton.destinations[arc] = context
