"""What the audio says of a speaker's name that the text left in doubt."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from phonograph.annotation.alignment import Word
from phonograph.annotation.transcript import Span, Transcript


def settle_speakers(words: Sequence[Word], transcript: Transcript) -> list[Word]:
    """Return the words with their speakers put right: a name that was read aloud, as "Monday:" may be, is nobody's.

    Such a name is an optional stretch that opens its segment, and whoever spoke before it goes on speaking. A short
    name fits many a stray sound, so it counts as read aloud only if it is heard at most of its places.
    """
    if not (doubted := dict(_doubted_names(transcript))):
        return list(words)
    segments = transcript.segments
    starts = [segment.span[0] for segment in segments]
    places = [max(bisect_right(starts, word.span[0]) - 1, 0) for word in words]
    in_name = [_overlap(word.span, doubted.get(place, (0, 0))) for word, place in zip(words, places, strict=True)]
    heard = {place for word, place, own in zip(words, places, in_name, strict=True) if own and word.status == "aligned"}
    written, said = (Counter(segments[place].speaker for place in group) for group in (doubted, heard))
    read_aloud = {name for name in said if 2 * said[name] > written[name]}
    speakers: list[str | None] = []
    for segment in segments:
        speakers.append((speakers[-1] if speakers else None) if segment.speaker in read_aloud else segment.speaker)
    return [
        Word(word.text, word.span, "note", speaker=speakers[place], channel=word.channel)
        if own and segments[place].speaker not in read_aloud
        else replace(word, speaker=speakers[place])
        for word, place, own in zip(words, places, in_name, strict=True)
    ]


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _doubted_names(transcript: Transcript) -> Iterator[tuple[int, Span]]:
    """Yield the place of each segment that has such a name, and the name's characters."""
    optional = transcript.optional
    for place, segment in enumerate(transcript.segments if optional else ()):
        first = bisect_left(optional, (segment.span[0], 0))
        if segment.speaker is None or first == len(optional) or optional[first][0] >= segment.span[1]:
            continue
        start, end = optional[first]
        is_name = transcript.text[start:end].casefold().lstrip("*_[").startswith(segment.speaker.casefold())
        if is_name and not any(map(str.isalpha, transcript.spoken[segment.span[0] : start])):
            yield place, (start, end)
