"""How English tokens are read aloud: which rules are asked, and in which order."""

import re
from collections.abc import Sequence
from re import Match

from phonograph.text import codes, dates, money, quantities, spaced, times
from phonograph.text.abbreviations import ABBREVIATIONS, numbered, read_abbreviation
from phonograph.text.addresses import DIRECTIONS, read_in_address
from phonograph.text.cores import find_core
from phonograph.text.numbers import NUMBER, amount, is_range, numeral
from phonograph.text.parts import WORD, read_parts
from phonograph.text.readings import SILENT, Context, Readings, apply_rules, distinct, join, parse_table, rule
from phonograph.text.roman import may_be_roman, read_roman
from phonograph.text.tokens import Token, bare, fold, is_cut_off
from phonograph.text.units import UNITS, read_unit

_WORD = re.compile(WORD)
# In lower case, the words whose neighbours may make other words of them.
_CHANGEABLE = ABBREVIATIONS | {
    word.lower() for word in [*UNITS, *money.CURRENCIES, *money.SCALE_NAMES, *DIRECTIONS, *"xcf"]
}
_FOREIGN_NUMBER = re.compile(
    r"""(?<![\d.,'])(?: [1-9]\d{0,2} (?: (?:\.\d{3}){2,} | (?:['_]\d{3})+ | \.\d{3}(?=,\d|€) ) (?:,\d+)?
                      | (?<=€)[1-9]\d{0,2}\.\d{3} | (?<=[$£€])\d+,\d\d? | \d+,\d\d?(?=[^\d,.]) )(?![.,]?\d)""",
    re.VERBOSE,
)
_BETWEEN_NUMBERS = parse_table("x × = by | times; * = times; : = to |; / = out of | over | slash |")
_TO_ENGLISH_MARKS = str.maketrans(".'_,", ",,,.")


def spoken_forms(tokens: Sequence[Token]) -> list[Readings]:
    """Return each token's readings in English, likeliest first; none for a note.

    A reading is plain words. A lone capital in it is a letter to be said by name. The sign of "$ 5" has an empty
    one, since the number says it.

    >>> from phonograph.text import tokenize
    >>> [readings[0] for readings in spoken_forms(tokenize("Up to $260 million!"))]
    ['up', 'to', 'two hundred sixty', 'million dollars']
    """
    return [[] if token.is_note else _read_token(Context(tokens, position)) for position, token in enumerate(tokens)]


def _read_token(context: Context) -> Readings:
    text = context.written(0)
    return ([] if is_plain(text) else expand(context)) or [fold(bare(text))]


def is_plain(text: str) -> bool:
    """Tell whether a token is one word that is read as it is written, whatever its neighbours."""
    word = text if text.isalpha() and text.isascii() else find_core(text)
    if not (word.isalpha() or _WORD.fullmatch(word)):
        return False
    return not (word.lower() in _CHANGEABLE or may_be_roman(word) or (len(word) == 2 and word.isupper()))


def expand(context: Context) -> Readings:
    """Return the readings of the token at `context`; none if it is one word that is read as it is written."""
    text = context.written(0)
    if text == "in" and not quantities.is_counted(context):  # Too common a word to be shown to every rule.
        return []
    if text.lstrip('("“') in money.CURRENCIES and money.detached_sign(context.shift(1)):
        return SILENT
    core = find_core(money.detached_sign(context) + text)
    has_digits = not core.isalpha() and any(map(str.isdecimal, core))
    readings = (has_digits and _read_among_numbers(core, context)) or _read_letters(core, context)
    return distinct(readings or ([] if _WORD.fullmatch(core) else read_parts(core)))


def says_currency(context: Context) -> bool:
    """Tell whether a token says the sign of another, as the last ones of "$ 5" and "$2 million" do."""
    return bool(money.detached_sign(context) or _read_scale(find_core(context.written(0)), context))


def _read_scale(core: str, context: Context) -> Readings:
    return money.read_scale(core, spaced.as_one(context.shift(-1)), context) if context.follows_number else []


def _read_letters(core: str, context: Context) -> Readings:
    if (
        readings := read_in_address(core, context)
        or _read_scale(core, context)
        or quantities.read_counted(core, context)
    ):
        return readings
    if core in money.CURRENCIES and (context.follows_number or context.before in money.SCALE_NAMES):
        return money.read_sign(core, context.before)
    if is_cut_off(context.written(0)):  # "st-" is no street.
        return []
    readings = apply_rules([dates.named_range], core, context) if "-" in core else []
    return readings or (may_be_roman(core) and read_roman(core, context)) or read_abbreviation(core, context)


def _read_among_numbers(core: str, context: Context) -> Readings:
    row = spaced.Row.around(context)
    if row.is_telephone:
        return codes.read_dialled(core)
    grouped = spaced.read_group(row, context, lambda text, context: _read_digits(find_core(text), context))
    if grouped == SILENT:
        return SILENT
    readings = grouped + _read_digits(core, context)
    return readings if not readings or context.gap in (None, " ") else spaced.add_operator(core, readings, context)


def _read_digits(core: str, context: Context) -> Readings:
    if core.isdecimal() and context.after != "€":
        return apply_rules(_FOR_WHOLE_NUMBERS, core, context)
    readings = apply_rules(_FIRST_RULES, core, context) or _read_foreign(core, context)
    return readings + apply_rules(_RULES, core, context) or apply_rules(_LAST_RULES, core, context)


def _read_foreign(core: str, context: Context) -> Readings:
    """Read "€1.000.000", "1'250" and "3,5kg" as they would be written in English."""
    text = core + "€" * (context.written(1).startswith("€") and "," not in core)
    english = _FOREIGN_NUMBER.sub(lambda match: match[0].translate(_TO_ENGLISH_MARKS), text)[: len(core)]
    if english == core:
        return []
    return apply_rules(_RULES, english, context) or apply_rules(_LAST_RULES, english, context)


def _read_part(part: str, context: Context) -> Readings:
    return _read_digits(part, context) or read_parts(part)


@rule(rf"([-+−±~≈<>≤≥])({money.SIGN}?\.?\d.*)")
def _signed(match: Match[str], context: Context) -> Readings:
    is_amount = re.fullmatch(NUMBER, match[2]) and (match[1] in "-−" or len(match[2]) < 5)
    readings = amount(match[2]) if is_amount else _read_part(match[2], context)
    return join(["minus", "negative", ""] if match[1] in "-−" else read_parts(match[1]), readings)


@rule(rf"({money.SIGN}?\.?\d[^-~]*)[-~]({money.SIGN}?\.?\d[^-]*(?:-[a-z]\D*)?)")
def _range(match: Match[str], context: Context) -> Readings:
    first, last = match[1], match[2]
    # In "$5-10 million" and "1200-1500kg", the currency or the unit is said once, at the end.
    if first[0] in money.CURRENCIES and last[0].isdecimal():
        first, last = first[1:], first[0] + last
    unit = last.lstrip("0123456789.,") or context.after
    is_counted = last[0] in money.CURRENCIES or (unit != "in" and read_unit(unit, is_one=False))
    is_amount = first.isdecimal() and (is_counted or (len(first) < len(last) and last.isdecimal()))
    starts = amount(first) if is_amount and first[0] != "0" else _read_part(first, Context())
    ends = (amount(last) if is_amount and last.isdecimal() and last[0] != "0" else []) + _read_part(last, context)
    is_score = not (is_counted or is_range(first, last)) and (first + last).isdecimal()
    words = ["", "to"] if is_score else ["to", ""]
    return join(starts, words[0], ends)[:6] + join(starts[0], [words[1], "through", "minus", "and"], ends[0])


@rule(rf"({NUMBER})\"?([x×*:/])(\d[^:/]*)")
def _product_or_ratio(match: Match[str], context: Context) -> Readings:
    words = _BETWEEN_NUMBERS[match[2].lower()]
    words = words[::-1] if match[2] == ":" and context.before.istitle() else words  # As in "Luke 15:3".
    return join(numeral(match[1]), words, _read_part(match[3], context if match[2] != ":" else Context()))


@rule(r"(GMT|UTC)([-+−].+)")
def _time_zone(match: Match[str], context: Context) -> Readings:
    return join(" ".join(match[1].upper()), _read_part(match[2], Context()))


_FOR_WHOLE_NUMBERS = (
    *(dates.days_beside_month, dates.year_of_era, times.time_of_day, times.military_time),
    *(codes.named, quantities.number),
)
# These have marks that could be taken for those of a number in another language.
_FIRST_RULES = (codes.network_address, codes.telephone, codes.spelt_telephone, codes.hexadecimal)
_RULES = (
    *(dates.days_beside_month, times.time_of_day, times.time_with_seconds, times.stopwatch, times.timestamp),
    *(dates.decade, dates.short_year, dates.season, dates.month_and_year, dates.announced_day, dates.numeric_date),
    *(dates.year_first_date, dates.month_first_date, dates.day_first_date, quantities.number, quantities.decimal_comma),
    *(quantities.ordinal, quantities.scientific, quantities.power, quantities.fraction, dates.month_and_day),
    *(quantities.fraction_and_more, money.price, money.price_before_sign, money.small_change, quantities.scaled),
    *(quantities.height, quantities.measure, quantities.multiple, quantities.coordinate, quantities.duration, numbered),
)
# These would take telephone numbers, dates and times for their own, so they are asked only when no other answers.
_LAST_RULES = (_signed, codes.version, _range, _product_or_ratio, _time_zone)
