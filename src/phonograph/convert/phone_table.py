"""A table with a row for each phone, and in each row all that an analysis needs."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import IO, NamedTuple

from phonograph.annotation import Alignment, Phone
from phonograph.annotation.formats.csv import as_text
from phonograph.annotation.formats.mfa import bare_word
from phonograph.g2p.phoneset import ARPABET, CONSONANTS, IPA, VOWELS

MIN_PAUSE_SECONDS = 0.001  # Phones that lie further apart than this are no neighbours.
_MIN_ARPABET_SHARE = 0.8  # The rest may be labels that a person put in.
_SPELLED_TYPES = frozenset({str, bool})


class PhoneRow(NamedTuple):
    """A phone in its context. What is not known is None.

    Attributes:
        word: In lower case, without the punctuation at its edges.
        phone: As it is labelled; `base` is the same without its stress.
        stress: 1 for primary, 2 for secondary and 0 for none, where the label says.
        previous, next: The same speaker's neighbouring phones, also across words; None at a pause.
        overlap: Whether its word was spoken while someone else's was.
        confidence: That of its word.
        word_number: Counts the file's words from 1, as the column `word` of a single result's CSV does.
        position: Counts the word's phones from 1, up to `word_phones`.
    """

    file: str
    speaker: str | None
    word: str
    phone: str
    start: float
    end: float
    duration: float
    stress: int | None
    previous: str | None
    next: str | None
    overlap: bool
    confidence: float | None
    base: str
    vowel: bool | None
    word_number: int
    word_start: float | None
    word_end: float | None
    position: int
    word_phones: int


PHONE_COLUMNS = PhoneRow._fields


class _Features(NamedTuple):
    base: str
    stress: int | None
    vowel: bool | None


def phone_rows(file: str, alignment: Alignment) -> Iterator[PhoneRow]:
    """Yield a row for each phone, in the order of the words. `file` is what the rows call the recording."""
    features = _describe(Counter(phone.text for word in alignment.words for phone in word.phones))
    before, after = _find_neighbours(alignment)
    clip = alignment.clip
    for number, (word, overlap) in enumerate(zip(alignment.words, alignment.overlaps, strict=True), 1):
        text, confidence = bare_word(word.text), None if word.confidence is None else round(word.confidence, 4)
        word_start, word_end = (None if time is None else clip(time) for time in (word.start, word.end))
        for position, phone in enumerate(word.phones, 1):
            start, end, (base, stress, vowel) = clip(phone.start), clip(phone.end), features[phone.text]
            yield PhoneRow(
                *(file, word.speaker, text, phone.text, start, end, round(end - start, 4), stress),
                *(before.get(id(phone)), after.get(id(phone)), overlap, confidence, base, vowel),
                *(number, word_start, word_end, position, len(word.phones)),
            )


def write_rows(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows as CSV, in which no text is a formula and what is not known is empty."""
    spell = cache(lambda cell: as_text(cell) if isinstance(cell, str) else str(cell).lower())
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([spell(cell) if type(cell) in _SPELLED_TYPES else cell for cell in row] for row in rows)


def _find_neighbours(alignment: Alignment) -> tuple[dict[int, str], dict[int, str]]:
    """Return the labels before and after each phone, by its identity: two speakers' phones may be equal."""
    before: dict[int, str] = {}
    after: dict[int, str] = {}
    for words in alignment.by_speaker().values():
        phones: list[Phone] = sorted((phone for word in words for phone in word.phones), key=lambda phone: phone.start)
        for earlier, later in pairwise(phones):
            if later.start - earlier.end < MIN_PAUSE_SECONDS:
                before[id(later)], after[id(earlier)] = earlier.text, later.text
    return before, after


def _describe(labels: Counter[str]) -> dict[str, _Features]:
    """Return what each label says. A result does not name its phone set, and a corrected one may mix two."""
    upper = {label: ARPABET.strip_stress(label.upper()) for label in labels}
    arpabet = {label for label in labels if upper[label] in VOWELS or upper[label] in CONSONANTS}
    # In lower case, most consonants of ARPAbet are IPA too.
    is_arpabet = sum(labels[label] for label in arpabet) >= _MIN_ARPABET_SHARE * labels.total()

    def describe(label: str) -> _Features:
        if label in arpabet and (is_arpabet or (label.isupper() and len(label) > 1)):
            return _Features(label[: len(upper[label])], ARPABET.stress(label.upper()), ARPABET.is_vowel(upper[label]))
        if any("A" <= character <= "Z" or character in "@{}" for character in label) or label.isdecimal():
            return _Features(label, None, None)  # Such as X-SAMPA, or a model's letters.
        return _Features(IPA.strip_stress(label), IPA.stress(label), IPA.is_vowel(label))

    return {label: describe(label) for label in labels}
