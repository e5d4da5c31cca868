"""What the audio says of a speaker's name that the text left in doubt."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from phonograph.annotation.alignment import Word
from phonograph.annotation.transcript import Span, Transcript


def settle_speakers(words: Sequence[Word], transcript: Transcript) -> list[Word]:
    """Return the words with their speakers put right: a name that was read aloud, as "Monday:" may be, is nobody's.

    Such a name is an optional stretch that opens its segment. Whoever spoke before it goes on speaking.
    """
    doubted = dict(_doubted_names(transcript))
    if not doubted:
        return list(words)
    starts = [segment.span[0] for segment in transcript.segments]
    places = [max(bisect_right(starts, word.span[0]) - 1, 0) for word in words]
    heard = {
        place
        for word, place in zip(words, places, strict=True)
        if word.status == "aligned" and place in doubted and doubted[place][0] <= word.span[0] < doubted[place][1]
    }
    speakers: list[str | None] = []
    for place, segment in enumerate(transcript.segments):
        goes_on = place in heard or (place > 0 and segment.speaker == transcript.segments[place - 1].speaker)
        speakers.append((speakers[-1] if speakers else None) if goes_on else segment.speaker)
    return [replace(word, speaker=speakers[place]) for word, place in zip(words, places, strict=True)]


def _doubted_names(transcript: Transcript) -> Iterator[tuple[int, Span]]:
    """Yield the place of each segment that has such a name, and the name's characters."""
    optional, text = transcript.optional, transcript.spoken
    for place, segment in enumerate(transcript.segments if optional else ()):
        first = bisect_left(optional, (segment.span[0], 0))
        if segment.speaker is None or first == len(optional) or optional[first][0] >= segment.span[1]:
            continue
        start, end = optional[first]
        is_name = segment.speaker.casefold() in transcript.text[start:end].casefold()
        if is_name and not any(map(str.isalpha, text[segment.span[0] : start])):
            yield place, (start, end)
