"""The words of a corpus as numbers, each with the ways to say it in the units of the model to be."""

from phonograph.errors import InputError
from phonograph.models.units import Units, UnitWord

MOST_TEXTS = 50_000
Variants = tuple[tuple[tuple[str, ...], float], ...]


class WordTable:
    """Numbers words by how they are said, so that homophones, and a word in any letter case, share a number.

    Attributes:
        texts: The first texts that were numbered, from which to tell how common each word is.
    """

    def __init__(self, units: Units) -> None:
        self._units = units
        self.numbers: dict[Variants, int] = {}
        self.texts: list[str] = []

    def number(self, text: str, most_units: int) -> list[int]:
        """Return the numbers of the words of `text`.

        Raises:
            InputError: If there are no words, one cannot be said, or they need more than `most_units`.
        """
        words = [(word.text, _variants(word)) for word in self._units.read(text) if self._is_spoken(word)]
        if not words:
            raise InputError("its transcript has no words")
        for written, variants in words:
            if not variants:
                raise InputError(f'"{written}" cannot be pronounced; write it out in letters, or add it to a lexicon')
        if (needed := sum(min(len(units) for units, _ in variants) for _, variants in words)) > most_units:
            raise InputError(f"its text has {needed} phones or letters, and there is time for {most_units}")
        if len(self.texts) < MOST_TEXTS:
            self.texts.append(" ".join(written for written, _ in words))
        return [self.numbers.setdefault(variants, len(self.numbers)) for _, variants in words]

    def _is_spoken(self, word: UnitWord) -> bool:
        """Where letters are the units, a sign that has none, such as "&", is passed over."""
        is_bare_sign = not (word.variants or self._units.pronouncer or any(map(str.isalnum, word.text)))
        return not (word.is_note or is_bare_sign)


def _variants(word: UnitWord) -> Variants:
    """Return none for an uncertain word: trained on, it would teach its sounds to the wrong units."""
    return () if word.is_uncertain else tuple((units, log_weight) for units, _, log_weight in word.variants)
