"""Plain text, with the speakers' names and time stamps that transcribers type into it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from phonograph.annotation.transcript import Segment, Span, Transcript

LONGEST_TITLE = 60
"""Up to so many words above the first turn of a dialogue are its title. More are a text of their own."""

_LINES_PER_TURN = 20

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?"
_STAMP = rf"[\[(#]?{_CLOCK}(?: ?[-–] ?{_CLOCK})?[\])#]?"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [\w.'’#-]{1,24}){0,2}?"
_LINE_START, _LINE_END = r"(?<![^\r\n])[ \t]*+", r"[ \t]*+(?![^\r\n])"
_COLON = r"[ \xa0]?:(?!\S)"
# "[0:10] Ann:", "Ann (0:10):", or "Ann 0:10" as a line of its own.
_LABEL = re.compile(
    rf"{_LINE_START}(?:(?P<before>{_STAMP})[ \t–-]*+)?"
    rf"(?P<label>\*?(?P<name>{_NAME})(?:{_COLON}|(?=[ \t]++(?P<after>{_STAMP})(?:{_COLON}|{_LINE_END}))))"
)
_STAMPS = re.compile(rf"(?<![\w:.]){_STAMP}(?!\w|:\d)")
_ROLES = re.compile(r"(?i:speaker|interviewe[er]|participant|respondent|moderator|narrator|guest|host)\b")
_SENTENCE = re.compile(rf"[^\r\n]*[.?!][\"”’]?{_LINE_END}")


def parse_text(text: str) -> Transcript:
    """Return a transcript of `text` as it is. In a dialogue, each turn is a segment with its speaker."""
    if ":" not in text:
        return Transcript(text)
    turns = _turns(text)
    asides = [
        *_stamps(text),
        *(turn.span(part) for turn in turns for part in ("before", "label", "after") if turn[part]),
    ]
    segments = list(_segments(turns, len(text)))
    above = text[: turns[0].start()] if turns else ""
    if len(above.split()) > LONGEST_TITLE:
        segments.insert(0, Segment((0, len(above))))
    else:
        asides += (line.span() for line in re.finditer(r"\S(?:[^\r\n]*\S)?", above))
    return Transcript(text, tuple(segments), asides=tuple(_outermost(asides)))


def _segments(turns: list[re.Match[str]], length: int) -> Iterator[Segment]:
    """A name stands as it was first spelled."""
    spellings: dict[str, str] = {}
    for turn, span in zip(turns, pairwise([*(turn.start() for turn in turns), length]), strict=True):
        yield Segment(span, speaker=spellings.setdefault(turn["name"].casefold(), turn["name"]))


def _outermost(spans: list[Span]) -> Iterator[Span]:
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached:
            yield start, end
            reached = end


def _turns(text: str) -> list[re.Match[str]]:
    """Return the labels of a dialogue. Prose has none, though a few of its lines may start as "Note:" does."""
    labels = [label for label in _LABEL.finditer(text) if _is_name(label["name"])]
    counts = Counter(label["name"].casefold() for label in labels)
    sure = {
        name.casefold()
        for name in (label["name"] for label in labels)
        if counts[name.casefold()] > 1 or (name.isupper() and " " not in name) or _ROLES.match(name)
    }
    turns = sum(counts[name] for name in sure)
    if turns < max(2, len(re.findall(r"[^\r\n]+", text)) / _LINES_PER_TURN):
        return []
    if len(sure) == 1 and (text[: labels[0].start()].strip() or labels[0]["name"].casefold() not in sure):
        return []
    labels = [label for label in labels if label["name"].casefold() in sure or not label["name"].islower()]
    # "Date: 3 May" above the first turn is part of the title.
    opens = (label["name"].casefold() in sure or bool(_SENTENCE.match(text, label.end())) for label in labels)
    return labels[list(opens).index(True) :]


def _is_name(words: str) -> bool:
    """Tell "Dr. Lee", "Speaker 2" and "int" from "He said"."""
    return " " not in words or not any(word[0].islower() for word in words.split())


def _stamps(text: str) -> Iterator[Span]:
    """A bare "10:30" may be read aloud, so it counts only at a line's start, in a series that starts near zero."""
    series = []
    for stamp in _STAMPS.finditer(text):
        if stamp[0][0] + stamp[0][-1] in ("[]", "##"):
            yield stamp.span()
        elif stamp[0].count(":") > 1 or stamp[0][0] == "(" or text[stamp.start() - 1 : stamp.start()] in "\r\n":
            series.append(stamp)
    if len(series) > 1 and re.match(r"\(?00?:", series[0][0]):
        yield from (stamp.span() for stamp in series)
