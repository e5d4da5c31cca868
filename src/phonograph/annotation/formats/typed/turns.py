"""Speakers' names that were typed into the cues of subtitles, or the rows of a table."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from phonograph.annotation.formats.typed.labels import Label, find_labels
from phonograph.annotation.formats.typed.spans import set_apart
from phonograph.annotation.transcript import Segment, Transcript
from phonograph.text import tokenize


def name_speakers(transcript: Transcript) -> Transcript:
    """Return a timed transcript with the speakers that its text names, unless its file names several.

    Subtitles for the deaf name someone now and then, which says nothing of who speaks next. So there are speakers only
    where the first words, or most cues, have a name.
    """
    if len(transcript.speakers) > 1 or not transcript.segments:
        return transcript
    text = transcript.spoken
    turns, strays = find_labels(text, (), (), text.count("\n") + 1)
    labels = [*turns, *strays]
    if not labels:
        return transcript
    opens_with_a_name = all(token.is_note for token in tokenize(text[: labels[0].span[0]]))
    has_speakers = len({label.name for label in labels}) > 1 or (turns and not transcript.speakers)
    if has_speakers and (opens_with_a_name or 2 * len(labels) > len(transcript.segments)):
        transcript = replace(transcript, segments=tuple(_split(transcript, spell_alike(labels))))
    return set_labels_apart(transcript, turns, strays)


def spell_alike(labels: Sequence[Label]) -> list[Label]:
    """Return the labels with each name as it was first spelled."""
    names = first_spellings([label.name for label in labels])
    return [label._replace(name=names[label.name]) for label in labels]


def first_spellings(names: Iterable[str]) -> dict[str, str]:
    """Return each name's first spelling. Letter case, spacing, a full stop or the form of an accent makes no other."""
    spellings: dict[str, str] = {}
    tidied = {name: " ".join(name.split()) for name in dict.fromkeys(names)}
    return {
        name: spellings.setdefault(unicodedata.normalize("NFKC", tidy[:200]).casefold().rstrip("."), tidy)
        for name, tidy in tidied.items()
    }


def set_labels_apart(transcript: Transcript, turns: Sequence[Label], strays: Sequence[Label]) -> Transcript:
    """Return the transcript with the sure labels of its turns as asides, and all other labels optional."""
    doubted = [*(label for label in turns if not label.sure), *strays]
    return set_apart(transcript, (label.span for label in turns if label.sure), (label.span for label in doubted))


def _split(transcript: Transcript, labels: Sequence[Label]) -> Iterator[Segment]:
    """Yield the segments with their speakers. One that has two voices becomes two, with the same times."""
    starts = [label.span[0] for label in labels]
    speaker: str | None = None
    for segment in transcript.segments:
        start, end = segment.span
        own = labels[bisect_left(starts, start) : bisect_left(starts, end)]
        turns: list[tuple[int, str | None]] = [(label.span[0], label.name) for label in own]
        if turns and not any(map(str.isalnum, transcript.text[start : turns[0][0]])):
            turns[0] = start, turns[0][1]
        else:
            turns.insert(0, (start, speaker))
        for (first, speaker), (last, _) in pairwise([*turns, (end, None)]):
            yield replace(segment, span=(first, last), speaker=speaker)
