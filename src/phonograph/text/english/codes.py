"""Rules for digits that name something: telephone numbers, rooms, versions and network addresses."""

import re

from phonograph.text.english.addresses import is_house_number
from phonograph.text.english.number_words import amount, digits, label, numeral
from phonograph.text.readings import Context, Readings, join, rule
from phonograph.text.tokens import bare

DIALLED = {"call", "called", "code", "dial", "dialed", "dialled", "fax", "isbn", "phone", "pin", "tel", "zip"}
_LABELLED = {
    *("airbus", "apartment", "apt", "boeing", "box", "error", "ext", "extension", "flight", "form", "gate"),
    *("highway", "hwy", "interstate", "rm", "room", "route", "rte", "ste", "suite"),
}
_TELEPHONE = (
    r"(?:\d{1,3}[-.]?)?\(?\d{3}\)?[-./]?\d{3}[-.]\d{4}|\d{3}-(?:\d\d-)?\d{4}|\d{1,3}\(\d{3}|\d{5}-\d{4}"
    r"|(?=(?:-?\d){9})\d+(?:-\d+){2,}|(?<=\+)\d+(?:[-.]\d+){2,}"
)


@rule(rf"(\+?)({_TELEPHONE})(?:(?:x|ext\.?)(\d+))?")
def telephone(match: re.Match[str], context: Context) -> Readings:
    if re.fullmatch(r"\d+0-\d+0|\d{4}(?:-(?:19|20)\d\d)+", match[0]) and "-0" not in match[0]:
        return []  # A range, such as 500-1000, or years.
    return join(read_dialled(match[1] + match[2]), join("extension", numeral(match[3])) if match[3] else "")


@rule(r"(1-8\d\d)-([a-z\d-]*[a-z][a-z\d-]*)")
def spelt_telephone(match: re.Match[str], context: Context) -> Readings:
    runs = re.findall(r"\d+|[A-Za-z]+", match[2])
    return join(read_dialled(match[1]), *(digits(run) if run.isdecimal() else run for run in runs))


def read_dialled(text: str) -> Readings:
    """Read the groups of a telephone number, or one of them."""
    groups = (
        numeral(group) if group == "800" else digits(group) + numeral(group) for group in re.findall(r"\d+", text)
    )
    return join("plus" if text.startswith("+") else "", *groups)


@rule(r"\d{3,4}")
def named(match: re.Match[str], context: Context) -> Readings:
    """Read the number of "call 911", "room 101" or "350 Fifth Ave", which counts nothing."""
    before = bare(context.written(-1)).lower()
    if before in DIALLED and not (context.after.endswith("s") or context.after == "people"):
        return read_dialled(match[0])
    return label(match[0]) if before in _LABELLED or is_house_number(context) else []


@rule(r"(\d{1,3}(?:\.\d{1,3}){3})(?:([:/])(\d{1,5}))?")
def network_address(match: re.Match[str], context: Context) -> Readings:
    groups = match[1].split(".")
    if any(int(group) > 255 or (len(group) > 1 and group[0] == "0") for group in groups):
        return []
    parts = [part for group in groups for part in (["dot", "point"], digits(group) + amount(group))]
    port = join(["colon", "port"] if match[2] == ":" else "slash", label(match[3])) if match[2] else ""
    return join(*parts[1:], port)


@rule(r"(v(?=\d+\.)|(?=\d+\.\d+\.))(\d+(?:\.\d+)+)")
def version(match: re.Match[str], context: Context) -> Readings:
    parts = [part for group in match[2].split(".") for part in (["point", "dot"], numeral(group))]
    return join(["version", "V"] if match[1] else "", *parts[1:])


@rule(r"(0x)([\da-f]+)")
def hexadecimal(match: re.Match[str], context: Context) -> Readings:
    return join(["zero X", "oh X", "hex"], *(digits(mark) if mark.isdecimal() else mark.upper() for mark in match[2]))
