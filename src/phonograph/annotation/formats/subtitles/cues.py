"""The cues of any subtitle file as a transcript."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from phonograph.annotation.formats.typed.conventions import mark_conventions
from phonograph.annotation.formats.typed.spans import set_apart
from phonograph.annotation.formats.typed.turns import name_speakers
from phonograph.annotation.transcript import Cue, Segment, Transcript

# What subtitles for the deaf add at the start of a line: "MARY (V.O.):", "(DOOR SLAMS)", and "(whispering)" alone.
_NAME = r"[A-Z][A-Z\d.']{1,20}(?: [A-Z\d'#]{1,20})?(?: ?\([^()\n]{1,30}\))?:(?!\S)"
_SOUND = r"\([A-Z][^a-z()\n]{2,80}\)"
_FOR_THE_DEAF = re.compile(rf"^[->–— ]*+({_NAME}(?: {_SOUND})?|{_SOUND})", re.MULTILINE)

Voice = tuple[str, str | None]


def read_cues(cues: Sequence[Cue], voices: Iterable[Sequence[Voice]], preamble: str = "") -> Transcript:
    """Return the transcript of cues, given the bare text and the speaker of each voice in each.

    Their times are hints, since subtitles are often out of step.
    """
    texts, segments, offset = [], [], 0
    for number, (cue, own) in enumerate(zip(cues, voices, strict=True)):
        for text, speaker in own:
            texts.append(text)
            segments.append(Segment((offset, offset + len(text)), cue.start, cue.end, speaker, cue=number))
            offset += len(text) + 1
    text = "\n".join(texts)
    transcript = name_speakers(Transcript(text, tuple(segments), rough=True))
    transcript = set_apart(transcript, (aside.span(1) for aside in _FOR_THE_DEAF.finditer(text)))
    return mark_conventions(replace(transcript, cues=tuple(cues), preamble=preamble))
