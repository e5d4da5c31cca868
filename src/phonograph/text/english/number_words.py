"""English numbers in words."""

import re

from phonograph.text.readings import Readings, distinct, join

NUMBER = r"(?:\d{1,3}(?:,\d{3}(?!\d))+(?:\.\d+)?|\d{1,2}(?:,\d\d)+,\d{3}|\d+(?:\.\d+)?|\.\d+)"
SCALES = ("thousand", "million", "billion", "trillion", "quadrillion")

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_MOST_DIGITS = 3 * (len(SCALES) + 1)


def cardinal(number: int, *, british: bool = False) -> str:
    """Return a number below 10^18; the British say "and" before its tens.

    >>> cardinal(2105, british=True)
    'two thousand one hundred and five'
    """
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10] + (f" {_SMALL[number % 10]}" if number % 10 else "")
    power = (len(str(number)) - 1) // 3
    count, rest = divmod(number, 1000**power if power else 100)
    head = f"{cardinal(count, british=british)} {SCALES[power - 1] if power else 'hundred'}"
    return f"{head}{' and' * (british and rest < 100)} {cardinal(rest, british=british)}" if rest else head


def ordinal(words: str) -> str:
    """Turn "twenty one" into "twenty first"."""
    head, space, last = words.rpartition(" ")
    return head + space + _IRREGULAR_ORDINALS.get(last, last[:-1] + "ieth" if last.endswith("y") else last + "th")


def plural(words: str) -> str:
    """Turn "nineteen eighty" into "nineteen eighties"."""
    return words[:-1] + "ies" if words.endswith("y") else words + ("es" if words.endswith("x") else "s")


def digits(text: str) -> Readings:
    """Read each digit of `text` by itself."""
    words = " ".join(_SMALL[int(character)] for character in text if character.isdecimal())
    return distinct([words, words.replace("zero", "oh")])


def two_digits(number: int) -> str:
    """Read the end of a year or the minutes of a time: 5 is "oh five"."""
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def in_pairs(number: int) -> str:
    """Read three or four digits as a year or a room is read: "nineteen eighty four", "four oh one"."""
    hundreds, rest = divmod(number, 100)
    if number % 1000 == 0:
        return cardinal(number)
    return f"{cardinal(hundreds)} {two_digits(rest) if rest else 'hundred'}"


def year(text: str) -> Readings:
    """Read a year of two or four digits."""
    number = int(text)
    if number < 100:
        return [two_digits(number)]
    paired, whole = [in_pairs(number)], [cardinal(number), cardinal(number, british=True)]
    return distinct([*whole, *paired, *amount(text)] if number % 1000 < 10 else [*paired, *amount(text)])


def amount(text: str) -> Readings:
    """Read a `NUMBER` that counts or measures something."""
    whole, point, decimals = text.replace(",", "").partition(".")
    if not point:
        return _whole_amount(whole)
    tails = digits(decimals) + ([cardinal(int(decimals))] if len(decimals) == 2 and decimals[0] != "0" else [])
    heads = {"": ["", "zero"], "0": ["zero", "", "oh", "nought"]}.get(whole) or _whole_amount(whole)
    readings = join(heads, "point", tails)
    if decimals == "5" and whole.strip("0"):
        readings.append(f"{heads[0]} and a half")
    return readings + heads[:1] if whole and not decimals.strip("0") else readings


def _whole_amount(text: str) -> Readings:
    if len(text) > _MOST_DIGITS:
        return digits(text)
    number = int(text)
    if number < 100:
        return ["zero", "oh"] if number == 0 else [cardinal(number)]
    readings = [cardinal(number), cardinal(number, british=True)]
    if readings[0].startswith("one "):
        readings += ["a" + reading.removeprefix("one") for reading in readings]
    if 1100 <= number < 10_000 and number // 100 % 10:
        hundreds, rest = f"{cardinal(number // 100)} hundred", cardinal(number % 100)
        readings += [f"{hundreds} {rest}", f"{hundreds} and {rest}"] if number % 100 else [hundreds]
    return distinct(readings)


def numeral(text: str) -> Readings:
    """Read a `NUMBER` of which nothing else is known: it may be an amount, a year or a code."""
    if not text.isdecimal() or len(text) == 1:
        return amount(text)
    if text[0] == "0":
        return distinct(digits(text) + (amount(text) if len(text) == 2 else []))
    if len(text) > 4:
        is_round = text.endswith("00")
        return distinct(amount(text) + digits(text) if is_round else digits(text) + amount(text))
    if 1010 <= int(text) < 2100:
        return distinct(year(text) + digits(text))
    return distinct(amount(text) + ([in_pairs(int(text))] if len(text) > 2 else []) + digits(text))


def label(text: str) -> Readings:
    """Read the digits that name a room, a flight or a model: "three twenty"."""
    is_paired = len(text) in (3, 4) and not text.startswith(("0", "200"))
    return distinct([in_pairs(int(text)), *numeral(text)]) if is_paired else numeral(text)


def fraction(top: int, bottom: int) -> Readings:
    """Read a fraction by its parts' names: "three quarters", "a third"."""
    name = ordinal(cardinal(bottom))
    name = name.removeprefix("one ") if not str(bottom)[1:].strip("0") else name
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom, [name])
    if top != 1:
        return join(cardinal(top), ["halves" if name == "half" else plural(name) for name in names])
    return join(["one", "an" if names[0].startswith(("eig", "ele")) else "a"], names) + (
        ["half"] if bottom == 2 else []
    )


def counted(number: str, name: str) -> str:
    """Read "01" hours as "one hour"."""
    return f"{amount(number)[0]} {name}{'s' * (float(number.replace(',', '')) != 1)}"


def is_range(first: str, last: str) -> bool:
    """Tell "5-10" and "1914-18" from a score, such as "3-1", and from numbers that are far apart."""
    low, high = (re.sub(r"^\W+|[,%]|[^\d.]+$", "", text) for text in (first, last))
    if not (low + high).isdecimal() or not (low and high):
        return True
    if len(high) > 2 and high[0] == "0":
        return False
    if len(low) > max(len(high), 2):
        low = low[-len(high) :] if len(high) > 1 or len(low) == 4 else low
    return (len(low), low) < (len(high), high) and len(high) <= len(low) + 1 + high.endswith("00") * 3
