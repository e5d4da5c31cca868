"""Rules for numbers with units, in one token or in several."""

import re
from re import Match

from phonograph.text.english import number_words
from phonograph.text.english.money import SCALE_NAMES
from phonograph.text.english.number_words import NUMBER, SCALES, amount, cardinal
from phonograph.text.english.units import read_unit
from phonograph.text.readings import Context, Readings, join, rule
from phonograph.text.tokens import bare

# These stand between a number and its unit.
_BEFORE_UNIT = re.compile(rf"(?P<scale>{'|'.join(SCALES)})|(?P<rate>.*/)?(?:sq|cu|fl)\.?", re.IGNORECASE)
_INCHES = re.compile(r"""\(?\d\d?(?:[./-][\d/]+|[¼-¾⅐-⅞])?(?:["″]|'')[,.)]*""")
_DEGREES = {"C": ["celsius", "C", "centigrade"], "F": ["fahrenheit", "F"]}
_LONGEST_QUOTATION = 40


@rule(rf"({NUMBER})(-?)([^\d\s.,-].*)")
def measure(match: Match[str], context: Context) -> Readings:
    unit = read_unit(match[3], is_one=match[1] == "1" or bool(match[2]) or context.describes_noun())
    return join(amount(match[1]), unit) if unit else []


@rule(r"(\d)(?:['′]|ft)-?(\d{1,2})(?:in)?")
def height(match: Match[str], context: Context) -> Readings:
    feet, inches = cardinal(int(match[1])), cardinal(int(match[2]))
    return [f"{feet} foot {inches}", f"{feet} feet {inches} inches", f"{feet} {inches}", f"{feet} feet {inches}"]


@rule(rf"(\d{{1,3}})°(\d\d?)['′](?:({NUMBER})(?:[\"”]|''|′′)?)?([NSEW]?)")
def coordinate(match: Match[str], context: Context) -> Readings:
    side = {"N": "north", "S": "south", "E": "east", "W": "west"}.get(match[4].upper(), "")
    return join(*_count_off(match.groups(), ("degree", "minute", "second")), side)


@rule(r"(?:(\d\d?)h(?:rs?)?)?(?:(\d\d?)m(?:ins?)?)(?:(\d\d?)s)?")
def duration(match: Match[str], context: Context) -> Readings:
    parts = _count_off(match.groups(), ("hour", "minute", "second"))
    return join(*parts[:-1], ["", "and"], parts[-1]) if len(parts) > 1 else []


def _count_off(counts: tuple[str | None, ...], names: tuple[str, ...]) -> list[str]:
    return [number_words.counted(count, name) for count, name in zip(counts, names, strict=False) if count]


def is_counted(context: Context) -> bool:
    """Tell whether a token follows a number, or a word such as "million" or "sq"."""
    before = context.before
    return before[-1:].isnumeric() or bool(_BEFORE_UNIT.fullmatch(before))


def read_counted(word: str, context: Context) -> Readings:
    """Read the "kg" of "5 kg", of "3 million kg" and of "a 5 kg bag"; no readings for what is no unit there."""
    if context.before.endswith("°"):
        return _DEGREES.get(word, [])
    if not is_counted(context) or (word.lower() == "in" and not _is_inch(context)):
        return []
    if word in ("x", "X") and context.after[:1].isdecimal():
        return ["by", "times", "X"]
    if word in ("M", "B"):
        return [word, *SCALE_NAMES[word.lower()]]
    if word.lower() in ("mn", "mln", "bn", "bln"):
        return SCALE_NAMES[word.lower()]
    return read_unit(word, is_one=_is_singular(context))


def _is_singular(context: Context) -> bool:
    """A unit is so after "1", "1/2", "1 sq" and "$9/sq", and before a noun."""
    link = _BEFORE_UNIT.fullmatch(context.before)
    start = -2 if link else -1
    if context.describes_noun(start) or (link and link["rate"]):
        return True
    count = "" if link and link["scale"] else bare(context.written(start))
    return count == "1" or (bool(re.fullmatch(r"1/\d+|[¼½]", count)) and not context.shift(start).follows_number)


def _is_inch(context: Context) -> bool:
    """Tell "6 ft 2 in", "a 5 in. nail" and a closing "12 in" from "5 in a row"."""
    if bare(context.written(-2)) == "ft" or context.before in ("sq", "cu") or context.written(1) in ("x", ""):
        return True
    return context.written(0)[2:3] in (".", ")")


def read_length_mark(context: Context, *, is_one: bool) -> Readings:
    """Read the mark of `a 27" screen`, or those of `5' 11"`; no readings if a token has none."""
    if context.written(0).endswith(("'", "′")) and _has_inch_mark(context.shift(1)):
        return ["foot", "feet", ""]
    if not _has_inch_mark(context):
        return []
    return ["inch", "inches", ""] if is_one or context.describes_noun() else ["inches", "inch", ""]


def _has_inch_mark(context: Context) -> bool:
    """It is none if it may close a quotation."""
    if not _INCHES.fullmatch(context.written(0)):
        return False
    return not any(context.written(offset).startswith(('"', '("', "“")) for offset in range(-_LONGEST_QUOTATION, 0))
