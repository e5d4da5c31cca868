"""Setting stretches of a transcript apart, so that none overlaps another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from phonograph.annotation.transcript import Span, Transcript


def set_apart(transcript: Transcript, asides: Iterable[Span] = (), optional: Iterable[Span] = ()) -> Transcript:
    """Return the transcript with more asides and optional stretches. An aside cuts an optional stretch in two."""
    unspoken = tuple(outermost([*transcript.asides, *asides]))
    parts = _without(outermost([*transcript.optional, *optional]), unspoken)
    doubted = tuple(span for part in parts if (span := _trimmed(transcript.text, part)))
    return replace(transcript, asides=unspoken, optional=doubted)


def outermost(spans: Iterable[Span]) -> Iterator[Span]:
    """Yield the spans in order, without those that start inside an earlier one."""
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if reached <= start < end:
            yield start, end
            reached = end


def _without(spans: Iterable[Span], holes: tuple[Span, ...]) -> Iterator[Span]:
    place = 0
    for start, end in spans:
        while place < len(holes) and holes[place][0] < end:
            hole_start, hole_end = holes[place]
            if hole_start > start:
                yield start, hole_start
            start = max(start, hole_end)
            if hole_end > end:
                break
            place += 1
        if start < end:
            yield start, end


def _trimmed(text: str, span: Span) -> Span | None:
    """Return the span without its outer white space, unless it holds no word."""
    part = text[slice(*span)]
    if not any(map(str.isalnum, part)):
        return None
    return span[1] - len(part.lstrip()), span[0] + len(part.rstrip())
