"""Words on their way from a draft to a result, each with the marks and spaces around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from phonograph.annotation import DOUBTFUL, Interval, Word

_MARKS = re.compile(r"(?s)(.*?)((?:\s+\S*)?)")  # What follows one word, and what leads up to the next.


@dataclass(frozen=True, slots=True)
class HeardWord:
    """A word that can be dropped or moved together with its punctuation.

    Attributes:
        before, after: The draft's characters on either side that are no word's, such as a space or a lone dash.
    """

    word: Word
    before: str
    after: str
    language: str

    @property
    def start(self) -> float:
        return self.word.start or 0.0

    @property
    def end(self) -> float:
        return self.word.end or 0.0

    @property
    def is_placed(self) -> bool:
        return self.word.status == "aligned"

    @property
    def fits(self) -> bool:
        """Whether the aligner found it, and has no doubt."""
        return self.is_placed and (self.word.confidence or 0.0) >= DOUBTFUL

    def with_word(self, word: Word) -> "HeardWord":
        return replace(self, word=word)


@dataclass
class Hearing:
    """What was found in some audio, in order of time."""

    words: list[HeardWord] = field(default_factory=list)
    untranscribed: list[Interval] = field(default_factory=list)


def with_marks(words: Sequence[Word], text: str, language: str) -> list[HeardWord]:
    """Return the words of `text`, each with the characters around it. Notes, such as "[Music]", are left out."""
    if not words:
        return []
    between = (text[left.span[1] : right.span[0]] for left, right in pairwise(words))
    parts = [match.groups() for match in map(_MARKS.fullmatch, between) if match]
    befores = [text[: words[0].span[0]], *(before for _, before in parts)]
    afters = [*(after for after, _ in parts), text[words[-1].span[1] :].rstrip()]
    marked = zip(words, befores, afters, strict=True)
    return [HeardWord(word, before, after, language) for word, before, after in marked if word.status != "note"]
