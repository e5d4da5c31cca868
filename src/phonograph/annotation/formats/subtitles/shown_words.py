"""Words as a subtitle shows them: with the punctuation and the notes that stand beside them in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from phonograph.annotation.alignment import Word
from phonograph.annotation.transcript import Cue, Transcript


class ShownWord(NamedTuple):
    """A word or a note with the loose punctuation beside it, and the white space that follows."""

    start: float
    end: float
    text: str
    gap: str


class Caption(NamedTuple):
    """A subtitle as plain words.

    Attributes:
        found: Whether it was heard, so that the times of its words mean something.
        cue: The transcript's own cue, retimed, if it came from one.
    """

    start: float
    end: float
    words: tuple[ShownWord, ...]
    speaker: str | None
    found: bool = True
    cue: Cue | None = None

    @property
    def text(self) -> str:
        """Its lines."""
        return "".join([word.text + word.gap for word in self.words]).rstrip()


def without_asides(words: Iterable[Word], transcript: Transcript) -> list[Word]:
    """Return the words and notes that belong to what is said: no names, stamps or titles that were not read aloud."""
    asides, optional = set(transcript.asides), transcript.optional
    starts = [start for start, _ in optional]

    def is_aside(word: Word) -> bool:
        if word.span in asides:
            return True
        before = bisect_right(starts, word.span[0])
        is_optional = before > 0 and word.span[0] < optional[before - 1][1]
        return is_optional and word.start is None and not word.text.startswith(("[", "(", "{", "<", "*"))

    return [word for word in words if word.status != "note" or not is_aside(word)]


def as_shown(words: Sequence[Word], text: str) -> Iterator[tuple[str, str]]:
    """Yield each word with the punctuation that stands loose on its line, and the white space that follows."""
    edges = [0, *(edge for word in words for edge in word.span), len(text)]
    between = [text[start:end] if text else " " for start, end in zip(edges[::2], edges[1::2], strict=True)]
    between = [re.sub(r"\r\n?", "\n", "\n\n" if re.search(r"[^\W_]", gap) else gap) for gap in between]
    between[0] = "\n" + between[0]
    for word, ((_, opening), (closing, _)), after in zip(
        words, pairwise(map(_divide, between)), between[1:], strict=True
    ):
        gap = "\n\n" if after.count("\n") > 1 else "\n" if "\n" in after else " " if after else ""
        yield " ".join((opening + word.text + closing).split()), gap


def _divide(between: str) -> tuple[str, str]:
    """Return which of the characters between two words go with the first, and which with the second."""
    if "\n" in between:
        return between.partition("\n")[0], between.rpartition("\n")[2]
    closing = between.rstrip(" \xa0\u202f«“„¿¡([")
    return closing, between[len(closing) :]


def time_all(words: Sequence[Word], shown: Iterable[tuple[str, str]]) -> list[ShownWord]:
    """Return every word. One without times takes no time, at the end of the word before it or else at the first."""
    pieces = []
    reached = next((word.start for word in words if word.start is not None), 0.0)
    for word, (text, gap) in zip(words, shown, strict=True):
        start, reached, _ = word.entry or (reached, reached, "")
        pieces.append(ShownWord(start, reached, text, gap))
    return pieces


def time_spoken(words: Sequence[Word], shown: Iterable[tuple[str, str]]) -> list[ShownWord]:
    """Return all but the missing words. A note takes the time of the word after it, unless it ends a line of words."""
    pieces: list[ShownWord] = []
    notes: list[str] = []
    for word, (text, gap) in zip(words, shown, strict=True):
        if word.start is not None and word.end is not None:
            pieces += [ShownWord(word.start, word.start, note, " ") for note in notes]
            pieces.append(ShownWord(word.start, word.end, text, gap))
            notes = []
            continue
        if word.status == "note":
            notes.append(text)
        if pieces and "\n" in gap and "\n" not in pieces[-1].gap:
            pieces += _trailing(notes, pieces)
            notes = []
        if pieces and gap.count("\n") > pieces[-1].gap.count("\n"):
            pieces[-1] = pieces[-1]._replace(gap=gap)
    return pieces + _trailing(notes, pieces)


def _trailing(notes: list[str], pieces: list[ShownWord]) -> list[ShownWord]:
    return [ShownWord(last.end, last.end, note, " ") for last in pieces[-1:] for note in notes]


def word_ticks(caption: Caption, ticks_per_second: int) -> list[tuple[int, int]]:
    """Return each word's start and end on a format's clock, in order and inside the caption."""
    reached, last = (to_ticks(time, ticks_per_second) for time in (caption.start, caption.end))
    times = []
    for word in caption.words:
        start = min(max(to_ticks(word.start, ticks_per_second), reached), last)
        reached = min(max(to_ticks(word.end, ticks_per_second), start), last)
        times.append((start, reached))
    return times


def to_ticks(time: float, ticks_per_second: int) -> int:
    """Return a time on a format's clock. Rounding down keeps the last word inside the recording."""
    return int(time * ticks_per_second + 1e-6)
