"""A word's ways of being said, each with a weight."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Phones = tuple[str, ...]

MOST_VARIANTS = 16
# Another way to say one word of a phrase ranks below another phrase.
_DEPARTURE = -1.1


class Variant(NamedTuple):
    """One way to say a word. The likeliest has the log weight 0, unless a lexicon says otherwise."""

    phones: Phones
    log_weight: float = 0.0


Variants = tuple[Variant, ...]


def rank(variants: Iterable[Variant]) -> Variants:
    """Return the distinct variants, best first; equals keep their order, and a duplicate counts once."""
    best: dict[Phones, Variant] = {}
    for variant in sorted(variants, key=lambda variant: -variant.log_weight):
        best.setdefault(variant.phones, variant)
    return tuple(best.values())


def concatenate(words: Sequence[Variants], log_weight: float, *, others: int) -> list[Variant]:
    """Return the best variant of each word in a row, then up to `others` rows that differ from it in one word."""
    row = tuple([phone for variants in words for phone in variants[0].phones])
    rows, start = [Variant(row, log_weight)], 0
    for variants in words if others > 0 else ():
        best, best_weight = variants[0]
        stop = start + len(best)
        for phones, weight in variants[1 : 2 + others - len(rows)]:
            rows.append(Variant(row[:start] + phones + row[stop:], log_weight + weight - best_weight + _DEPARTURE))
        start = stop
    return rows
