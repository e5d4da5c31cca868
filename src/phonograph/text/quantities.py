"""Rules for numbers that count: plain ones, ordinals, powers, fractions and measures."""

import re
from re import Match

from phonograph.text import numbers
from phonograph.text.money import SCALE_NAMES
from phonograph.text.numbers import NUMBER, SCALES, amount, cardinal
from phonograph.text.readings import Context, Readings, distinct, join, rule, spell
from phonograph.text.tokens import bare
from phonograph.text.units import read_unit

_ROUGHLY = {"about", "almost", "approximately", "estimated", "least", "nearly", "over", "roughly", "some", "than"}
# These stand between a number and its unit.
_BEFORE_UNIT = re.compile(rf"(?:{'|'.join(SCALES)})|(?:(.*/)?(sq|cu|fl)\.?)", re.IGNORECASE)
_INCHES = re.compile(r"""\(?\d\d?(?:[./-][\d/]+|[¼-¾⅐-⅞])?(?:["″]|'')[,.)]*""")
_NO_FRACTIONS = {(9, 11), (24, 7)}
_DEGREES = {"C": ["celsius", "C", "centigrade"], "F": ["fahrenheit", "F"]}


@rule(NUMBER)
def number(match: Match[str], context: Context) -> Readings:
    readings = numbers.numeral(match[0])
    if context.written(0).endswith(("'", "′")) and _is_inches(context.shift(1)):
        return join(amount(match[0]), ["foot", "feet", ""])
    if _is_inches(context):
        return join(amount(match[0]), _read_inches(context, is_one=match[0] == "1"))
    return distinct(amount(match[0]) + readings) if len(match[0]) > 3 and _counts(match[0], context) else readings


def _counts(number: str, context: Context) -> bool:
    """Tell the amount of "1500 kg" or "some 1500 soldiers" from a year or a code."""
    after = context.after
    if after in ("", "in", "K") or number[0] == "0":
        return False
    is_plural = after == "people" or (after.islower() and after[-1] == "s" and len(after) > 3)
    is_amount = is_plural and (len(number) > 4 or context.before.lower() in _ROUGHLY)
    return is_amount or after.lower() in (*SCALES, "percent") or bool(read_unit(after, is_one=False))


def _is_inches(context: Context) -> bool:
    """The mark of `a 27" screen` closes no quotation, since none was opened."""
    if not _INCHES.fullmatch(context.written(0)):
        return False
    return not any(context.written(offset).startswith(('"', '("')) for offset in range(-40, 1))


def _read_inches(context: Context, *, is_one: bool) -> Readings:
    return ["inch", "inches", ""] if is_one or context.describes_noun() else ["inches", "inch", ""]


@rule(r"(\d+),(\d{1,2})")
def decimal_comma(match: Match[str], context: Context) -> Readings:
    whole, part = amount(match[1]), amount(match[2])
    return amount(f"{match[1]}.{match[2]}")[:2] + join(whole, ["", "comma"], part)


@rule(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(st|nd|rd|th)('?s)?")
def ordinal(match: Match[str], context: Context) -> Readings:
    readings = [numbers.ordinal(reading) for reading in amount(match[1]) if reading != "oh"]
    return [reading + "s" * bool(match[3]) for reading in readings] if readings[0].endswith(match[2].lower()) else []


@rule(r"(\d+(?:\.\d+)?)(?:(?-i:e)|E(?=[-+])|[x×*]10\^)([-+−]?\d{1,3})")
def scientific(match: Match[str], context: Context) -> Readings:
    factor, exponent = amount(match[1])[0], int(match[2].replace("−", "-"))
    readings = join(factor, "times ten", _read_exponent(exponent)[:3])
    readings += join(factor, "E", ["minus", "negative"] if exponent < 0 else "", cardinal(abs(exponent)))
    return readings + (join(factor, SCALES[exponent // 3 - 1]) if exponent in (3, 6, 9, 12) else [])


@rule(rf"({NUMBER})\^([-+−]?\d{{1,4}})")
def power(match: Match[str], context: Context) -> Readings:
    exponent = int(match[2].replace("−", "-"))
    return join(amount(match[1])[0], {2: ["squared"], 3: ["cubed"]}.get(exponent, []) + _read_exponent(exponent))


def _read_exponent(exponent: int) -> Readings:
    count = "minus " * (exponent < 0) + cardinal(abs(exponent))
    nth = numbers.ordinal(count)
    readings = [f"to the {nth}", f"to the {count}", f"to the power of {count}", f"to the {nth} power"]
    return distinct(readings + [reading.replace("minus", "negative") for reading in readings[:2]])


@rule(r"(\d{1,15})/(\d{1,15}|\d{1,3}(?:,000){1,3})(?:st|nd|rd|th)?s?")
def fraction(match: Match[str], context: Context) -> Readings:
    top, bottom = int(match[1]), int(match[2].replace(",", ""))
    plain = join(amount(match[1])[0], ["", "over", "out of", "slash"], amount(match[2])[0])
    if bottom < 2:
        return plain[1:] + plain[:1]
    named = numbers.fraction(top, bottom)
    if context.before.lstrip("-−(").isdecimal() and len(context.before) < 4:
        return _read_part_after_whole(top, bottom) + named[:1] + plain[:2]
    if _is_inches(context):
        return join(named, ["inch", "of an inch", "inches"])
    if 90 <= top < 250 and 40 <= bottom < top:  # Blood pressure.
        return join(numbers.label(match[1]), ["over", ""], amount(match[2]))
    # Nobody reads 24/7, 50/50, 80/20 or 05/06 as a fraction.
    is_fraction = (top < bottom or bottom < min(top, 10)) and (top, bottom) not in _NO_FRACTIONS and match[1][0] != "0"
    return named[:4] + plain if is_fraction else plain + named[:1]


@rule(r"(?:(\d{1,4})[&-])?(\d{1,6})/(\d{1,6})(\D.*)?")
def fraction_and_more(match: Match[str], context: Context) -> Readings:
    """Read "1/2lb", "1-1/2" and "3½kg", which reaches the rules as "3&1/2kg"."""
    whole, top, bottom, rest = match[1], int(match[2]), int(match[3]), (match[4] or "").lstrip("-")
    unit = read_unit(rest, is_one=not whole) or (rest.isalpha() and len(rest) > 3 and [rest.lower()])
    if not 0 < top < bottom or (rest and not unit) or not (whole or unit):
        return []
    count = join(amount(whole), _read_part_after_whole(top, bottom)) if whole else numbers.fraction(top, bottom)
    return join(count, unit or (_read_inches(context, is_one=False) if _is_inches(context) else ""))


def _read_part_after_whole(top: int, bottom: int) -> Readings:
    named = [reading for reading in numbers.fraction(top, bottom) if " " in reading]
    return join("and", sorted(named, key=lambda reading: reading.startswith("one ")))


@rule(rf"({NUMBER})(k|m|b|mn|mln|bn|bln|tn|trn)")
def scaled(match: Match[str], context: Context) -> Readings:
    (scale,), letters = SCALE_NAMES[match[2].lower()], spell(match[2])
    if match[2] == "m":
        return join(amount(match[1]), [*read_unit("m", is_one=match[1] == "1")[:2], scale, letters])
    # "221B" is a house and "4K" a screen.
    if match[2].lower() in ("k", "b") and match[1].isdecimal():
        return join(numbers.label(match[1]), [letters, scale])
    return join(amount(match[1]), [scale, letters])


@rule(rf"({NUMBER})(-?)([^\d\s.,-].*)")
def measure(match: Match[str], context: Context) -> Readings:
    unit = read_unit(match[3], is_one=match[1] == "1" or bool(match[2]) or context.describes_noun())
    return join(amount(match[1]), unit) if unit else []


@rule(rf"({NUMBER})[x×]")
def multiple(match: Match[str], context: Context) -> Readings:
    is_compared = context.after.endswith("er") or context.after in ("as", "less", "more", "the")
    return join(amount(match[1]), ["times", "X"] if is_compared else ["X", "times"])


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
    return [numbers.counted(count, name) for count, name in zip(counts, names, strict=False) if count]


def is_counted(context: Context) -> bool:
    """Tell whether a token follows a number, or a word such as "million" or "sq"."""
    before = context.before
    return before[-1:].isnumeric() or bool(_BEFORE_UNIT.fullmatch(before))


def read_counted(word: str, context: Context) -> Readings:
    """Read the "kg" of "5 kg", of "3 million kg" and of "a 5 kg bag"; no readings for what is no unit there."""
    if context.before.endswith("°"):
        return _DEGREES.get(word, [])
    if not is_counted(context):
        return []
    link = _BEFORE_UNIT.fullmatch(context.before)
    if word == "x" and context.after[:1].isdecimal():
        return ["by", "times", "X"]
    if word in ("M", "B", "mn", "mln", "bn", "bln"):
        return [*SCALE_NAMES[word.lower()], spell(word)][:: -1 if word == "B" else 1]
    if word.lower() == "in" and not _is_inch(context):
        return []
    start = -2 if link else -1
    count = bare(context.written(start))
    is_single = count == "1" or (re.fullmatch(r"1/\d+|[¼½]", count) and not context.shift(start).follows_number)
    is_one = link[1] if link and (link[1] or not link[2]) else is_single
    return read_unit(word, is_one=bool(is_one) or context.describes_noun(start))


def _is_inch(context: Context) -> bool:
    """Tell "6 ft 2 in", "a 5 in. nail" and a closing "12 in" from "5 in a row"."""
    if context.written(-2) in ("ft", "ft.", "sq", "cu") or context.before in ("sq", "cu") or context.written(1) == "x":
        return True
    return (
        context.after.islower() if context.written(0) == "in." else not context.written(1) or ")" in context.written(0)
    )
