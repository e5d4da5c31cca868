"""Rules for dates and decades."""

import re
from re import Match

from phonograph.text.english import number_words
from phonograph.text.english.number_words import cardinal, ordinal
from phonograph.text.readings import Context, Readings, distinct, join, rule
from phonograph.text.tokens import bare

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {spelling: month for month in _MONTH_NAMES for spelling in (month, month[:3])} | {"sept": "september"}

WEEKDAYS = {
    spelling: day
    for day in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
    for spelling in (day, day[:3])
} | {"tues": "tuesday", "thur": "thursday", "thurs": "thursday"}

_MONTH, _WEEKDAY = "|".join(MONTHS), "|".join(WEEKDAYS)
_DAY = r"0?[1-9]|[12]\d|3[01]"
_ERAS = {"AD", "BC", "BCE", "CE"}


def _read_date(day: int, month: str, year: str | None, *, day_first: bool) -> Readings:
    nth, years = ordinal(cardinal(day)), number_words.year(year)[:3] if year else ""
    american, british = [f"{month} {nth}", f"{month} the {nth}"], [f"the {nth} of {month}", f"{nth} of {month}"]
    first, second = (british, american) if day_first else (american, british)
    return distinct(join(first[0], years) + join([second[0], first[1], second[1]], years[:1] or ""))


def _read_numeric_date(day: int, month: int, year: str | None, *, day_first: bool) -> Readings:
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return []
    return _read_date(day, _MONTH_NAMES[month - 1], year, day_first=day_first)


@rule(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)")
def numeric_date(match: Match[str], context: Context) -> Readings:
    first, second, year = int(match[1]), int(match[3]), match[4]
    if match[2] == "." and len(year) == 2 and len(match[1] + match[3]) < 4:
        return []  # A version, such as 3.11.12.
    american = _read_numeric_date(second, first, year, day_first=False)
    european = _read_numeric_date(first, second, year, day_first=True)
    plain = join(number_words.numeral(match[1]), number_words.numeral(match[3]), number_words.year(year))
    return distinct(american[:4] + european[: 4 if american else 6] + plain) if american or european else []


@rule(rf"(\d{{4}})([./-])(\d\d?|{_MONTH})\2(\d\d?)")
def year_first_date(match: Match[str], context: Context) -> Readings:
    month = int(match[3]) if match[3].isdecimal() else _MONTH_NAMES.index(MONTHS[match[3].lower()]) + 1
    return _read_numeric_date(int(match[4]), month, match[1], day_first=False)


@rule(r"(\d{1,2})/(\d{1,2})")
def month_and_day(match: Match[str], context: Context) -> Readings:
    first, second = int(match[1]), int(match[2])
    american = _read_numeric_date(second, first, None, day_first=False)
    return american[:1] + _read_numeric_date(first, second, None, day_first=True)[:1]


@rule(month_and_day.pattern)
def announced_day(match: Match[str], context: Context) -> Readings:
    """After "on" or a weekday, "3/15" is a date before it is a fraction."""
    before = bare(context.written(-1)).lower()
    is_announced = (before == "on" and context.after != "of") or WEEKDAYS.get(before) == before
    return month_and_day.read(match, context) if is_announced and match[0] not in ("9/11", "24/7") else []


@rule(rf"(?P<month>{_MONTH})\.?[-/]?(?P<day>\d\d?)(?:[-/](?P<year>\d{{4}}|\d\d))?")
def month_first_date(match: Match[str], context: Context) -> Readings:
    return _read_named_date(match, day_first=False)


@rule(rf"(?P<day>\d\d?)[-/]?(?P<month>{_MONTH})(?:[-/]?(?P<year>\d{{4}}|\d\d))?")
def day_first_date(match: Match[str], context: Context) -> Readings:
    return _read_named_date(match, day_first=True)


def _read_named_date(match: Match[str], *, day_first: bool) -> Readings:
    day, month = int(match["day"]), MONTHS[match["month"].lower()]
    return _read_date(day, month, match["year"], day_first=day_first) if 1 <= day <= 31 else []


@rule(rf"({_DAY})(?:st|nd|rd|th)?(?:-({_DAY})(?:st|nd|rd|th)?)?")
def days_beside_month(match: Match[str], context: Context) -> Readings:
    is_first = _is_month(context.after, context.written(2)) and not context.written(0).endswith(".")
    if not (is_first or _is_month(bare(context.before), context.written(0))):
        return []
    nths = [ordinal(cardinal(int(day))) for day in match.groups() if day]
    days, the_days = " to ".join(nths), " to the ".join(nths)
    if is_first:
        readings = [f"the {the_days} of", f"{the_days} of", days]
        return readings[1:] if context.before.lower() == "the" else readings
    return distinct([days, f"the {the_days}", " through ".join(nths)])


def _is_month(word: str, following: str) -> bool:
    """In "the other 5 may go" it is a verb."""
    return word.lower() in MONTHS and (word not in ("may", "march", "mar") or not following[:1].isalpha())


@rule(r"'?(\d{1,4}|\d{1,3},000)'?s")
def decade(match: Match[str], context: Context) -> Readings:
    """Read "1980s" and any other number in the plural, such as the "747s"."""
    if match[1] == "00":
        return ["two thousands", "noughties"]
    if re.fullmatch("1(00|,?000)", match[1]):
        return [number_words.plural(number_words.amount(match[1])[0].removeprefix("one "))]
    readings = [number_words.plural(reading) for reading in number_words.label(match[1].replace(",", ""))]
    return readings[:1] if match[1].endswith("0") else readings


@rule(r"'(\d\d)")
def short_year(match: Match[str], context: Context) -> Readings:
    return number_words.year(match[1])


@rule(r"\d{3,4}")
def year_of_era(match: Match[str], context: Context) -> Readings:
    neighbours = (bare(context.before), context.after)
    is_year = context.before.lower() == "year" or any(word.replace(".", "") in _ERAS for word in neighbours)
    return number_words.year(match[0]) if is_year and match[0][0] != "0" else []


@rule(r"(1[5-9]\d\d|20\d\d)([-/])(\d\d|\d{4})")
def season(match: Match[str], context: Context) -> Readings:
    """Read "2019/20" and "1914-18"; "2021-03" can only be a month."""
    first, last = number_words.year(match[1]), number_words.year(match[3])
    if (int(match[3]) - int(match[1])) % 100 == 1 or int(match[3]) > int(match[1][-len(match[3]) :]):
        is_plain = match[2] == "-" and len(match[3]) == 4  # It may be a range of amounts.
        return [] if is_plain else join(first[:2], ["to", ""] if match[2] == "-" else ["", "to"], last[:2])
    return join(_MONTH_NAMES[int(match[3]) - 1], first) if 1 <= int(match[3]) <= 12 else []


@rule(rf"(?:(0[1-9]|1[0-2])|({_MONTH})\.?)[-/.]?(?<=\D)((?:19|20)\d\d)")
def month_and_year(match: Match[str], context: Context) -> Readings:
    if match[1] and "." in match[0]:
        return []
    return join(_MONTH_NAMES[int(match[1]) - 1] if match[1] else MONTHS[match[2].lower()], number_words.year(match[3]))


@rule(rf"({_MONTH}|{_WEEKDAY})\.?-({_MONTH}|{_WEEKDAY})")
def named_range(match: Match[str], context: Context) -> Readings:
    first, last = match[1].lower(), match[2].lower()
    names = MONTHS if first in MONTHS else WEEKDAYS
    return join(names[first], ["to", "through", ""], names[last]) if last in names else []
