"""The part of a token that is read aloud, in plain characters."""

import re
import unicodedata

from phonograph.text.tokens import LONGEST_WORD, SIGNS, normalize

_SAID = rf"(?:[^\W_]|[{re.escape(SIGNS)}])"
# From the first thing that is said to the last: quotes and brackets go; a minus, a point or a percent sign stays.
_CORE = re.compile(
    rf"(?:(?<![-.])(?:[-.~<>](?=\.?[\d$£€])|'(?=\d\d\W*$)|\.(?=(?:com|NET)\b)|^/(?=[a-z]))|{_SAID})(?:.*(?:{_SAID}|(?<=\bw)/))?|^[<>]$"
)
_TYPED_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "+/-": "±", "->": "→"}
_TYPED_SIGN = re.compile("|".join(map(re.escape, _TYPED_SIGNS)))
_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_BEFORE_VULGAR_FRACTION = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_RAISED_POINT = re.compile("(?<=[0-9])·(?=[0-9])")
_LOOK_ALIKES = str.maketrans("–‒º˚№", "--°°#", "®™")


def find_core(text: str) -> str:
    """Return a token without its edge punctuation, and with its digits in ASCII; "" if it is too long to read."""
    if len(text) > LONGEST_WORD:
        return ""
    if text.isascii() and (word := text.rstrip(",.")).isalnum():
        return word
    text = _TYPED_SIGN.sub(lambda match: _TYPED_SIGNS[match[0]], text if text.isascii() else _simplify(text))
    match = _CORE.search(text)
    return match[0] if match else ""


def _simplify(text: str) -> str:
    """Write every kind of digit in ASCII, and undo ligatures and the like."""
    text = _SUPERSCRIPTS.sub(r"^\g<0>", _BEFORE_VULGAR_FRACTION.sub("&", _RAISED_POINT.sub(".", normalize(text))))
    text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).replace("⁄", "/")
    return "".join(map(_simplify_character, text))


def _simplify_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Nd", "Nl", "No"):
        value = unicodedata.numeric(character, 0.5)
        return str(int(value)) if value.is_integer() else ""
    # An accent that no letter has absorbed would cut its word in two.
    return "" if category[0] == "M" else character
