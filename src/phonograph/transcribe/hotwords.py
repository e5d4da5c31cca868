"""Hotwords for a recogniser that takes a prompt."""

import re
from collections.abc import Sequence

from phonograph.decode.graph.hotword_paths import SOUNDS_LIKE
from phonograph.decode.hotword_files import Hotwords, as_hotwords
from phonograph.transcribe.draft import Draft

USUAL_WEIGHT = 6.0  # As for a CTC model, so that one file serves both.

_BETWEEN_WORDS = r"[\s,-]+"


class Spellings:
    """The user's words.

    Attributes:
        written: The hotwords as they are to be written, the heaviest first.
    """

    def __init__(self, hotwords: Hotwords | None, encoding: str | None = None) -> None:
        weights = {} if hotwords is None else as_hotwords(hotwords, USUAL_WEIGHT, encoding)
        entries = [entry.rpartition(SOUNDS_LIKE) for entry in sorted(weights, key=lambda entry: -weights[entry])]
        self.written = list(dict.fromkeys(written or said for written, _, said in entries))
        self._by_sound = {_plain(said): written for written, _, said in entries if written and _plain(said)}
        longest_first = sorted(self._by_sound, key=len, reverse=True)
        sounds = "|".join(_BETWEEN_WORDS.join(map(re.escape, sound.split())) for sound in longest_first)
        self._sounds = re.compile(rf"(?<!\w)(?:{sounds})(?!\w)", re.IGNORECASE)

    def respell(self, draft: Draft) -> Draft:
        """Return the draft with the left side of each "nginx = engine x" where it has the right side."""
        if not self._by_sound:
            return draft
        text = self._sounds.sub(lambda match: self._by_sound.get(_plain(match[0]), match[0]), draft.text)

        def locate(places: Sequence[int]) -> Sequence[float]:
            return draft.locate([place * len(draft.text) // len(text) for place in places])

        return draft._replace(text=text, locate=locate)


def _plain(text: str) -> str:
    return re.sub(_BETWEEN_WORDS, " ", text.lower()).strip()
