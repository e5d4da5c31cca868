"""Tokens with digits: which rules are asked, in which order, and the rules that join what others read."""

import re
from re import Match

from phonograph.text.english import codes, dates, fractions, measures, money, quantities, spaced_numbers, times
from phonograph.text.english.abbreviations import numbered
from phonograph.text.english.fallback import read_parts
from phonograph.text.english.number_words import NUMBER, amount, is_range, numeral
from phonograph.text.english.spoken_part import find_core
from phonograph.text.english.units import read_unit
from phonograph.text.readings import SILENT, Context, Readings, apply_rules, join, parse_table, rule, spell

_FOREIGN_NUMBER = re.compile(
    r"""(?<![\d.,'])(?: [1-9]\d{0,2} (?: (?:\.\d{3}){2,} | (?:['_]\d{3})+ | \.\d{3}(?=,\d|€) ) (?:,\d+)?
                      | (?<=€)[1-9]\d{0,2}\.\d{3} | (?<=[$£€])\d+,\d\d? | \d+,\d\d?(?=[^\d,.]) )(?![.,]?\d)""",
    re.VERBOSE,
)
_BETWEEN_NUMBERS = parse_table("x × = by | times; * = times; : = to |; / = out of | over | slash |")
_TO_ENGLISH_MARKS = str.maketrans(".'_,", ",,,.")


def read_numeric(core: str, context: Context) -> Readings:
    """Return the readings of a token's core that has digits; none if no rule knows it as a whole."""
    row = spaced_numbers.Row.around(context)
    if row.is_telephone:
        return codes.read_dialled(core)
    grouped = spaced_numbers.read_group(row, context, lambda text, context: _read_digits(find_core(text), context))
    if grouped == SILENT:
        return SILENT
    readings = grouped + _read_digits(core, context)
    return (
        readings if not readings or context.gap in (None, " ") else spaced_numbers.add_operator(core, readings, context)
    )


def _read_digits(core: str, context: Context) -> Readings:
    if core.isdecimal():
        return apply_rules(_FOR_WHOLE_NUMBERS, core, context)
    readings = apply_rules(_FIRST_RULES, core, context) or _read_foreign(core, context)
    return (readings + apply_rules(_RULES, core, context)) or apply_rules(_LAST_RULES, core, context)


def _read_foreign(core: str, context: Context) -> Readings:
    """Read "€1.000.000", "1'250" and "3,5kg" as they would be written in English."""
    # A euro sign in the next token tells too that the point of "1.500" parts thousands.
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
        has_cents = re.fullmatch(r"\d+\.\d\d", last) and context.after not in money.SCALE_NAMES
        first, last = first if has_cents else first[1:], first[0] + last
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


@rule(rf"({NUMBER})([-/])({NUMBER})=(.+)")
def _equation(match: Match[str], context: Context) -> Readings:
    operator = ["minus"] if match[2] == "-" else ["divided by", "over"]
    return join(amount(match[1]), operator, amount(match[3]), "equals", _read_part(match[4], context))


@rule(r"([ap]\.?m)\.?-(\d.*)")
def _until(match: Match[str], context: Context) -> Readings:
    """Read the middle of "9 a.m.-5 p.m."."""
    return join(spell(match[1]), ["to", "until"], _read_part(match[2], context))


@rule(r"(GMT|UTC)([-+−].+)")
def _time_zone(match: Match[str], context: Context) -> Readings:
    return join(spell(match[1]), _read_part(match[2], Context()))


_FOR_WHOLE_NUMBERS = (
    *(dates.days_beside_month, dates.year_of_era, times.time_of_day, times.military_time),
    *(codes.named, quantities.number),
)
# These have marks that could be taken for those of a number in another language.
_FIRST_RULES = (codes.network_address, codes.telephone, codes.spelt_telephone, codes.hexadecimal, _equation)
_RULES = (
    *(dates.days_beside_month, times.time_of_day, times.time_with_seconds, times.stopwatch, times.timestamp),
    *(dates.decade, dates.short_year, dates.season, dates.month_and_year, dates.announced_day, dates.numeric_date),
    *(dates.year_first_date, dates.month_first_date, dates.day_first_date, quantities.number, quantities.decimal_comma),
    *(quantities.ordinal, quantities.scientific, quantities.power, fractions.fraction, dates.month_and_day),
    *(fractions.fraction_and_more, money.price, money.price_before_sign, money.small_change, quantities.scaled),
    *(measures.height, measures.measure, quantities.multiple, measures.coordinate, measures.duration, numbered),
)
# These would take telephone numbers, dates and times for their own, so they are asked only when no other answers.
_LAST_RULES = (_signed, codes.version, _range, _product_or_ratio, _time_zone, _until)
