"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with the conventions of KenLM's `lmplz`."""

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.lm.arpa import MAX_ORDER
from phonograph.lm.build import build_model
from phonograph.lm.model import NEVER, NgramModel, Ngrams
from phonograph.lm.sentences import START_ID, Sentences

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


class _Counts(NamedTuple):
    """The distinct n-grams of one order, and the places in the order below of their first and last n - 1 words."""

    words: NDArray[np.int32]
    occurrences: NDArray[np.int64]
    contexts: NDArray[np.int32]
    suffixes: NDArray[np.int32]


def estimate(
    sentences: Iterable[str],
    order: int = 3,
    *,
    prune: Sequence[int] = (),
    max_words: int | None = None,
    verbatim: bool = False,
) -> NgramModel:
    """Estimate an n-gram model.

    Args:
        sentences: Each as one string; an open text file serves.
        order: The length of the longest n-grams.
        prune: For each order from 1, drop the n-grams seen no more often than this. The last number holds for the
            higher orders too. The first must be 0, and none may be less than the one before.
        max_words: Keep only so many of the commonest words; the others become `<unk>`.
        verbatim: Take what stands between spaces as it is. Otherwise punctuation and notes such as `[laughs]` go,
            and each word is written in its commonest letter case, so that "The" counts as "the".

    >>> estimate(["the cat sat", "The dog sat."], order=2).counts
    (7, 6)
    """
    if isinstance(sentences, str | os.PathLike):
        raise InputError("Give a list of sentences, or an open text file, rather than one string or a path.")
    thresholds = _thresholds(prune, order)
    text = Sentences.from_lines(sentences, verbatim=verbatim, max_words=max_words)
    if not len(text.ids):
        raise InputError("There are no words to learn from. Give one sentence on each line.")
    return build_model(text.words, _smooth(_count(text, order), thresholds))


def _thresholds(prune: Sequence[int], order: int) -> list[int]:
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"The order must be from 1 to {MAX_ORDER}, not {order}.")
    prune = list(prune) or [0]
    if prune[0] != 0 or prune != sorted(prune) or len(prune) > order:
        raise InputError(
            f"Pruning takes up to {order} counts that start at 0 and never fall, such as 0,1; not {prune}. "
            "To drop rare words, limit the vocabulary."
        )
    return [-1, *prune[1:], *[prune[-1]] * (order - len(prune))]  # Even an unseen <unk> stays.


def _count(text: Sentences, order: int) -> list[_Counts]:
    size, ids = len(text.words), text.ids
    none = np.zeros(size, np.int32)
    orders = [_Counts(np.arange(size, dtype=np.int32)[:, None], np.bincount(ids, minlength=size), none, none)]
    places = ids  # For each position, the place of the n-gram that ends there, or -1.
    for _ in range(1, order):
        ends = 1 + np.flatnonzero((places[:-1] >= 0) & (ids[1:] != START_ID)).astype(np.int32)
        keys = places[ends - 1].astype(np.int64) * size + ids[ends]
        ranking = np.argsort(keys)
        ends, keys = ends[ranking], keys[ranking]
        is_new = np.diff(keys, prepend=-1) != 0
        firsts = np.flatnonzero(is_new)
        examples = ends[firsts]
        contexts = places[examples - 1]
        words = np.column_stack([orders[-1].words[contexts], ids[examples]])
        orders.append(_Counts(words, np.diff(firsts, append=len(keys)), contexts, places[examples]))
        places = np.full(len(ids), -1, np.int32)
        places[ends] = np.cumsum(is_new, dtype=np.int32) - 1
    return orders


def _adjusted_counts(orders: list[_Counts]) -> list[NDArray[np.int64]]:
    """Below the top order, count the distinct words before an n-gram, unless it starts a sentence."""
    adjusted = [
        np.where(lower.words[:, 0] == START_ID, lower.occurrences, np.bincount(upper.suffixes, None, len(lower.words)))
        for lower, upper in pairwise(orders)
    ]
    adjusted.append(orders[-1].occurrences.copy())
    adjusted[0][START_ID] = 0
    return adjusted


def _discounts(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return what to take from a count of 0, 1, 2, and 3 or more. Too little text gives no estimate of that."""
    how_many = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not how_many[:3].all():
        return _FALLBACK_DISCOUNTS
    ranks = np.arange(1, 4)
    discounts = ranks - (ranks + 1) * how_many[0] / (how_many[0] + 2 * how_many[1]) * how_many[1:] / how_many[:3]
    return np.append(0.0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


def _smooth(orders: list[_Counts], thresholds: list[int]) -> list[Ngrams]:
    """Interpolate each order with the one below, which gets what was discounted or pruned."""
    result: list[Ngrams] = []
    below = np.array([1 / (len(orders[0].words) - 1)])  # Uniform over all words but <s>.
    kept_below = np.zeros(1, bool)
    for ngrams, counts, threshold in zip(orders, _adjusted_counts(orders), thresholds, strict=True):
        kept = ngrams.occurrences > threshold
        totals = np.maximum(np.bincount(ngrams.contexts, counts, len(below)), 1)
        own = kept * (counts - _discounts(counts)[np.minimum(counts, 3)]) / totals[ngrams.contexts]
        backoffs = 1 - np.bincount(ngrams.contexts, own, len(below))
        if result:
            result[-1].backoffs[:] = np.log(backoffs[kept_below])
        below, kept_below = own + backoffs[ngrams.contexts] * below[ngrams.suffixes], kept
        scores = np.log(below[kept]).astype(np.float32)
        result.append(Ngrams(ngrams.words[kept], scores, np.zeros_like(scores)))
    result[0].scores[START_ID] = NEVER
    return result
