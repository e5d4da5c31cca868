"""How English tokens are read aloud: which rules are asked, and in which order."""

import re
import unicodedata
from collections.abc import Sequence
from re import Match

from phonograph.text import codes, dates, quantities
from phonograph.text.abbreviations import may_be_abbreviation, numbered, read_abbreviation, read_roman
from phonograph.text.numbers import NUMBER, amount, numeral
from phonograph.text.parts import WORD, read_parts
from phonograph.text.readings import SILENT, Context, Readings, apply_rules, distinct, join, rule
from phonograph.text.tokens import LONGEST_WORD, SIGNS, Token, bare, fold, normalize
from phonograph.text.units import CURRENCIES, read_unit

_SAID = rf"(?:[^\W_]|[{re.escape(SIGNS)}])"
# From the first thing that is said to the last: quotes and brackets go; a minus, a point or a percent sign stays.
_CORE = re.compile(rf"(?:(?<![-.])[-.'~<>](?=\.?[\d$£€])|{_SAID})(?:.*(?:{_SAID}|(?<=\bw)/))?|^[<>]$")
_WORD = re.compile(WORD)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_BEFORE_VULGAR_FRACTION = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_LOOK_ALIKES = str.maketrans("–º", "-°", "®™")


def spoken_forms(tokens: Sequence[Token]) -> list[Readings]:
    """Return each token's readings in English, likeliest first; none for a note.

    A reading is plain words. A lone capital in it is a letter to be said by name. The sign of "$ 5" has an empty
    one, since the number says it.

    >>> from phonograph.text import tokenize
    >>> [readings[0] for readings in spoken_forms(tokenize("Up to $260 million!"))]
    ['up', 'to', 'two hundred sixty', 'million dollars']
    """
    return [
        [] if token.is_note else expand(Context(tokens, position)) or [fold(bare(token.text))]
        for position, token in enumerate(tokens)
    ]


def is_plain(text: str) -> bool:
    """Tell whether a token is one word that is read as it is written, whatever its neighbours."""
    word = text if text.isalpha() and text.isascii() else find_core(text)
    if not (word.isalpha() or _WORD.fullmatch(word)):
        return False
    # "in" is inches only with a full stop, and is too common to be looked at each time.
    return text == "in" or not (word.lower() in quantities.AFTER_NUMBERS or may_be_abbreviation(word))


def expand(context: Context) -> Readings:
    """Return the readings of the token at `context`; none if it is one word that is read as it is written."""
    if quantities.detached_sign(context.shift(1)):
        return SILENT
    text = quantities.detached_sign(context) + context.written(0)
    core = find_core(text) if len(text) <= LONGEST_WORD else ""
    readings = _read_digits(core, context) if any(map(str.isdecimal, core)) else []
    readings = readings or _read_letters(core, context)
    return distinct(readings or ([] if _WORD.fullmatch(core) else read_parts(core)))


def find_core(text: str) -> str:
    """Return the part of a token that is read, in plain characters."""
    if text.isascii() and (word := text.rstrip(",.")).isalnum():
        return word
    match = _CORE.search(text if text.isascii() else _simplify(text))
    return match[0] if match else ""


def _simplify(text: str) -> str:
    """Write every kind of digit in ASCII, and undo ligatures and the like."""
    text = _SUPERSCRIPTS.sub(r"^\g<0>", _BEFORE_VULGAR_FRACTION.sub("&", normalize(text)))
    text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).replace("⁄", "/")
    return "".join(map(_simplify_character, text))


def _simplify_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Nd", "Nl", "No"):
        value = unicodedata.numeric(character, 0.5)
        return str(int(value)) if value.is_integer() else ""
    # An accent that no letter has absorbed would cut its word in two.
    return "" if category[0] == "M" else character


def _read_digits(core: str, context: Context) -> Readings:
    if core.isdecimal():
        return apply_rules(_FOR_WHOLE_NUMBERS, core, context)
    return apply_rules(_RULES, core, context) or apply_rules(_LAST_RULES, core, context)


def _read_letters(core: str, context: Context) -> Readings:
    if context.follows_number and (readings := quantities.read_after_number(core, context)):
        return readings
    return (read_roman(core, context) or read_abbreviation(core, context)) if may_be_abbreviation(core) else []


def _read_part(part: str, context: Context) -> Readings:
    return _read_digits(part, context) or read_parts(part)


@rule(r"[-−]([$£€]?\.?\d.*)")
def _negative(match: Match[str], context: Context) -> Readings:
    readings = amount(match[1]) if re.fullmatch(NUMBER, match[1]) else _read_part(match[1], context)
    return join(["minus", "negative", ""], readings)


@rule(r"([$£€¥]?\d[^-]*)-([$£€¥]?\d[^-]*)")
def _range(match: Match[str], context: Context) -> Readings:
    first, last = match[1], match[2]
    # In "$5-10 million" and "1200-1500kg", the currency or the unit is said once, at the end.
    if first[0] in CURRENCIES and last[0].isdecimal():
        first, last = first[1:], first[0] + last
    is_amount = first.isdecimal() and (last[0] in CURRENCIES or read_unit(last.lstrip("0123456789.,"), is_one=False))
    follows_month = bare(context.before).lower() in dates.MONTHS
    starts = amount(first) if is_amount else _read_part(first, context if follows_month else Context())
    ends = _read_part(last, context)
    return join(starts, "to", ends)[:6] + join(starts[0], ["", "through", "minus", "and"], ends[0])


@rule(rf"({NUMBER})([x×:])(\d[^:]*)")
def _product_or_ratio(match: Match[str], context: Context) -> Readings:
    return join(numeral(match[1]), ["to", ""] if match[2] == ":" else ["by", "times"], _read_part(match[3], Context()))


_FOR_WHOLE_NUMBERS = (dates.day_beside_month, codes.area_code, quantities.number)
_RULES = (
    *(dates.day_beside_month, dates.time_of_day, dates.time_with_seconds, dates.decade, dates.short_year),
    *(dates.numeric_date, dates.year_first_date, dates.month_first_date, dates.day_first_date, codes.telephone),
    *(quantities.number, quantities.decimal_comma, quantities.ordinal, quantities.fraction, dates.month_and_day),
    *(quantities.mixed_fraction, quantities.money, quantities.money_with_sign_after, quantities.scaled),
    *(quantities.measure, quantities.multiple, quantities.height, numbered),
)
# These would take telephone numbers, dates and times for their own, so they are asked only when no other answers.
_LAST_RULES = (_negative, codes.dotted, _range, _product_or_ratio)
