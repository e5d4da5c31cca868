"""Choose a text's subtitles: its own cues, a cue for each of its lines, or new ones cut at its sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from phonograph.annotation.alignment import Alignment, Word
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.formats.subtitles.line_times import time_lines
from phonograph.annotation.formats.subtitles.new_cues import cut_captions, linger, sentence_captions, wrap
from phonograph.annotation.formats.subtitles.retiming import retime
from phonograph.annotation.formats.subtitles.shown_words import Caption, as_shown, time_all, time_spoken, without_asides
from phonograph.text import find_language

_Shown = tuple[Word, tuple[str, str]]


def make_captions(alignment: Alignment, options: WriteOptions, *, prefers_lines: bool = False) -> list[Caption]:
    """Return the subtitles in order of time. A format for lyrics `prefers_lines`, unless the options say otherwise."""
    transcript = alignment.transcript
    if transcript.cues and options.cues != "sentences":
        return list(_own_captions(alignment))
    # The text of a word tier has a line for each word.
    if options.cues == "lines" or (options.cues is None and prefers_lines and not transcript.pinned):
        captions = _line_captions(alignment, options.line_length, cuts_long_lines=options.cues is None)
        return linger(sorted(captions, key=lambda caption: caption.start), alignment.duration)
    return sentence_captions(alignment, options.line_length)


def _own_captions(alignment: Alignment) -> Iterator[Caption]:
    """Yield the transcript's cues that hold words, retimed."""
    transcript = alignment.transcript
    starts = [start for start, _ in transcript.cue_spans]
    contents: list[list[_Shown]] = [[] for _ in transcript.cues]
    for pair in zip(alignment.words, as_shown(alignment.words, transcript.text), strict=True):
        contents[max(bisect_right(starts, pair[0].span[0]) - 1, 0)].append(pair)
    numbered = tuple(cue._replace(identifier=str(number)) for number, cue in enumerate(transcript.cues))
    for cue in retime(replace(alignment, transcript=replace(transcript, cues=numbered))):
        number = int(cue.identifier)
        words, shown = _unzip(contents[number])
        pieces = tuple(piece._replace(gap=piece.gap[:1]) for piece in time_all(words, shown))
        found = any(word.entry for word in words) and pieces[0].start < cue.end and pieces[-1].end > cue.start
        own = cue._replace(identifier=transcript.cues[number].identifier)
        yield Caption(cue.start, cue.end, pieces, words[0].speaker if words else None, found, own)


def _line_captions(alignment: Alignment, line_length: int, *, cuts_long_lines: bool) -> Iterator[Caption]:
    language = find_language(alignment.language or "en")
    lines = [_unzip(line) for line in _split_lines(alignment)]
    for (words, shown), times in zip(lines, time_lines([words for words, _ in lines], alignment), strict=True):
        found, speaker = any(word.entry for word in words), words[0].speaker
        if times and found and cuts_long_lines and sum(len(text) + 1 for text, _ in shown) - 1 > 2 * line_length:
            parts = cut_captions(time_spoken(words, shown), speaker, line_length, language)
            yield from (part._replace(start=max(part.start, times[0]), end=min(part.end, times[1])) for part in parts)
        elif times:
            yield Caption(*times, wrap(time_all(words, shown), line_length, language), speaker, found)


def _split_lines(alignment: Alignment) -> list[list[_Shown]]:
    """Return the words of each line, and of each speaker on it. The lines of tiers are put in order of time."""
    transcript = alignment.transcript
    words = without_asides(alignment.words, transcript)
    line_ends = [match.start() for match in re.finditer(r"[\r\n]", transcript.text)]
    pairs = zip(words, as_shown(words, transcript.text), strict=True)
    groups = groupby(pairs, lambda pair: (bisect_right(line_ends, pair[0].span[0]), pair[0].speaker))
    lines = [list(line) for _, line in groups]
    if segments := transcript.segments if transcript.tiers else ():
        starts = [segment.span[0] for segment in segments]
        lines.sort(key=lambda line: segments[bisect_right(starts, line[0][0].span[0]) - 1].start or 0.0)
    return lines


def _unzip(pairs: Sequence[_Shown]) -> tuple[list[Word], list[tuple[str, str]]]:
    return [word for word, _ in pairs], [shown for _, shown in pairs]
