"""Give each letter of a lexicon its share of the word's phones, by expectation maximisation."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.g2p.phoneset import strip_stress
from phonograph.g2p.variants import Phones

# A letter, and the phones that it stands for in one word.
Pair = tuple[str, Phones]

_ROUNDS = 8
_MOST_PHONES_PER_LETTER = 6
# Left alone, the model has silent letters beside letters that say too much; this favours one phone for each.
_UNEVEN_SHARE = 0.3


class _Group(NamedTuple):
    """The words that have one number of letters and one of phones, so that their lattices stack."""

    indices: list[int]
    # For each share size, the id of every (letter, phones) pair: letters x first phone x words.
    pairs: list[NDArray[np.int64]]


def share_phones(entries: Sequence[tuple[str, Phones]]) -> list[list[Phones] | None]:
    """Return the phones of each letter of each entry; None for an entry with far more phones than letters."""
    ratios = [-(-len(phones) // len(letters)) for letters, phones in entries]
    largest = int(np.clip(np.quantile(ratios, 0.995, method="higher"), 2, _MOST_PHONES_PER_LETTER))
    groups, letter_of_pair = _build_groups(entries, largest)
    weights = np.ones(len(letter_of_pair))
    for _ in range(_ROUNDS):
        counts = sum((_count_pairs(group, weights) for group in groups), np.full(len(weights), 1e-9))
        weights = counts / np.bincount(letter_of_pair, counts)[letter_of_pair]
    shares: list[list[Phones] | None] = [None] * len(entries)
    for group in groups:
        for index, cuts in zip(group.indices, _best_cuts(group, weights).tolist(), strict=True):
            shares[index] = [entries[index][1][start:stop] for start, stop in pairwise(cuts)]
    return shares


def _build_groups(entries: Sequence[tuple[str, Phones]], largest: int) -> tuple[list[_Group], NDArray[np.int64]]:
    by_shape = defaultdict(list)
    for index, (letters, phones) in enumerate(entries):
        if len(phones) <= largest * len(letters):
            by_shape[len(letters), len(phones)].append(index)
    letter_ids: dict[str, int] = defaultdict(lambda: len(letter_ids))
    share_ids: dict[Phones, int] = defaultdict(lambda: len(share_ids))
    unstressed = {phone: strip_stress(phone) for phone in {phone for _, phones in entries for phone in phones}}
    coded = []
    for (_, length), indices in by_shape.items():
        spelt = np.array([[letter_ids[letter] for letter in entries[index][0]] for index in indices]).T
        said = [tuple(unstressed[phone] for phone in entries[index][1]) for index in indices]
        shares = [
            np.array(
                [[share_ids[phones[start : start + size]] for phones in said] for start in range(length - size + 1)]
            )
            for size in range(min(largest, length) + 1)
        ]
        coded.append((indices, spelt, shares))
    count = len(letter_ids)
    groups = [_Group(indices, [share * count + spelt[:, None] for share in shares]) for indices, spelt, shares in coded]
    return _renumber(groups, count)


def _renumber(groups: list[_Group], letters: int) -> tuple[list[_Group], NDArray[np.int64]]:
    """Number only the pairs that occur, and return each one's letter."""
    used = np.unique(np.concatenate([np.unique(pairs) for group in groups for pairs in group.pairs]))
    return [_Group(indices, [used.searchsorted(ids) for ids in pairs]) for indices, pairs in groups], used % letters


def _weigh_arcs(group: _Group, weights: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    return [weights[pairs] * _UNEVEN_SHARE ** abs(size - 1) for size, pairs in enumerate(group.pairs)]


def _forward(arcs: list[NDArray[np.float64]], combine: np.ufunc = np.add) -> NDArray[np.float64]:
    """Return the weight of reaching each number of letters and of phones, for each word."""
    letters, cuts, words = arcs[0].shape
    reached = np.zeros((letters + 1, cuts, words))
    reached[0, 0] = 1
    for letter in range(letters):
        for size, arc in enumerate(arcs):
            ends = reached[letter + 1, size:]
            combine(ends, reached[letter, : cuts - size] * arc[letter], out=ends)
    return reached


def _count_pairs(group: _Group, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    arcs = _weigh_arcs(group, weights)
    before = _forward(arcs)
    after = _forward([arc[::-1, ::-1] for arc in arcs])[::-1, ::-1] / (before[-1, -1] + 1e-300)
    counts = np.zeros(len(weights))
    for size, (pairs, arc) in enumerate(zip(group.pairs, arcs, strict=True)):
        posteriors = before[:-1, : arc.shape[1]] * arc * after[1:, size:]
        counts += np.bincount(pairs.ravel(), posteriors.ravel(), len(weights))
    return counts


def _best_cuts(group: _Group, weights: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return, for each word, how many phones have been said before each letter and after the last."""
    arcs = _weigh_arcs(group, weights)
    best = _forward(arcs, np.maximum)
    letters, length, words = len(best) - 1, best.shape[1] - 1, np.arange(best.shape[2])
    cuts = np.full((letters + 1, len(words)), length)
    for letter in reversed(range(letters)):
        options = []
        for size, arc in enumerate(arcs):
            start = np.maximum(cuts[letter + 1] - size, 0)
            weight = best[letter, start, words] * arc[letter, start, words]
            # Rounding must not settle a tie: of a doubled letter, the first always speaks.
            options.append(np.where(size <= cuts[letter + 1], weight * (1 - 1e-9 * size), -1))
        cuts[letter] = cuts[letter + 1] - np.argmax(options, axis=0)
    return cuts.T
