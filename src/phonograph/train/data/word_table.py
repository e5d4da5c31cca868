"""The words of a corpus as numbers, each with the ways to say it in the units of the model to be."""

from collections.abc import Mapping

from phonograph.align.notes import find_sound
from phonograph.emissions import HESITATION_WORD
from phonograph.errors import InputError
from phonograph.models.units import Units, UnitWord

MOST_TEXTS = 50_000
Variants = tuple[tuple[tuple[str, ...], float], ...]


class WordTable:
    """Numbers words by how they are said, so that homophones, and a word in any letter case, share a number.

    Args:
        events: What `event_words` gives for the model. Notes such as `[laughs]`, and "uh" and "um", train those units.

    Attributes:
        texts: The first texts that were numbered, from which to tell how common each word is.
    """

    def __init__(self, events: Mapping[str, Variants]) -> None:
        self._events = events
        self.numbers: dict[Variants, int] = {}
        self.texts: list[str] = []

    def number(self, text: str, units: Units, most_units: int) -> list[int]:
        """Return the numbers of the words of `text`, and of those of its notes that name a sound with a unit.

        Raises:
            InputError: If there are no words, one cannot be said, or they need more than `most_units`.
        """
        words = [(word, self._variants(word, units)) for word in units.read(text)]
        words = [(word, variants) for word, variants in words if variants or _is_spoken(word, units)]
        if not words:
            raise InputError("its transcript has no words")
        for word, variants in words:
            if not variants:
                raise InputError(f'"{word.text}" cannot be pronounced; write it out in letters, or add it to a lexicon')
        if (needed := sum(min(len(names) for names, _ in variants) for _, variants in words)) > most_units:
            raise InputError(f"its text has {needed} phones or letters, and there is time for {most_units}")
        if len(self.texts) < MOST_TEXTS:
            self.texts.append(" ".join(word.text for word, _ in words if not word.is_note))
        return [self.numbers.setdefault(variants, len(self.numbers)) for _, variants in words]

    def _variants(self, word: UnitWord, units: Units) -> Variants:
        """Return none for an uncertain word: trained on, it would teach its sounds to the wrong units."""
        if word.is_note:
            kind, says_nothing_else = find_sound(word.text, units.language)
            return self._events.get(kind or "", ()) if says_nothing_else else ()
        own = () if word.is_uncertain else tuple((units, log_weight) for units, _, log_weight in word.variants)
        if own and HESITATION_WORD.fullmatch(word.text):  # The audio decides, since "um" is a word in some languages.
            return own + self._events.get("um" if "m" in word.text.lower() else "hesitation", ())
        return own


def _is_spoken(word: UnitWord, units: Units) -> bool:
    """Where letters are the units, a sign that has none, such as "&", is passed over."""
    is_bare_sign = not (word.variants or units.pronouncer or any(map(str.isalnum, word.text)))
    return not (word.is_note or is_bare_sign)
