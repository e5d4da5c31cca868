"""Cut an alignment into views that are short enough to draw, and pack it for the page."""

import base64
import json
import math
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from phonograph.annotation import DOUBTFUL, Alignment, Word

LONGEST_SECONDS = 20.0
SHORTEST_SECONDS = 8.0
BRIDGED_SECONDS = 2.0  # A manifest's segments that lie closer together share a view.
MISSING_WORDS_SHOWN = 25  # At each end of a longer run of them, as when the audio is one chapter of a book.

Stretch = tuple[float, float]


class View(NamedTuple):
    """A stretch of a recording, with the least confidence of anything in it."""

    start: float
    end: float
    confidence: float


class _Placed(NamedTuple):
    """A word, and the time at which to show it: its start, or for a word without times the place where it belongs."""

    word: Word
    time: float


def selected_stretches(alignment: Alignment) -> list[Stretch]:
    """Return the parts of the recording that a page may hold, in order: a manifest's segments, or else all of it."""
    transcript = alignment.transcript
    if transcript.rough or transcript.tiers or not transcript.segments:
        return [(0.0, alignment.duration)]
    clip = alignment.clip
    times = (
        (clip(each.start or 0.0), clip(math.inf if each.end is None else each.end)) for each in transcript.segments
    )
    return _join(sorted(times), 0.0)


def channels_of(alignment: Alignment) -> list[int | None]:
    """Return the audio channels on which the words were sought. None stands for the mix of all."""
    return list(dict.fromkeys(word.channel for word in alignment.words if word.status != "note")) or [None]


def pack(alignment: Alignment) -> tuple[list[View], str]:
    """Return the views, and all that the page shows of them as deflated JSON in base 64."""
    parts, pauses = _join(selected_stretches(alignment), BRIDGED_SECONDS), _pauses(alignment)
    stretches = [view for part in parts for view in _cut(part, pauses)]
    starts, channels = [start for start, _ in stretches], channels_of(alignment)
    groups: list[list[_Placed]] = [[] for _ in stretches]
    for placed in _in_turns(alignment):
        groups[max(bisect_right(starts, placed.time) - 1, 0)].append(placed)
    lowest = [_lowest(group) for group in groups]
    for sound in alignment.untranscribed:
        for number in range(max(bisect_right(starts, sound.start) - 1, 0), bisect_right(starts, sound.end)):
            lowest[number] = min(lowest[number], DOUBTFUL / 2 if sound.kind == "speech" else 1.0)
    content = {
        "speakers": list(alignment.by_speaker()),
        "channels": channels,
        "sounds": [(sound.start, sound.end, sound.speaker, sound.kind) for sound in alignment.untranscribed],
        "views": [(*stretch, [*map(_word, group)]) for stretch, group in zip(stretches, groups, strict=True)],
    }
    return [View(*stretch, least) for stretch, least in zip(stretches, lowest, strict=True)], deflate(content)


def deflate(content: object) -> str:
    """Return JSON, deflated and in base 64."""
    return base64.b64encode(zlib.compress(json.dumps(content, separators=(",", ":")).encode())).decode()


def _join(stretches: Iterable[Stretch], gap: float) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in stretches:
        if joined and start <= joined[-1][1] + gap:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _in_turns(alignment: Alignment) -> list[_Placed]:
    """Return the words line by line, the lines in order of time, without the speakers' names that the text has."""
    lines = [
        line
        for speaker, words in alignment.by_speaker().items()
        for line in _lines([word for word in words if not _names(word, speaker)], alignment.transcript.text)
    ]
    lines.sort(key=lambda line: (line[0].time, line[0].word.span))
    return list(_shorten_missing(placed for line in lines for placed in line))


def _names(word: Word, speaker: str | None) -> bool:
    return bool(speaker) and word.status == "note" and word.start is None and str(speaker).lower() in word.text.lower()


def _lines(words: list[Word], text: str) -> Iterator[list[_Placed]]:
    """Yield one speaker's lines. A word without times stands after the word before it on its line, or else the next."""
    breaks = accumulate((text.find("\n", one.span[1], other.span[0]) >= 0 for one, other in pairwise(words)), initial=0)
    time = 0.0
    for _, numbered in groupby(zip(breaks, words, strict=False), key=lambda pair: pair[0]):
        line, placed = [word for _, word in numbered], []
        time = next((word.start for word in line if word.start is not None), time)
        for word in line:
            placed.append(_Placed(word, time if word.start is None else word.start))
            time = time if word.end is None else word.end
        yield placed


def _shorten_missing(words: Iterable[_Placed]) -> Iterator[_Placed]:
    for is_unplaced, group in groupby(words, key=lambda placed: placed.word.start is None):
        run = list(group)
        if is_unplaced and (hidden := len(run) - 2 * MISSING_WORDS_SHOWN) > MISSING_WORDS_SHOWN:
            last = run[MISSING_WORDS_SHOWN - 1]
            ellipsis = Word(f"… {hidden:,} more …", last.word.span, "note", speaker=last.word.speaker)
            run[MISSING_WORDS_SHOWN:-MISSING_WORDS_SHOWN] = [_Placed(ellipsis, last.time)]
        yield from run


def _cut(part: Stretch, pauses: list[Stretch]) -> list[Stretch]:
    """Return the views of one part of a recording, each cut in the middle of the longest pause within reach."""
    edges, stop = [part[0]], part[1]
    while stop - edges[-1] > LONGEST_SECONDS:
        earliest, latest = edges[-1] + SHORTEST_SECONDS, min(edges[-1] + LONGEST_SECONDS, stop - SHORTEST_SECONDS / 2)
        near = pauses[max(bisect_right(pauses, (earliest,)) - 1, 0) : bisect_right(pauses, (latest, math.inf))]
        inside = [
            (max(start, earliest), min(end, latest)) for start, end in near if end >= earliest and start <= latest
        ]
        edges.append(round(fmean(max(inside, key=lambda pause: pause[1] - pause[0], default=(latest,))), 3))
    return list(pairwise([*edges, stop]))


def _pauses(alignment: Alignment) -> list[Stretch]:
    spoken = sorted(entry[:2] for word in alignment.words if (entry := word.entry))
    reached = accumulate((end for _, end in spoken), max, initial=0.0)
    starts = [*(start for start, _ in spoken), alignment.duration]
    return [(end, start) for end, start in zip(reached, starts, strict=True) if end <= start]


def _lowest(words: list[_Placed]) -> float:
    scores = (0.0 if word.status == "missing" else word.confidence for word, _ in words if word.status != "note")
    return min((score for score in scores if score is not None), default=1.0)


def _word(placed: _Placed) -> tuple[Any, ...]:
    """A phone's times are in milliseconds from its word's start, which packs well."""
    word, start = placed.word, round(placed.time, 3)
    confidence = None if word.confidence is None else math.floor(round(100 * word.confidence, 6)) / 100
    phones = [
        (phone.text, round(1000 * (phone.start - start)), round(1000 * (phone.end - start))) for phone in word.phones
    ]
    end = None if word.end is None else round(word.end, 3)
    return word.text, word.status, start, end, confidence, word.guessed, word.speaker, word.channel, phones
