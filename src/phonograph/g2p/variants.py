"""A word's ways of being said, each with a weight."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Phones = tuple[str, ...]

MOST_VARIANTS = 16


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


def concatenate(words: Sequence[Variants], log_weight: float = 0.0) -> list[Variant]:
    """Return the best variant of each word in a row, then the rows that differ from it in one word."""
    best = [variants[0].phones for variants in words]
    row = tuple(phone for phones in best for phone in phones)
    rows, start = [Variant(row, log_weight)], 0
    for first, *others in words:
        stop = start + len(first.phones)
        for other in others[: MOST_VARIANTS - len(rows)]:
            rows.append(Variant(row[:start] + other.phones + row[stop:], log_weight + other[1] - first[1]))
        start = stop
    return rows


def strip_stress(phone: str) -> str:
    """Return an ARPAbet phone without its stress digit. X-SAMPA's "2" stays as it is."""
    return phone[:-1] if phone[-1] in "012" and phone[:-1].isalpha() else phone
