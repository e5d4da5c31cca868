"""Rules for fractions, and for the pairs of numbers that are written like them."""

from re import Match

from phonograph.text.english import number_words
from phonograph.text.english.measures import read_length_mark
from phonograph.text.english.number_words import amount
from phonograph.text.english.units import read_unit
from phonograph.text.readings import Context, Readings, join, rule

_NO_FRACTIONS = {(9, 11), (24, 7)}


@rule(r"(\d{1,15})/(\d{1,15}|\d{1,3}(?:,000){1,3})(?:st|nd|rd|th)?s?")
def fraction(match: Match[str], context: Context) -> Readings:
    top, bottom = int(match[1]), int(match[2].replace(",", ""))
    plain = join(amount(match[1])[0], ["", "over", "out of", "slash"], amount(match[2])[0])
    if bottom < 2:
        return plain[1:] + plain[:1]
    named = number_words.fraction(top, bottom)
    if context.before.lstrip("-−").isdecimal() and len(context.before) < 4:
        return _read_part_after_whole(top, bottom) + named[:1] + plain[:2]
    if mark := read_length_mark(context, is_one=True):
        return join(named, [*mark, "of an inch"])
    if 90 <= top < 250 and 40 <= bottom < top:  # Blood pressure.
        return join(number_words.label(match[1]), ["over", ""], amount(match[2]))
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
    count = join(amount(whole), _read_part_after_whole(top, bottom)) if whole else number_words.fraction(top, bottom)
    return join(count, unit or read_length_mark(context, is_one=False) or "")


def _read_part_after_whole(top: int, bottom: int) -> Readings:
    named = [reading for reading in number_words.fraction(top, bottom) if " " in reading]
    return join("and", sorted(named, key=lambda reading: reading.startswith("one ")))
