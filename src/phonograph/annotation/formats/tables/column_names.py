"""What the name of a column says that it holds, in a transcript or a manifest."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["start", "end", "duration", "speaker", "text", "other"]

SAMPLES = 0.0  # In place of the seconds of one unit, which only the audio knows.

_UNIT_SECONDS = {
    r"s|secs?|seconds?|ssmsec": 1.0,
    r"ms|msecs?|millis|milliseconds?": 1e-3,
    r"cs|centiseconds?": 1e-2,
    r"us|microseconds?": 1e-6,
    r"mins?|minutes?": 60.0,
    r"samples?": SAMPLES,
}
_TIME = re.compile(
    r"(?:tc|timecode|time|timestamp|seg|segment|utterance|t)??"
    r"(?:(?P<start>start|begin|beg|onset|from|in|tmin|xmin|st|t0|time|timestamp|timecode|tc)"
    r"|(?P<end>end|stop|to|out|tmax|xmax|en|finish)|(?P<offset>offset)|(?P<duration>duration|dur|length))"
    rf"(?:time|timestamp|timecode|tc)?(?:in)?(?:(?P<unit>{'|'.join(_UNIT_SECONDS)})|h*mmss[a-z]*|pal|ntsc)?"
)
_SPEAKER = re.compile(
    r"(?:speaker|spkr?|participant|talker|character|actor|who|tier|name|voice|role)(?:name|id|label)?"
)
_TEXT = re.compile(
    r"text|content|transcript(?:ion)?|utterance|sentence|words?|wrd|annotation|caption|subtitle|dialog(?:ue)?|speech"
)
_OTHER = re.compile(
    r"line|id|index|no|number|(?:audio|wav|file)(?:file|name|path)*|path|channel|lang(?:uage)?|confidence"
)


class ColumnName(NamedTuple):
    """What a column holds, and for times the seconds of one unit, where its name tells."""

    role: Role | None
    unit: float | None = None


@lru_cache(64)
def read_names(names: Sequence[str]) -> tuple[ColumnName, ...]:
    """Return what each name of a header means. An `offset` is an end beside a start, and else a start."""
    letters = [re.sub(r"[\W_]", "", name[:100].casefold()) for name in names]
    times = [_TIME.fullmatch(name) for name in letters]
    has_start = any(time and time["start"] for time in times)
    return tuple(
        _time_name(time, has_start) if time else _other_name(name) for name, time in zip(letters, times, strict=True)
    )


def places_of(names: Sequence[ColumnName], role: Role) -> list[int]:
    """Return the places of the columns that have this role."""
    return [place for place, name in enumerate(names) if name.role == role]


def _time_name(name: re.Match[str], has_start: bool) -> ColumnName:
    unit = next((seconds for unit, seconds in _UNIT_SECONDS.items() if re.fullmatch(unit, name["unit"] or "")), None)
    if name["duration"]:
        return ColumnName("duration", unit)
    return ColumnName("end" if name["end"] or (name["offset"] and has_start) else "start", unit)


def _other_name(name: str) -> ColumnName:
    if _SPEAKER.fullmatch(name):
        return ColumnName("speaker")
    return ColumnName("text" if _TEXT.fullmatch(name) else "other" if _OTHER.fullmatch(name) else None)
