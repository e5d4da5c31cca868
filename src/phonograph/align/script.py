"""A text as a model can say it: each word with its ways to be spoken, in the model's units."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from phonograph.g2p import strip_stress
from phonograph.graphs.transcript import Choice
from phonograph.models import AcousticModel
from phonograph.text import spoken_forms, tokenize

if TYPE_CHECKING:
    from phonograph.g2p import Pronouncer, Pronunciation
    from phonograph.text import Token

Variants = tuple[tuple[tuple[str, ...], float], ...]


class Line(NamedTuple):
    """A word or a note. A note has no choices.

    Attributes:
        labels: For each choice, the names of its phones as the user is to see them.
    """

    text: str
    span: tuple[int, int]
    choices: tuple[Choice, ...] = ()
    labels: tuple[tuple[str, ...], ...] = ()
    guessed: bool = False


class Scripter:
    """Writes texts in the units of one model.

    Args:
        filler: The unit that stands in for a word that nothing can pronounce, so that it still gets a time.
    """

    def __init__(self, model: AcousticModel, pronouncer: "Pronouncer | None", filler: int) -> None:
        self._model, self._pronouncer, self._filler = model, pronouncer, filler
        self._choose = lru_cache(2**16)(self._choose_anew)
        self._spell = lru_cache(2**16)(model.spell)

    def write(self, text: str) -> list[Line]:
        """Return a line for each word and note of `text`."""
        if self._pronouncer is None:
            tokens = tokenize(text)
            return [
                Line(token.text, token.span) if token.is_note else self._line(token, self._spell_out(token.text, forms))
                for token, forms in zip(tokens, spoken_forms(tokens), strict=True)
            ]
        return [
            Line(word.text, word.span)
            if word.is_note
            else self._line(word, word.variants or self._spell_out(word.text, ()), guessed=word.guessed)
            for word in self._pronouncer.pronounce(text)
        ]

    def _spell_out(self, word: str, readings: Iterable[str]) -> Variants:
        """A word of letters is spelt as it is written; digits and symbols, as any of their readings."""
        if not self._model.spells:
            return ()
        forms = [word] * (not any(map(str.isdigit, word))) + list(readings) + [word]
        return tuple((spelling, 0.0) for spelling in dict.fromkeys(map(self._spell, forms)) if spelling)

    def _line(self, word: "Token | Pronunciation", variants: Variants, *, guessed: bool = False) -> Line:
        choices, labels = self._choose(variants, any(map(str.isdigit, word.text)))
        if choices:
            return Line(word.text, word.span, choices, labels, guessed)
        return Line(word.text, word.span, (Choice((self._filler,)),), ((),), guessed=True)

    def _choose_anew(self, variants: Variants, phrase: bool) -> tuple[tuple[Choice, ...], tuple[tuple[str, ...], ...]]:
        """Variants that differ only in what the model does not hear, such as stress, are one choice."""
        ids = self._model.topology.ids
        distinct: dict[tuple[int, ...], tuple[tuple[str, ...], float]] = {}
        for phones, weight in variants:
            units = tuple(ids.get(phone) or ids.get(strip_stress(phone), 0) for phone in phones)
            if units and all(units):
                distinct.setdefault(units, (phones, weight))
        choices = tuple(Choice(units, weight, phrase) for units, (_, weight) in distinct.items())
        return choices, tuple(phones for phones, _ in distinct.values())
