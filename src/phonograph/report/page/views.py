"""Cut an alignment into passages short enough to draw, and pack it for the page."""

import base64
import json
import math
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from phonograph.annotation import Alignment, Word

LONGEST = 20.0
_SHORTEST = 8.0


class View(NamedTuple):
    """A stretch of a recording, with the mean confidence of its words."""

    start: float
    end: float
    confidence: float


def pack(alignment: Alignment) -> tuple[list[View], str]:
    """Return passages that cover the recording, and all that the page shows of them as deflated JSON in base 64."""
    edges = _edges(alignment)
    groups: list[list[Word]] = [[] for _ in edges[1:]]
    for words in alignment.by_speaker().values():
        for word, time in zip(words, _places(words, alignment.transcript.text), strict=True):
            groups[min(bisect_right(edges, time), len(groups)) - 1].append(word)
    passages = [View(*times, _confidence(words)) for times, words in zip(pairwise(edges), groups, strict=True)]
    content = {
        "speakers": list(alignment.by_speaker()),
        "untranscribed": [(gap.start, gap.end, gap.speaker) for gap in alignment.untranscribed],
        "passages": [
            (passage.start, passage.end, list(map(_word, words)))
            for passage, words in zip(passages, groups, strict=True)
        ],
    }
    return passages, base64.b64encode(zlib.compress(json.dumps(content, separators=(",", ":")).encode())).decode()


def _places(words: list[Word], text: str) -> Iterator[float]:
    """Yield when to show each word. One without times stays with the word before it on its line, or else the next."""
    time, waiting, reached = 0.0, 0, 0
    for word in words:
        starts_line = not reached or text.find("\n", reached, word.span[0]) >= 0
        reached = word.span[1]
        if word.start is None and (waiting or starts_line):
            waiting += 1
            continue
        time = time if word.start is None else word.start
        yield from [time] * (waiting + 1)
        waiting = 0
    yield from [time] * waiting


def _edges(alignment: Alignment) -> list[float]:
    """Cut in the middle of the longest pause within reach."""
    spoken = sorted(entry[:2] for word in alignment.words if (entry := word.entry))
    reached = accumulate((end for _, end in spoken), max, initial=0.0)
    starts = [*(start for start, _ in spoken), alignment.duration]
    pauses = [(end, start) for end, start in zip(reached, starts, strict=True) if end <= start]
    edges = [0.0]
    while alignment.duration - edges[-1] > LONGEST:
        earliest, latest = edges[-1] + _SHORTEST, min(edges[-1] + LONGEST, alignment.duration - _SHORTEST / 2)
        near = pauses[max(bisect_right(pauses, (earliest,)) - 1, 0) : bisect_right(pauses, (latest, math.inf))]
        inside = [
            (max(start, earliest), min(end, latest)) for start, end in near if end >= earliest and start <= latest
        ]
        edges.append(round(fmean(max(inside, key=lambda pause: pause[1] - pause[0], default=(latest,))), 3))
    return [*edges, alignment.duration]


def _confidence(words: list[Word]) -> float:
    scores = [0.0 if word.status == "missing" else word.confidence for word in words if word.status != "note"]
    return fmean([score for score in scores if score is not None] or [1.0])


def _word(word: Word) -> tuple[Any, ...]:
    """Phones tile their word, so each needs only its name and its end, in milliseconds from the word's start."""
    confidence = None if word.confidence is None else round(word.confidence, 2)
    start, end = (None if time is None else round(time, 3) for time in (word.start, word.end))
    phones = [(phone.text, round(1000 * (phone.end - (start or 0)))) for phone in word.phones]
    return word.text, word.status, start, end, confidence, word.guessed, word.speaker, phones
