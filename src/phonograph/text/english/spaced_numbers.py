"""Numbers that spaces part: "2 500 000", "+44 20 7946 0958" and "5 - 10". Each token says its own share."""

import re
from collections.abc import Callable
from typing import NamedTuple

from phonograph.text.english import money
from phonograph.text.english.codes import DIALLED
from phonograph.text.english.dates import MONTHS
from phonograph.text.english.number_words import SCALES, cardinal, fraction, is_range
from phonograph.text.readings import OPENING_MARKS, SILENT, Context, Readings, join
from phonograph.text.tokens import bare

_SPACES = frozenset(" \u00a0\u2009\u202f")
_GROUPED = re.compile(rf"\W*{money.SIGN}?([1-9]\d{{0,2}}(?: \d{{3}}){{1,{len(SCALES)}}})(?:[.,]\d+)?[^\d-]*", re.ASCII)
_TELEPHONE = re.compile(
    r"(?:\+\d{1,3}|0\d{1,4})\)?(?: \(?\d+\)?(?:-\d+)*){2,6}\D*|0\d{4} \d{6}\D*"
    r"|(?:1 )?\(?\d{3}\)? \d{3}[ -]\d{4}\D*|[3-6]\d{3}(?: \d{4}){3}\D*"
)
_REACH = 8


class Row(NamedTuple):
    """The numbers that stand in a row with one space between them, and one token's place among them."""

    texts: list[str]
    place: int

    @classmethod
    def around(cls, context: Context) -> "Row":
        first = last = 0
        while first > -_REACH and _continues(context.shift(first)):
            first -= 1
        while last < _REACH and _continues(context.shift(last + 1)):
            last += 1
        return cls([context.written(offset) for offset in range(first, last + 1)], -first)

    @property
    def is_telephone(self) -> bool:
        return len(self.texts) > 1 and bool(_TELEPHONE.fullmatch(" ".join(self.texts).lstrip(OPENING_MARKS)))


def _continues(context: Context) -> bool:
    return context.gap in _SPACES and context.written(-1).removesuffix(")")[-1:].isdecimal()


def _find_groups(row: Row, context: Context) -> list[int]:
    """Return the groups of three of a row that is one number."""
    match = len(row.texts) > 1 and _GROUPED.fullmatch(" ".join(row.texts))
    if not match or bare(context.written(-row.place - 1)).lower() in {*MONTHS, *DIALLED}:
        return []
    return [int(group) for group in match[1].split()]


def as_one(context: Context) -> str:
    """Return the number that ends at a token as it would stand without spaces: "$1,500" for "$ 1 500"."""
    row = Row.around(context)
    if not _find_groups(row, context):
        return money.detached_sign(context) + context.written(0)
    return money.detached_sign(context.shift(-row.place)) + ",".join(text.replace(",", ".") for text in row.texts)


def read_group(row: Row, context: Context, read: Callable[[str, Context], Readings]) -> Readings:
    """Read a token's share of "$2 500 000". The last group says the rest of what `read` makes of the whole."""
    if not (groups := _find_groups(row, context)):
        return []
    shares = [
        [cardinal(group), SCALES[len(groups) - 2 - place]] if group else [] for place, group in enumerate(groups[:-1])
    ]
    if not groups[-1]:  # The closing zeros say the last scale.
        next(filter(None, reversed(shares))).pop()
    if row.texts[0].lstrip(OPENING_MARKS).startswith(("-", "−")):
        shares[0].insert(0, "minus")
    if row.place < len(shares):
        return [" ".join(shares[row.place])] if shares[row.place] else SILENT
    said = " ".join(word for share in shares for word in share) + " "
    return [reading.removeprefix(said) for reading in read(as_one(context), context) if reading.startswith(said)]


def add_operator(core: str, readings: Readings, context: Context) -> Readings:
    """Let the second number of "5 - 10" or "3 * 4" say the mark before it, which is no token."""
    before, mark = context.written(-1).lstrip(OPENING_MARKS), (context.gap or "").strip("".join(_SPACES))
    if not context.gap:
        before, mark = before.rstrip("—-"), before[-1:]
    if mark not in ("-", "–", "—", "/", "*") or not before.removesuffix("%")[-1:].isdecimal():
        return readings
    is_sum = context.written(1) == "="
    if mark == "*":
        return join("times", readings)
    if mark == "/":
        plain = join(["divided by", "over"] if is_sum else ["over", "divided by", "out of", ""], readings)
        return plain if is_sum else _read_denominator(before, core) + plain
    if is_sum:
        return join("minus", readings)
    is_span = is_range(before, core) or context.after.lower() in ("am", "pm", "a.m", "p.m")
    return join(["to", "", "through"] if is_span else ["", "to", "minus"], readings)


def _read_denominator(top: str, bottom: str) -> Readings:
    is_proper = (top + bottom).isdecimal() and len(top + bottom) < 9 and 0 < int(top) < int(bottom)
    return [fraction(int(top), int(bottom))[0].removeprefix(f"{cardinal(int(top))} ")] if is_proper else []
