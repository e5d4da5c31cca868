"""A transcript as the search takes it: each word with its ways to be spoken, as ids of the model's units."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from phonograph.align.search.graph import Choice
from phonograph.annotation import Transcript
from phonograph.models.units import CACHED_WORDS, Units, UnitVariant, UnitWord, has_digits

Labels = tuple[tuple[str, ...], ...]


class TranscriptWord(NamedTuple):
    """A word or a note. A note has no choices.

    Attributes:
        labels: For each choice, the names of its phones as the user is to see them.
    """

    text: str
    span: tuple[int, int]
    choices: tuple[Choice, ...] = ()
    labels: Labels = ()
    guessed: bool = False


class WordChoices:
    """Gives the words of transcripts their choices under one model.

    Args:
        ids: Those of the model's units, by name.
        filler: The unit that may stand in for a word of uncertain pronunciation, so that it still gets a time.
    """

    def __init__(self, units: Units, ids: Mapping[str, int], filler: int) -> None:
        self._units, self._ids, self._filler = units, ids, filler
        self._number = lru_cache(CACHED_WORDS)(self._number_anew)

    def of(self, transcript: Transcript) -> list[TranscriptWord]:
        """Return each word and note. An aside, such as a speaker's name, is a note."""
        asides = [TranscriptWord(transcript.text[slice(*span)], span) for span in transcript.asides]
        spoken = map(self._with_choices, self._units.read(transcript.spoken))
        return sorted([*spoken, *asides], key=lambda word: word.span)

    def _with_choices(self, word: UnitWord) -> TranscriptWord:
        choices, labels = self._number(word.variants, has_digits(word.text))
        if word.is_uncertain:
            choices, labels = (*choices, Choice((self._filler,))), (*labels, ())
        return TranscriptWord(word.text, word.span, choices, labels, word.guessed)

    def _number_anew(self, variants: tuple[UnitVariant, ...], is_phrase: bool) -> tuple[tuple[Choice, ...], Labels]:
        choices = [Choice(tuple(self._ids[unit] for unit in units), weight, is_phrase) for units, _, weight in variants]
        return tuple(choices), tuple(variant.labels for variant in variants)
