"""Cut aligned words into subtitles that are easy to read: two short lines, broken where the sentence breaks."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.transcript import Cue
from phonograph.text import Language, find_language

LONGEST_CUE_SECONDS = 7.0
SHORTEST_CUE_SECONDS = 0.7
READABLE_SECONDS = 1.2
ENDING_PAUSE_SECONDS = 1.0  # A silence so long always ends a cue.

_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St))(?<!\bMrs)[.!?…。！？]\W*$")
_CLAUSE_END = re.compile(r"[,;:—–，、；)]\W*$")


class Caption(NamedTuple):
    """A new subtitle, as plain text."""

    start: float
    end: float
    text: str
    speaker: str | None


class _ShownWord(NamedTuple):
    """A word with the loose punctuation and notes beside it, and what separates it from the next piece."""

    start: float
    end: float
    text: str
    gap: str


_Timed = TypeVar("_Timed", Caption, Cue)


def make_captions(alignment: Alignment, line_length: int) -> list[Caption]:
    """Return cues for the spoken words, in order of time. Only those of different speakers can overlap."""
    asides, language = set(alignment.transcript.asides), find_language(alignment.language or "en")
    captions = [
        Caption(run[0].start, run[-1].end, _wrap(run, line_length, language), speaker)
        for speaker, words in alignment.by_speaker().items()
        for passage in _passages(
            _pieces([word for word in words if word.span not in asides], alignment.transcript.text)
        )
        for run in _cut(passage, line_length, language)
    ]
    return linger(sorted(captions, key=lambda caption: caption.start), alignment.duration)


def linger(cues: Sequence[_Timed], duration: float) -> list[_Timed]:
    """Keep very short cues on the screen a little longer, but never into the next one or past the recording."""
    limits = [*(cue.start for cue in cues[1:]), duration]
    return [
        cue._replace(end=min(max(cue.end, min(cue.start + SHORTEST_CUE_SECONDS, limit)), duration))
        for cue, limit in zip(cues, limits, strict=False)
    ]


def _pieces(words: Sequence[Word], text: str) -> list[_ShownWord]:
    """Give each spoken word a piece. A note takes the time of the word after it, unless it ends a line of words."""
    pieces: list[_ShownWord] = []
    notes: list[str] = []
    for word, (shown, gap) in zip(words, _as_shown(words, text), strict=True):
        if word.start is not None and word.end is not None:
            pieces += [_ShownWord(word.start, word.start, note, " ") for note in notes]
            pieces.append(_ShownWord(word.start, word.end, shown, gap))
            notes = []
            continue
        if word.status == "note":
            notes.append(shown)
        if pieces and "\n" in gap and "\n" not in pieces[-1].gap:
            pieces += _trailing(notes, pieces)
            notes = []
        if pieces and gap.count("\n") > pieces[-1].gap.count("\n"):
            pieces[-1] = pieces[-1]._replace(gap=gap)
    return pieces + _trailing(notes, pieces)


def _trailing(notes: list[str], pieces: list[_ShownWord]) -> list[_ShownWord]:
    return [_ShownWord(last.end, last.end, note, " ") for last in pieces[-1:] for note in notes]


def _as_shown(words: Sequence[Word], text: str) -> Iterator[tuple[str, str]]:
    """Yield each word with the punctuation that stands loose on its line, and the white space that follows."""
    edges = [0, *(edge for word in words for edge in word.span), len(text)]
    between = [text[start:end] if text else " " for start, end in zip(edges[::2], edges[1::2], strict=True)]
    between = [re.sub(r"\r\n?", "\n", "\n\n" if re.search(r"[^\W_]", gap) else gap) for gap in between]
    between[0] = "\n" + between[0]
    for word, (before, after) in zip(words, pairwise(between), strict=True):
        opening = before.rpartition("\n")[2] if "\n" in before else ""
        gap = "\n\n" if after.count("\n") > 1 else "\n" if "\n" in after else " " if after else ""
        yield " ".join((opening + word.text + after.partition("\n")[0]).split()), gap


def _passages(pieces: list[_ShownWord]) -> Iterator[list[_ShownWord]]:
    """Split where no cue may go on: at a long pause, a blank line, or a sentence that ends its line."""
    first = 0
    for number, (piece, following) in enumerate(pairwise(pieces), 1):
        ends_line = piece.gap == "\n\n" or (piece.gap == "\n" and _SENTENCE_END.search(piece.text))
        if ends_line or not -ENDING_PAUSE_SECONDS < following.start - piece.end < ENDING_PAUSE_SECONDS:
            yield pieces[first:number]
            first = number
    if pieces:
        yield pieces[first:]


def _cut(pieces: list[_ShownWord], line_length: int, language: Language) -> list[list[_ShownWord]]:
    """Choose the cuts of least total cost, by dynamic programming over where each cue starts."""
    count = len(pieces)
    columns = [0, *accumulate(len(piece.text) + bool(piece.gap) for piece in pieces)]
    line_end = [_line_end(pieces, columns, first, line_length) for first in range(count)] + [count]
    cuts = [_cut_cost(*pair, language) for pair in pairwise(pieces)] + [0.0]
    costs, previous = [0.0] + [math.inf] * count, [0] * (count + 1)
    for first, opening in enumerate(pieces):
        for stop in range(first + 1, line_end[line_end[first]] + 1):
            seconds = pieces[stop - 1].end - opening.start
            if seconds > LONGEST_CUE_SECONDS and stop > first + 1:
                break
            fullness = (columns[stop] - columns[first]) / (2 * line_length)
            cost = costs[first] + cuts[stop - 1] + _brevity_cost(seconds) + fullness**2
            if cost < costs[stop]:
                costs[stop], previous[stop] = cost, first
    stops = [count]
    while stops[-1]:
        stops.append(previous[stops[-1]])
    return [
        pieces[first:stop] for first, stop in pairwise(reversed(stops)) if pieces[stop - 1].end > pieces[first].start
    ]


def _brevity_cost(seconds: float) -> float:
    """Return how much a cue disturbs by being too brief to read. One of notes alone has no time, and is ruled out."""
    return 3 * max(READABLE_SECONDS - seconds, 0) + 1000 * (seconds <= 0)


def _line_end(pieces: list[_ShownWord], columns: list[int], first: int, line_length: int) -> int:
    """Return the end of the longest line that starts at `first`; a word longer than a line has one to itself."""
    stop = bisect_right(columns, columns[first] + line_length + 1) - 1
    too_long = not pieces[stop - 1].gap and columns[stop] - columns[first] > line_length
    return max(stop - too_long, first + 1)


def _cut_cost(piece: _ShownWord, following: _ShownWord, language: Language) -> float:
    """How much a break between two pieces disturbs the reader. After a sentence, it helps."""
    pause = min(following.start - piece.end, 0.5)
    if not piece.text[-1].isalnum():
        if _SENTENCE_END.search(piece.text):
            return -0.8
        if _CLAUSE_END.search(piece.text):
            return 0.6 - pause
    if piece.text.lower() in language.proclitics:
        return 4.0 - 2 * pause
    if following.text.lower() in language.clause_openers:
        return 1.0 - 2 * pause
    return (1.6 if following.text.lower() in language.phrase_openers or piece.gap == "\n" else 2.5) - 3 * pause


def _wrap(pieces: list[_ShownWord], line_length: int, language: Language) -> str:
    """Return one line if that fits, and else the two that are most even and least disturbing."""
    parts = [piece.text + " " * bool(piece.gap) for piece in pieces]
    if len(line := "".join(parts).rstrip()) <= line_length or len(parts) == 1:
        return line

    def lines(stop: int) -> tuple[str, str]:
        return "".join(parts[:stop]).rstrip(), "".join(parts[stop:]).rstrip()

    def cost(stop: int) -> tuple[int, float]:
        upper, lower = map(len, lines(stop))
        overflow = max(upper - line_length, 0) + max(lower - line_length, 0)
        return overflow, _cut_cost(pieces[stop - 1], pieces[stop], language) + 4 * abs(upper - lower) / line_length

    return "\n".join(lines(min(range(1, len(parts)), key=cost)))
