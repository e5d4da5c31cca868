"""Rules for digits that name something: telephone numbers, versions and network addresses."""

from re import Match, findall, fullmatch

from phonograph.text.numbers import amount, digits, numeral
from phonograph.text.readings import Context, Readings, join, rule


@rule(r"(\+?)((?:\d{1,3}[-.]?)?\(?\d{3}\)?[-.]?\d{3}[-.]\d{4}(?:-\d+)?|\d{3}-(?:\d\d-)?\d{4}|\d{1,3}\(\d{3})")
def telephone(match: Match[str], context: Context) -> Readings:
    if fullmatch(r"\d{3}-\d\d00", match[0]):
        return []  # A range, such as 500-1000.
    return join("plus" if match[1] else "", *map(_read_group, findall(r"\d+", match[2])))


def _read_group(group: str) -> Readings:
    return numeral(group) if group == "800" else digits(group) + numeral(group)


@rule(r"\d{3}")
def area_code(match: Match[str], context: Context) -> Readings:
    is_code = context.written(0).endswith(")") and fullmatch(r"\d{3}-\d{4}\D*", context.written(1))
    return _read_group(match[0]) if is_code else []


@rule(r"(v?)(\d+(?:\.\d+){2,})")
def dotted(match: Match[str], context: Context) -> Readings:
    groups = match[2].split(".")
    if len(groups) == 4:
        parts = [part for group in groups for part in (["dot", "point"], digits(group) + amount(group))]
    else:
        parts = [part for group in groups for part in (["point", "dot"], numeral(group))]
    return join(["version", "V"] if match[1] else "", *parts[1:])
