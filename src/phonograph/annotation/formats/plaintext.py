"""Plain text, with the speakers' names and time stamps that transcribers type into it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from phonograph.annotation.formats.typed.conventions import mark_conventions
from phonograph.annotation.formats.typed.labels import HEADING, Label, find_labels
from phonograph.annotation.formats.typed.spans import set_apart
from phonograph.annotation.formats.typed.stamps import LINE_END, LINE_START, Stamp, find_line_numbers, find_stamps
from phonograph.annotation.formats.typed.turns import set_labels_apart, spell_alike
from phonograph.annotation.transcript import Segment, Span, Transcript, fill

LONGEST_TITLE_WORDS = 60  # More words above the first turn of a dialogue are a text of their own.
LONGEST_FOOTER_WORDS = 10

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LINE_BREAK = r"(?>\r\n|\r|\n)"
_PARAGRAPH = re.compile(rf"\S[^\r\n]*+(?>(?:{_LINE_BREAK}[ \t]*+\S[^\r\n]*+)*)")
_HEADING = re.compile(rf"{LINE_START}(?:#{{1,6}} [^\r\n]+|[ \t]*+{HEADING}(?: \w{{1,12}})?(?::|\.?{LINE_END}))")
_TIME_LINE = re.compile(rf"{LINE_START}TC[ \t]++\d[\d:.,]++ - \d[\d:.,]++")
_WORD = re.compile(r"[^\W_]")


def parse_text(text: str) -> Transcript:
    """Return a transcript of `text` as it is. Each turn of a dialogue is a segment, and each time stamp starts one."""
    if ":" not in text and not any(sign in text.strip() for sign in "\r\n[："):
        return mark_conventions(Transcript(text))
    lines = len(_LINE.findall(text))
    stamps, numbers = find_stamps(text), find_line_numbers(text, lines)
    time_lines = [line.span() for line in _TIME_LINE.finditer(text)] if "TC" in text else []
    stamps = list(_move_up(text, stamps, time_lines)) if time_lines else stamps
    hidden = (stamp.span for stamp in stamps)
    turns, strays = find_labels(fill(text, time_lines, " "), hidden, numbers, lines - len(time_lines))
    is_dialogue = any(turn.sure for turn in turns)
    stamps = list(_vouch_for(stamps, turns))
    sure = [stamp for stamp in stamps if stamp.sure]
    asides = [*time_lines, *(stamp.span for stamp in sure), *(numbers if is_dialogue else ())]
    optional = [*(stamp.span for stamp in stamps), *numbers, *_around_turns(text, turns)]
    optional += (heading.span() for heading in _HEADING.finditer(text))
    transcript = set_apart(set_labels_apart(Transcript(text), turns, strays), asides, optional)
    # A stamp in the title, such as the recording's length, is the time of nothing.
    title_end = max((word.end() for word in _WORD.finditer(transcript.spoken, 0, _title_end(text, turns))), default=0)
    segments = tuple(_segments(transcript, spell_alike(turns), [stamp for stamp in sure if stamp.span[0] >= title_end]))
    is_timed = any(segment.start is not None for segment in segments)
    return mark_conventions(replace(transcript, segments=segments, rough=is_timed))


def _move_up(text: str, stamps: Sequence[Stamp], time_lines: Sequence[Span]) -> Iterator[Stamp]:
    """Yield the stamps of ELAN's "TC" lines, each at the start of the paragraph above it, whose time it gives."""
    starts = [paragraph.start() for paragraph in _PARAGRAPH.finditer(text)]
    ends = {end for _, end in time_lines}
    for stamp in stamps:
        if stamp.span[1] in ends:
            start = starts[bisect_right(starts, stamp.span[0]) - 1]
            yield stamp._replace(span=(start, start), sure=True)


def _vouch_for(stamps: Sequence[Stamp], turns: Sequence[Label]) -> Iterator[Stamp]:
    """Yield the stamps, of which those in a sure label are sure too."""
    starts = [turn.span[0] for turn in turns]
    for stamp in stamps:
        place = bisect_right(starts, stamp.span[0]) - 1
        is_in_label = place >= 0 and turns[place].sure and stamp.span[0] <= turns[place].span[1] + 1
        yield stamp._replace(sure=stamp.sure or is_in_label)


def _title_end(text: str, turns: Sequence[Label]) -> int:
    return turns[0].span[0] if turns and len(text[: turns[0].span[0]].split()) <= LONGEST_TITLE_WORDS else 0


def _around_turns(text: str, turns: Sequence[Label]) -> Iterator[Span]:
    """Yield what may be no part of a dialogue: its title, a last short paragraph, and a screenplay's action."""
    if not turns:
        return
    yield from (line.span() for line in _LINE.finditer(text, 0, _title_end(text, turns)))
    for turn, end in zip(turns, [*(turn.span[0] for turn in turns[1:]), len(text)], strict=True):
        if turn.alone or turn is turns[-1]:
            paragraphs = list(_PARAGRAPH.finditer(text, turn.span[1], end))[1:]
            if turn.alone:
                yield from (paragraph.span() for paragraph in paragraphs)
            elif paragraphs and len(paragraphs[-1][0].split()) <= LONGEST_FOOTER_WORDS:
                yield paragraphs[-1].span()
            elif (lines := list(_LINE.finditer(text, turn.span[1], end))[1:]) and _is_footer(text, lines[-1]):
                yield lines[-1].span()


def _is_footer(text: str, line: re.Match[str]) -> bool:
    """Whether a last line is short and follows the end of a sentence, as a wrapped one seldom does."""
    return len(line[0].split()) <= LONGEST_FOOTER_WORDS and text[: line.start()].rstrip().endswith((".", "?", "!"))


def _segments(transcript: Transcript, turns: Sequence[Label], stamps: Sequence[Stamp]) -> Iterator[Segment]:
    """Yield a segment from each label and stamp to the next. A stamp gives the time of the words that follow it."""
    marks: list[Label | Stamp] = sorted([*turns, *_in_order(stamps)], key=lambda mark: mark.span[0])
    if not marks:
        return
    text = transcript.surely_spoken
    segment, has_name = Segment((0, 0)), False
    for mark, (last, first) in zip(marks, pairwise([0, *(mark.span[0] for mark in marks)]), strict=True):
        if _WORD.search(text, last, first) or (has_name and isinstance(mark, Label)):
            yield replace(segment, span=(segment.span[0], first))
            segment, has_name = Segment((first, first), speaker=segment.speaker), False
        if isinstance(mark, Stamp):
            segment = replace(segment, start=mark.start, end=mark.end)
        else:
            # A title belongs to nobody, and `settle_speakers` needs the name to open its segment.
            start = first if segment.speaker is None else segment.span[0]
            segment, has_name = replace(segment, span=(start, start), speaker=mark.name), True
    if has_name or _WORD.search(transcript.spoken, segment.span[0]):
        yield replace(segment, span=(segment.span[0], len(text)))


def _in_order(stamps: Sequence[Stamp]) -> list[Stamp]:
    """Return the stamps without those that are out of step, such as the recording's length in a title."""
    kept: list[Stamp] = []
    for stamp, following in zip(stamps, [*stamps[1:], None], strict=False):
        earliest = kept[-1].start if kept else 0.0
        is_ahead = following is not None and earliest <= following.start < stamp.start
        if stamp.start >= earliest and not is_ahead:
            kept.append(stamp)
    return kept
