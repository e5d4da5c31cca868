"""What the checking asks of a recogniser, and what it gets."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from phonograph.audio import Samples

ChooseLanguage = Callable[[Mapping[str, float]], str]
"""Returns the language to write in, given the probability that the recogniser gives to each."""


class Draft(NamedTuple):
    """What a recogniser wrote for a window, before any check.

    Attributes:
        belief: Its own probability that someone speaks, and in the language that it finds likeliest.
        locate: Returns its own rough idea of the seconds at which it reached some characters of `text`.
    """

    text: str
    language: str
    belief: float
    locate: Callable[[Sequence[int]], Sequence[float]]


class Drafter(Protocol):
    """A recogniser of up to 30 s of audio at 16 kHz."""

    def draft(self, samples: Samples, choose_language: ChooseLanguage, hotwords: Sequence[str]) -> Draft:
        """Return what is said, favouring the hotwords, of which the first matter most."""
