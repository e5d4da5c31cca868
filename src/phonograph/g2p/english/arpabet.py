"""Hold a lexicon that is meant as ARPAbet to ARPAbet, where no acoustic model says which phones there are."""

from collections import Counter
from collections.abc import Mapping

from phonograph.g2p.phoneset import CONSONANTS, VOWELS, strip_stress
from phonograph.g2p.variants import Phones, Variants

_PHONES = frozenset({*CONSONANTS, *VOWELS})


def phones_to_enforce(entries: Mapping[str, Variants]) -> frozenset[str]:
    """Return the phones to read a lexicon again with, if it has lower case to mend or a mistyped phone to report.

    An entry in IPA is no slip, so its phones are allowed too.
    """
    rows = [variant.phones for variants in entries.values() for variant in variants]
    counts = Counter(phone for phones in rows for phone in phones)
    if all(strip_stress(phone) in _PHONES for phone in counts) or not _has_vowel(tuple(counts)):
        return frozenset()
    if 2 * sum(count for phone, count in counts.items() if strip_stress(phone.upper()) in _PHONES) < counts.total():
        return frozenset()
    return _PHONES.union(*(phones for phones in rows if not "".join(phones).isascii() and not _has_vowel(phones)))


def _has_vowel(phones: Phones) -> bool:
    """Two letters and a stress digit are meant as one, even if mistyped."""
    return any(phone in VOWELS or len(strip_stress(phone)) == len(phone) - 1 == 2 for phone in map(str.upper, phones))
