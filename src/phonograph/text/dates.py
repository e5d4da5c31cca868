"""Rules for dates, decades and times of day."""

from re import Match

from phonograph.text import numbers
from phonograph.text.numbers import cardinal, ordinal, two_digits
from phonograph.text.readings import Context, Readings, distinct, join, rule, spell
from phonograph.text.tokens import bare

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {spelling: month for month in _MONTH_NAMES for spelling in (month, month[:3])} | {"sept": "september"}

_MONTH = "|".join(MONTHS)
_HALF_DAY = r"(?P<half>[ap]\.?m\b\.?)(?P<zone>[a-z.]{2,6})?"


def _read_date(day: int, month: str, year: str | None, *, day_first: bool) -> Readings:
    nth, years = ordinal(cardinal(day)), numbers.year(year)[:3] if year else ""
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
    plain = join(numbers.numeral(match[1]), numbers.numeral(match[3]), numbers.year(year))
    return distinct(american[:4] + european[: 4 if american else 6] + plain) if american or european else []


@rule(r"(\d{4})([./-])(\d{1,2})\2(\d{1,2})")
def year_first_date(match: Match[str], context: Context) -> Readings:
    return _read_numeric_date(int(match[4]), int(match[3]), match[1], day_first=False)


@rule(r"(\d{1,2})/(\d{1,2})")
def month_and_day(match: Match[str], context: Context) -> Readings:
    first, second = int(match[1]), int(match[2])
    american = _read_numeric_date(second, first, None, day_first=False)
    return american[:1] + _read_numeric_date(first, second, None, day_first=True)[:1]


@rule(rf"(?P<month>{_MONTH})\.?[-/]?(?P<day>\d\d?)(?:[-/](?P<year>\d{{4}}|\d\d))?")
def month_first_date(match: Match[str], context: Context) -> Readings:
    return _read_named_date(match, day_first=False)


@rule(rf"(?P<day>\d\d?)[-/]?(?P<month>{_MONTH})(?:[-/]?(?P<year>\d{{4}}|\d\d))?")
def day_first_date(match: Match[str], context: Context) -> Readings:
    return _read_named_date(match, day_first=True)


def _read_named_date(match: Match[str], *, day_first: bool) -> Readings:
    day, month = int(match["day"]), MONTHS[match["month"].lower()]
    return _read_date(day, month, match["year"], day_first=day_first) if 1 <= day <= 31 else []


@rule(r"(0?[1-9]|[12]\d|3[01])(st|nd|rd|th)?")
def day_beside_month(match: Match[str], context: Context) -> Readings:
    nth = ordinal(cardinal(int(match[1])))
    if _is_month(context.after, context.written(2)) and not context.written(0).endswith("."):
        readings = [f"the {nth} of", f"{nth} of", nth]
        return readings[1:] if context.before.lower() == "the" else readings
    return [nth, f"the {nth}"] if _is_month(bare(context.before), context.written(0)) else []


def _is_month(word: str, following: str) -> bool:
    """In "the other 5 may go" it is a verb."""
    return word.lower() in MONTHS and (word not in ("may", "march", "mar") or following[:1].isdecimal())


@rule(r"'?(\d{1,4})'?s")
def decade(match: Match[str], context: Context) -> Readings:
    """Read "1980s" and any other number in the plural, such as the "747s"."""
    if match[1] == "00":
        return ["two thousands", "noughties"]
    readings = [numbers.plural(reading) for reading in numbers.numeral(match[1])]
    return readings[:1] if match[1].endswith("0") else readings


@rule(r"'(\d\d)")
def short_year(match: Match[str], context: Context) -> Readings:
    return numbers.year(match[1])


@rule(rf"(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.])(?P<minute>[0-5]\d))?(?:{_HALF_DAY})?")
def time_of_day(match: Match[str], context: Context) -> Readings:
    has_half = match["half"] or context.after.lower().replace(".", "")[:5] in ("am", "pm", "amest", "pmest")
    if not (match["half"] or match["mark"] == ":" or (match["mark"] and has_half)):
        return []
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    clock = _read_clock(hour, minute) if minute else _read_full_hour(hour, has_half=bool(has_half))
    return join(clock, spell(match["half"] or ""), spell(match["zone"] or ""))


def _read_full_hour(hour: int, *, has_half: bool) -> Readings:
    name, on_dial = cardinal(hour), cardinal(hour % 12 or 12)
    if has_half:
        return [name, f"{name} o'clock"]
    if not 1 <= hour <= 12:
        return [f"{name} hundred", f"{name} o'clock", f"{on_dial} o'clock", f"{on_dial} {'P' if hour % 24 else 'A'} M"]
    return [f"{name} o'clock", name, f"{name} hundred"]


def _read_clock(hour: int, minute: int) -> Readings:
    on_dial, next_hour = cardinal(hour % 12 or 12), cardinal(hour % 12 + 1)
    offset = min(minute, 60 - minute)
    distances = {15: ["quarter", "a quarter"], 30: ["half"]}.get(offset, [cardinal(offset)])
    relative = join(distances, f"past {on_dial}" if minute <= 30 else f"to {next_hour}")
    plain = join([cardinal(hour), on_dial], two_digits(minute))
    return distinct([*plain, *relative, f"{cardinal(hour)} {cardinal(minute)}"])


@rule(r"(\d{1,2}):([0-5]\d):([0-5]\d)")
def time_with_seconds(match: Match[str], context: Context) -> Readings:
    counts = [int(part) for part in match.groups()]
    hours, minutes, seconds = (
        f"{cardinal(count)} {name}{'s' * (count != 1)}"
        for count, name in zip(counts, ("hour", "minute", "second"), strict=True)
    )
    clock = f"{cardinal(counts[0])} {two_digits(counts[1])} {two_digits(counts[2])}"
    return [*join(hours, minutes, ["and", ""], seconds), clock]
