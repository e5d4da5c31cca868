"""Rules for numbers that count: plain ones, ordinals and powers."""

from re import Match

from phonograph.text.english import number_words
from phonograph.text.english.measures import read_length_mark
from phonograph.text.english.money import SCALE_NAMES
from phonograph.text.english.number_words import NUMBER, SCALES, amount, cardinal
from phonograph.text.english.units import read_unit
from phonograph.text.readings import Context, Readings, distinct, join, rule, spell

_ROUGHLY = {"about", "almost", "approximately", "estimated", "least", "nearly", "over", "roughly", "some", "than"}


@rule(NUMBER)
def number(match: Match[str], context: Context) -> Readings:
    readings = number_words.numeral(match[0])
    if mark := read_length_mark(context, is_one=match[0] == "1"):
        return join(amount(match[0]), mark)
    return distinct(amount(match[0]) + readings) if len(match[0]) > 3 and _counts(match[0], context) else readings


def _counts(number: str, context: Context) -> bool:
    """Tell the amount of "1500 kg" or "some 1500 soldiers" from a year or a code."""
    after = context.after.lower()
    if after in ("", "in", "k") or number[0] == "0":
        return False
    is_plural = after == "people" or (not context.after.istitle() and after[-1] == "s" and len(after) > 3)
    is_amount = is_plural and (len(number) > 4 or context.before.lower() in _ROUGHLY)
    return is_amount or after in (*SCALES, "percent") or bool(read_unit(context.after, is_one=False))


@rule(r"(\d+),(\d{1,2})")
def decimal_comma(match: Match[str], context: Context) -> Readings:
    whole, part = amount(match[1]), amount(match[2])
    return amount(f"{match[1]}.{match[2]}")[:2] + join(whole, ["", "comma"], part)


@rule(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(st|nd|rd|th)('?s)?")
def ordinal(match: Match[str], context: Context) -> Readings:
    readings = [number_words.ordinal(reading) for reading in amount(match[1]) if reading != "oh"]
    return [reading + "s" * bool(match[3]) for reading in readings] if readings[0].endswith(match[2].lower()) else []


@rule(r"(\d+(?:\.\d+)?)(?:e|[x×*]10\^)([-+−]?\d{1,3})")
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
    nth = number_words.ordinal(count)
    readings = [f"to the {nth}", f"to the {count}", f"to the power of {count}", f"to the {nth} power"]
    return distinct(readings + [reading.replace("minus", "negative") for reading in readings[:2]])


@rule(rf"({NUMBER})(k|m|b|mn|mln|bn|bln|tn|trn)")
def scaled(match: Match[str], context: Context) -> Readings:
    (scale,), letters = SCALE_NAMES[match[2].lower()], spell(match[2])
    if match[2] == "m":
        return join(amount(match[1]), [*read_unit("m", is_one=match[1] == "1")[:2], scale, letters])
    # "221B" is a house and "4K" a screen.
    if match[2].lower() in ("k", "b") and match[1].isdecimal():
        return join(number_words.label(match[1]), [letters, scale])
    return join(amount(match[1]), [scale, letters])


@rule(rf"({NUMBER})[x×]")
def multiple(match: Match[str], context: Context) -> Readings:
    is_compared = context.after.lower().endswith("er") or context.after.lower() in ("as", "less", "more", "the")
    return join(amount(match[1]), ["times", "X"] if is_compared else ["X", "times"])
