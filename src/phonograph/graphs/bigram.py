"""P, the bigram over phones or word pieces that LF-MMI's denominator stands on."""

from collections.abc import Iterable

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import Fsa
from phonograph.fsa.ops.paths import sum_paths
from phonograph.fsa.ops.product import Operand, intersect_all
from phonograph.fsa.ragged import Doubles
from phonograph.graphs.lexicon import Lexicon
from phonograph.graphs.numerator import Text, TranscriptSpeller
from phonograph.runtime.tensors import to_list

_BATCH = 256


def create_bigram_phone_lm(phones: Iterable[int]) -> Fsa:
    """Return the bigram in which any phone may follow any other, with scores of 0.

    It has the start state, a state for each phone in order, and the final state. The empty sequence has no path.
    To learn it, call `requires_grad_()` on it, or `set_scores_stochastic_(parameter)` at each step.
    """
    phones = list(dict.fromkeys(to_list(phones)))
    if min(phones, default=0) < 1:
        raise InputError(f"A bigram takes one or more phone ids from 1 up, without the blank, but got {phones[:10]}.")
    weights = np.ones((len(phones) + 1, len(phones) + 1))
    weights[0, -1] = 0
    return _dense(phones, weights)


def estimate_bigram_phone_lm(
    lexicon: Lexicon, texts: Iterable[Text], oov: str | None = "<UNK>", *, backoff: bool = False
) -> Fsa:
    """Estimate the bigram from transcripts, with Witten-Bell smoothing, so that every pair of phones is possible.

    Each way to say a transcript counts by its weight in the lexicon, pauses included.

    Args:
        backoff: Give arcs only to the pairs that were seen, and reach the others through an epsilon arc to a unigram
            state. Otherwise the arcs are those of `create_bigram_phone_lm`.
    """
    phones = lexicon.phone_symbols()
    counts = _count_pairs(phones, TranscriptSpeller(lexicon.L_inv, lexicon.words, oov), texts)
    if not counts.any():
        raise InputError("There are no transcripts to estimate a bigram from.")
    unigram = (counts.sum(axis=0) + 1) / (counts.sum() + len(counts))
    followers = np.maximum(np.minimum(counts, 1).sum(axis=1, keepdims=True), 1)
    mass = counts.sum(axis=1, keepdims=True) + followers
    if backoff:
        return _backing_off(phones, counts / mass, followers / mass, unigram)
    probabilities = (counts + followers * unigram) / mass
    probabilities[0, -1] = 0
    probabilities[0] /= probabilities[0].sum()
    return _dense(phones, probabilities)


def _count_pairs(phones: list[int], speller: TranscriptSpeller, texts: Iterable[Text]) -> Doubles:
    """Return expected counts. The rows are the start and then the phones; the columns, the phones and then the end."""
    counts = np.zeros((len(phones) + 1, len(phones) + 1))
    cells = Operand.on_inputs(_dense(phones, counts + 1))  # An arc for each cell, in order.
    sentences = speller.number(texts)
    for start in range(0, len(sentences), _BATCH):
        spellings = speller.spell_ids(sentences[start : start + _BATCH])
        paths, _, used = intersect_all(Operand.on_inputs(spellings), cells)
        total = sum_paths(paths.concatenate())
        if total.score == -np.inf:
            raise InputError("The lexicon has no path for some transcript. L must loop over words, with real phones.")
        counts += np.bincount(used, total.posteriors, counts.size).reshape(counts.shape)
    counts[0, -1] = 0
    return counts


def _dense(phones: list[int], probabilities: Doubles) -> Fsa:
    """Return the bigram with an arc for each cell that is not 0."""
    sources, columns = allowed = np.nonzero(probabilities)
    return Fsa(len(phones) + 2, sources, columns + 1, np.array([*phones, -1])[columns], np.log(probabilities[allowed]))


def _backing_off(phones: list[int], seen: Doubles, rest: Doubles, unigram: Doubles) -> Fsa:
    """The unigram state stands between the phones' states and the final one."""
    table = np.block([[rest, seen], [0, unigram]])
    sources, columns = np.nonzero(table)
    unigram_state = len(phones) + 1
    destinations = np.array([unigram_state, *range(1, unigram_state), unigram_state + 1])[columns]
    return Fsa(
        unigram_state + 2, sources, destinations, np.array([0, *phones, -1])[columns], np.log(table[sources, columns])
    )
