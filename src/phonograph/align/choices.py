"""A text as a model can say it: each word with its ways to be spoken, in the model's units."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from phonograph.align.search.graph import Choice
from phonograph.annotation import Transcript
from phonograph.g2p import Pronouncer, Pronunciation
from phonograph.g2p.variants import Phones, as_units
from phonograph.models import AcousticModel
from phonograph.text import spoken_forms, tokenize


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

    def __init__(self, model: AcousticModel, pronouncer: Pronouncer | None, filler: int) -> None:
        self._model, self._pronouncer, self._filler = model, pronouncer, filler
        self._choose = lru_cache(2**16)(self._choose_anew)
        self._spell = lru_cache(2**16)(model.spell)

    def write(self, transcript: Transcript) -> list[Line]:
        """Return a line for each word and note. An aside, such as a speaker's name, is a note."""
        asides = [Line(transcript.text[slice(*span)], span) for span in transcript.asides]
        return sorted([*self._spoken(transcript.spoken), *asides], key=lambda line: line.span)

    def _spoken(self, text: str) -> list[Line]:
        if self._pronouncer is None:
            tokens = tokenize(text)
            return [
                Line(token.text, token.span) if token.is_note else self._spelt(token.text, token.span, readings)
                for token, readings in zip(tokens, spoken_forms(tokens), strict=True)
            ]
        return [self._pronounced(word) for word in self._pronouncer.pronounce(text)]

    def _pronounced(self, word: Pronunciation) -> Line:
        if word.is_note:
            return Line(word.text, word.span)
        if not word.variants and self._model.spells:
            return self._spelt(word.text, word.span, ())
        line = Line(word.text, word.span, *self._choose(word.variants, _has_digits(word.text)), word.guessed)
        return line if line.choices else self._or_anything(line)

    def _spelt(self, text: str, span: tuple[int, int], readings: Iterable[str]) -> Line:
        """Readings are English, and a model that spells may be of any language, so a number may be anything."""
        is_number = _has_digits(text)
        spellings = map(self._spell, readings if is_number else (text, *readings))
        line = Line(text, span, *self._choose(tuple((spelling, 0.0) for spelling in spellings), is_number))
        if is_number or not line.choices:
            return self._or_anything(line)
        return self._or_anything(line._replace(guessed=True)) if self._model.alphabet.fold(text)[1] else line

    def _or_anything(self, line: Line) -> Line:
        """Let the filler stand for the word, so that it gets a time however it is said."""
        return line._replace(choices=(*line.choices, Choice((self._filler,))), labels=(*line.labels, ()))

    def _choose_anew(
        self, variants: tuple[tuple[Phones, float], ...], phrase: bool
    ) -> tuple[tuple[Choice, ...], tuple[tuple[str, ...], ...]]:
        """Variants that differ only in what the model does not hear, such as stress, are one choice."""
        ids = self._model.topology.ids
        distinct = as_units(variants, ids)
        choices = tuple(
            Choice(tuple(ids[unit] for unit in units), weight, phrase) for units, (_, weight) in distinct.items()
        )
        return choices, tuple(phones for phones, _ in distinct.values())


def _has_digits(text: str) -> bool:
    return not text.isalpha() and any(map(str.isdigit, text))
