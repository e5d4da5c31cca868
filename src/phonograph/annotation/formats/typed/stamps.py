"""The time stamps and line numbers of a typed transcript."""

import re
from itertools import pairwise
from typing import NamedTuple

from phonograph.annotation.transcript import Span
from phonograph.files.tables import parse_time

LINE_START = r"(?<![^\r\n])"
LINE_END = r"[ \t\xa0]*+(?![^\r\n])"
# A series that starts under this counts from the start of the recording. Others may be times of day, or verses.
NEAR_ZERO_SECONDS = 60

_CLOCK = r"\d{1,3}:(?:\d\d?:\d\d?:\d{2,3}|(?:\d\d?:\d\d?|\d\d)(?:[.,]\d{1,6}(?![\d:])|-\d(?=#))?)"
_TIME = rf"(?:{_CLOCK}|\d{{1,5}}\.\d{{1,3}} ?s?(?<! ))"
_STAMP = re.compile(
    rf"(?<![^\W_])(?<![:.])(?=[\[(#\d])(?:\((?=\[\d[\d:]+\]\())?(?P<open>[\[(#])?(?P<start>{_TIME})(?: ?[AP]M\b)?"
    rf"(?:(?: {{0,2}}(?P<arrow>-+>|→) {{0,2}}| ?[-–] ?|,)(?P<end>{_TIME}))?(?(open)[\])#]|(?!\w|:\d))"
    r"(?:(?<=\])\(https?://[^\s()]{1,500}\)\)?)?"  # In Markdown, it may be a link.
)
_AT_LINE_EDGE = re.compile(rf"[*_:]*+{LINE_END}")
_LINE_NUMBER = re.compile(rf"{LINE_START}[ \t]*+(\d{{1,5}})[.)]?(?=[ \t\xa0]|{LINE_END})")


class Stamp(NamedTuple):
    """A time as it was typed. It is `sure` if nobody would read it aloud."""

    span: Span
    start: float
    end: float | None
    sure: bool


def find_stamps(text: str) -> list[Stamp]:
    """Return what may be time stamps. A bare "10:30" in the midst of a line is none."""
    if not re.search(r"[:.]\d", text):
        return []
    matches = [match for match in _STAMP.finditer(text) if _stands_out(match)]
    stamps = [
        Stamp(match.span(), _seconds(match["start"]), _seconds(match["end"]) if match["end"] else None, _is_sure(match))
        for match in matches
    ]
    in_order = sum(earlier.start <= later.start for earlier, later in pairwise(stamps))
    has_seconds = all(match["start"].count(":") > 1 for match in matches)
    if len(stamps) > 1 and 2 * in_order >= len(stamps) and (stamps[0].start < NEAR_ZERO_SECONDS or has_seconds):
        return [stamp._replace(sure=True) for stamp in stamps]
    return stamps


def find_line_numbers(text: str, lines: int) -> list[Span]:
    """Return the numbers that count the text's lines, if most of its so many `lines` have one."""
    matches = list(_LINE_NUMBER.finditer(text))
    counted = sum(int(later[1]) == int(earlier[1]) + 1 for earlier, later in pairwise(matches))
    return [(match.start(1), match.end()) for match in matches] if counted and 2 * (counted + 1) > lines else []


def _stands_out(stamp: re.Match[str]) -> bool:
    """Whether it is bracketed, has seconds, starts or ends its line, or is set off by more than a space."""
    before = stamp.string[max(stamp.start() - 4, 0) : stamp.start()]
    is_set_off = before.rstrip(" *_>-")[-1:] in "\r\n\t" or before.endswith("  ")
    if ":" not in stamp["start"]:  # Bare seconds are too like other numbers, and like the pauses of "(0.5)".
        return stamp["open"] == "[" or (is_set_off and bool(stamp["end"]))
    has_seconds = stamp["start"].count(":") > 1
    return bool(stamp["open"] or has_seconds or is_set_off or _AT_LINE_EDGE.match(stamp.string, stamp.end()))


def _is_sure(stamp: re.Match[str]) -> bool:
    if ":" not in stamp["start"] and not stamp["end"]:
        return False
    return stamp["open"] in ("[", "#") or bool(stamp["arrow"]) or stamp["start"].startswith(("00:", "0:"))


def _seconds(time: str) -> float:
    return parse_time(time.replace("-", "."))  # The program f4 writes tenths as 00:01:10-5.
