"""What the audio says of a speaker's name that the text left in doubt."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from phonograph.annotation.alignment import Word
from phonograph.annotation.transcript import Transcript


def settle_speakers(words: Sequence[Word], transcript: Transcript) -> list[Word]:
    """Return the words with their speakers put right: a name that was read aloud, as "Monday:" may be, is nobody's.

    Such a name is an optional stretch at the very start of its segment. Whoever spoke before it goes on speaking.
    """
    optional = dict(transcript.optional)
    doubted = {
        start: optional[start]
        for segment in transcript.segments
        if (start := segment.span[0]) in optional
        and segment.speaker is not None
        and segment.speaker.casefold() in transcript.text[start : optional[start]].casefold()
    }
    if not doubted:
        return list(words)
    starts = [segment.span[0] for segment in transcript.segments]
    places = [max(bisect_right(starts, word.span[0]) - 1, 0) for word in words]
    heard = {
        place
        for word, place in zip(words, places, strict=True)
        if word.status == "aligned" and word.span[0] < doubted.get(starts[place], 0)
    }
    speakers: list[str | None] = []
    for place, segment in enumerate(transcript.segments):
        goes_on = place in heard or (place > 0 and segment.speaker == transcript.segments[place - 1].speaker)
        speakers.append((speakers[-1] if speakers else None) if goes_on else segment.speaker)
    return [replace(word, speaker=speakers[place]) for word, place in zip(words, places, strict=True)]
