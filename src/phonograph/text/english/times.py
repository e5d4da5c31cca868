"""Rules for times of day, and for what a stopwatch shows."""

from re import Match

from phonograph.text.english import dates
from phonograph.text.english.number_words import cardinal, counted, digits, two_digits
from phonograph.text.readings import Context, Readings, apply_rules, distinct, join, rule, spell

_HALF_DAY = r"(?P<half>[ap]\.?m(?![a-z])\.?|[ap]m(?=[a-z]{2}t)|(?<=:\d\d)[ap])?"
_ZONE = r"(?P<zone>(?:[a-z]\.?){1,3}t|utc|z)?"


@rule(rf"(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.h]?)(?P<minute>[0-5]\d))?{_HALF_DAY}{_ZONE}")
def time_of_day(match: Match[str], context: Context) -> Readings:
    after = context.after.lower().replace(".", "")
    has_half = bool(match["half"]) or after in ("am", "pm") or (after[:2] in ("am", "pm") and after[3:] in ("st", "dt"))
    if not (match["half"] or match["mark"] in (":", "h", "H") or (match["minute"] and has_half)):
        return []
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    clock = _read_clock(hour, minute) if minute else _read_full_hour(hour, is_marked=has_half or after == "o'clock")
    return join(clock, spell(match["half"] or ""), spell(match["zone"] or ""))


def _read_full_hour(hour: int, *, is_marked: bool) -> Readings:
    name, on_dial = cardinal(hour), cardinal(hour % 12 or 12)
    if is_marked:
        return [name, f"{name} o'clock"]
    if not 1 <= hour <= 12:
        readings = [f"{name} hundred", f"{name} o'clock", f"{on_dial} o'clock"]
        return [*readings, f"{on_dial} P M" if hour % 24 else "midnight"]
    return [f"{name} o'clock", name, f"{name} hundred"]


def _read_clock(hour: int, minute: int) -> Readings:
    on_dial, next_hour = cardinal(hour % 12 or 12), cardinal(hour % 12 + 1)
    offset = min(minute, 60 - minute)
    distances = {15: ["quarter", "a quarter"], 30: ["half"]}.get(offset, [cardinal(offset)])
    relative = join(distances, f"past {on_dial}" if minute <= 30 else f"to {next_hour}")
    plain = join([cardinal(hour), on_dial], two_digits(minute))
    return distinct([*plain, *relative, f"{cardinal(hour)} {cardinal(minute)}"])


@rule(r"0(\d)([0-5]\d)")
def military_time(match: Match[str], context: Context) -> Readings:
    minutes = two_digits(int(match[2])) if int(match[2]) else "hundred"
    return join(["oh", "zero"], cardinal(int(match[1])), minutes) if context.after.lower() in ("hours", "hrs") else []


@rule(rf"(\d\d?):([0-5]\d):([0-5]\d){_HALF_DAY}{_ZONE}")
def time_with_seconds(match: Match[str], context: Context) -> Readings:
    hours, minutes, seconds = map(counted, match.groups(), ("hour", "minute", "second"))
    clock = f"{cardinal(int(match[1]))} {two_digits(int(match[2]))} {two_digits(int(match[3]))}"
    readings = [*join(hours, minutes, ["and", ""], seconds), clock]
    return join(readings, spell(match["half"] or ""), spell(match["zone"] or ""))


@rule(r"(\d\d?):([0-5]\d)\.(\d{1,3})")
def stopwatch(match: Match[str], context: Context) -> Readings:
    minutes, seconds, decimals = match.groups()
    clock = join(cardinal(int(minutes)), two_digits(int(seconds)), "point", digits(decimals))
    return [*clock, f"{counted(minutes, 'minute')} {counted(f'{seconds}.{decimals}', 'second')}"]


@rule(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00)?(:\d\d)?(?:\.\d+)?(Z?)")
def timestamp(match: Match[str], context: Context) -> Readings:
    day = apply_rules([dates.year_first_date], match[1], Context())
    time = apply_rules([time_of_day, time_with_seconds], match[2] + (match[3] or ""), Context())
    return join(day, ["at", ""], time, ["", "U T C"] if match[4] else "") if day and time else []
