"""Making notes of the optional words that were not heard, and giving a note the time of the sound that it names."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from phonograph.align.choices import TranscriptWord
from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.annotation import Interval, Word
from phonograph.annotation.alignment import SoundKind

LONGEST_LAUGH_SECONDS = 5.0  # A longer stretch that sounds like speech is speech, though "[laughs]" stands beside it.


def settle_optional(
    written: Sequence[TranscriptWord], speakers: Sequence[str | None], steps: UnitPath
) -> tuple[list[TranscriptWord], list[str | None], UnitPath]:
    """Return the words, their speakers and the path as if the text had said which of its notes are speech.

    The steps of a sound that a note names now lie between words.
    """
    searched = [place for place, word in enumerate(written) if word.choices]
    heard = {searched[number] for number in set(steps["word"].tolist()) - {BETWEEN}}
    settled: dict[int, TranscriptWord] = {}
    for note, group in groupby(range(len(written)), lambda place: written[place].note):
        places = list(group)
        words = [place for place in places if written[place].sound is None]
        if note is None or heard.intersection(words):
            settled |= {place: written[place] for place in words}
        else:
            settled[places[0]] = TranscriptWord(note.text, note.span, sound=written[places[0]].sound)
    numbers = {place: number for number, place in enumerate(place for place, word in settled.items() if word.choices)}
    steps = steps.copy()
    steps["word"] = np.array([*(numbers.get(place, BETWEEN) for place in searched), BETWEEN])[steps["word"]]
    steps["choice"][steps["word"] == BETWEEN] = BETWEEN
    return list(settled.values()), [speakers[place] for place in settled], steps


def time_named_sounds(
    words: Sequence[Word], named: Sequence[SoundKind | None], sounds: Sequence[Interval]
) -> tuple[list[Word], list[Interval]]:
    """Return the words, with times for the notes that name a sound between their neighbours, and the other sounds."""
    words, taken = list(words), set[int]()
    if not any(named):
        return words, list(sounds)
    starts, next_starts = [sound.start for sound in sounds], [math.inf]
    for word in reversed(words):
        next_starts.append(next_starts[-1] if word.start is None else word.start)
    reached = 0.0
    for place, (word, kind) in enumerate(zip(words, named, strict=True)):
        gap = range(bisect_left(starts, reached), bisect_left(starts, next_starts[len(words) - place]))
        if kind and (fitting := _find_fitting(kind, gap, sounds)):
            words[place] = word = replace(word, start=sounds[fitting[0]].start, end=sounds[fitting[-1]].end)
            taken.update(fitting)
        reached = reached if word.end is None else word.end
    return words, [sound for number, sound in enumerate(sounds) if number not in taken]


def _find_fitting(kind: SoundKind, gap: range, sounds: Sequence[Interval]) -> range:
    """Return the sounds of a gap from the first to the last of this kind, or else the longest that could be of it."""
    if same := [number for number in gap if sounds[number].kind == kind != "speech"]:
        return range(same[0], same[-1] + 1)
    most = LONGEST_LAUGH_SECONDS if kind in ("laughter", "breath") else math.inf
    lengths = {number: sounds[number].end - sounds[number].start for number in gap}
    longest = max((number for number in gap if lengths[number] <= most), key=lengths.__getitem__, default=None)
    return range(0) if longest is None else range(longest, longest + 1)
