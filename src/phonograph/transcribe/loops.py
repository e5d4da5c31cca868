"""Finding where a decoder got stuck and wrote the same words again and again."""

import re
from collections.abc import Iterator, Sequence

from phonograph.text import bare
from phonograph.transcribe.heard import HeardWord

LONGEST_PERIOD_WORDS = 40
MIN_REPEATED_WORDS = 3  # People say a word two or three times, too.
MOST_COPIES = 20

_ENDLESS = re.compile(rf"(?s)((.{{1,60}}?)\2{{{MOST_COPIES - 1}}})\2+")


def shorten_endless(text: str) -> str:
    """Return the text with no more than twenty copies of anything in a row, so that it can fit its audio."""
    return _ENDLESS.sub(lambda match: match[0] if match[2].isdigit() else match[1], text)


def blank_loops(words: Sequence[HeardWord], text: str) -> str:
    """Return the words' text with spaces for the copies of a phrase that were not spoken.

    People repeat themselves too, and songs do all the time. So a phrase counts as looped only if the aligner missed
    some of its words, and then the copies that fit stay; if none does, the best one.
    """
    dropped: set[int] = set()
    for copies in _repeats([bare(each.word.text).casefold() for each in words]):
        places = [place for copy in copies for place in copy]
        if dropped.isdisjoint(places) and not all(words[place].is_placed for place in places):
            fits = [sum(words[place].fits for place in copy) / len(copies[0]) for copy in copies]
            kept = {fits.index(max(fits)), *(number for number, fit in enumerate(fits) if fit >= 0.5)}
            dropped.update(place for number, copy in enumerate(copies) if number not in kept for place in copy)
    for place in dropped:
        start, end = words[place].word.span
        start, end = start - len(words[place].before), end + len(words[place].after)
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _repeats(words: list[str]) -> Iterator[list[range]]:
    """Yield the places of each copy of every phrase that follows itself, the shortest phrases first."""
    for period in range(1, min(LONGEST_PERIOD_WORDS, len(words) // 2) + 1):
        run = 0
        for stop in range(period, len(words) + 1):
            if stop < len(words) and words[stop] == words[stop - period]:
                run += 1
                continue
            if run >= max(period, MIN_REPEATED_WORDS):
                yield [range(first, min(first + period, stop)) for first in range(stop - run - period, stop, period)]
            run = 0
