"""Which language each window of a recording is written in."""

from collections import defaultdict
from collections.abc import Mapping

SWITCH_PROBABILITY = 0.9
SHORTEST_SWITCH_SECONDS = 4.0  # Whisper is often sure of the wrong language for less.


class LanguageVote:
    """Keeps to the language that a recording has had so far, unless a window is plainly in another.

    Made to write the wrong language, Whisper translates. Left to choose for each window, it mistakes an accent or a
    few words for another language.

    Args:
        given: The user's choice, which always wins.
    """

    def __init__(self, given: str | None) -> None:
        self._given = given
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def choose(self, probabilities: Mapping[str, float], seconds: float) -> str:
        """Return the language of a window with so many seconds of speech, and count its vote."""
        if self._given:
            return self._given
        for code, probability in probabilities.items():
            self._seconds[code] += probability * seconds
        best = max(probabilities, key=probabilities.__getitem__)
        if probabilities[best] >= SWITCH_PROBABILITY and seconds >= SHORTEST_SWITCH_SECONDS:
            return best
        return max(probabilities, key=lambda code: (self._seconds[code], probabilities[code]))
