"""Read a token that no rule knows as a whole, by its runs of letters, its numbers and its symbols."""

import re
from string import ascii_letters

from phonograph.text.english import dates, money, quantities
from phonograph.text.english.number_words import NUMBER, label, numeral
from phonograph.text.english.units import inflect, read_unit
from phonograph.text.readings import Context, Readings, apply_rules, join, parse_table, spell

WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"

_SYMBOLS = parse_table("""
    & = and; % = percent; ‰ = per mille; @ = at; + = plus; × = times | by; ÷ = divided by; ± = plus or minus
    − = minus; < = less than; > = greater than; ≤ = less than or equal to; ≥ = greater than or equal to
    ≈ ~ = about | approximately; ≠ = not equal to | does not equal; √ = square root of | root; ∞ = infinity
    ° = degrees; § = section; ¶ = paragraph; © = copyright; ¢ = cents; # = number | hash; = = equals
    ^ = to the | to the power of; ^2 = squared; ^3 = cubed; / = | slash; . = | dot | point
""") | {sign: [inflect(names[0], is_one=False)] for sign, names in money.CURRENCIES.items() if len(sign) == 1}
_IN_ADDRESSES = _SYMBOLS | parse_table(". = dot; / = slash; : = colon; - = dash |; _ = underscore; ~ = tilde")
_WHOLE = parse_table(
    "C# = C sharp; F# = F sharp; A-Z a-z = A to Z | A Z; &c = et cetera; §§ = sections; .NET = dot net"
)

_RUNS = re.compile(
    rf"\^[23](?!\d)|(?:[$£€¥]|(?<=[<>=≤≥~])|(?!\.)){NUMBER}(?:(?:st|nd|rd|th)(?:'?s)?\b|'?s\b|(?<=\d)[mb]n\b)?|{WORD}|.",
    re.IGNORECASE,
)
_INITIALS_BEFORE_AND = re.compile(r"^[A-Z]{2}(?=&[A-Z]\b)")  # The "AT" of "AT&T" is no word.
_ENDINGS = "com|org|net|edu|gov|info|dev|app|ai|au|ca|ch|co|cn|de|eu|fr|io|jp|nl|ru|tv|uk|csv|docx?|exe|html?|jpe?g"
_ADDRESS = re.compile(rf"://|^www\.|\w@\w|(?:^|\w\w)\.(?:{_ENDINGS}|json|md|mp[34]|pdf|png|py|txt|wav|xml|zip)\b", re.I)
_SPELT_IN_ADDRESSES = re.compile(r"(?i)www|https?|(?!co|go|in|me|my|of|to)[a-z]{2}")


def read_parts(text: str) -> Readings:
    """Return the readings of "R&D", "B-52s" or "ann@example.org"; none if nothing in it is said."""
    runs = _RUNS.findall(_INITIALS_BEFORE_AND.sub(lambda match: spell(match[0]), text))
    if len(runs) == 2 and runs[0] == "#" and runs[1].isalpha():
        return join(["hashtag", ""], _read_word(runs[1]))
    read = _read_in_address if _ADDRESS.search(text) else _read_run
    parts = [read(*neighbours) for neighbours in zip(["", *runs], runs, [*runs[1:], ""], strict=False)]
    return _WHOLE.get(text) or list(filter(None, join(*parts)))


def _read_in_address(before: str, run: str, after: str) -> Readings:
    if _SPELT_IN_ADDRESSES.fullmatch(run):
        return [spell(run), run.lower()] if len(run) == 2 else [spell(run)]
    return _IN_ADDRESSES.get(run) or _read_run("", run, "")


def _read_run(before: str, run: str, after: str) -> Readings:
    if run in _SYMBOLS:
        return ["times"] if run == "×" and before.isalpha() else _SYMBOLS[run]
    if run[0].isalpha():
        # The "km" of "5km-long" is a unit, and the "a" of "once-a-day" is no letter.
        unit = read_unit(run, is_one=after == "-") if before[-1:].isdecimal() and len(run) > 1 else []
        return unit or (["a", "A"] if (before, run) == ("-", "a") else _read_word(run))
    if run.isdecimal():
        is_label = before.isupper() or after == "(" or (len(after) == 1 and after.isupper())
        return label(run) if is_label and len(run) == 3 else numeral(run)
    return _read_number(run) if len(run) > 1 else [""]


def _read_number(run: str) -> Readings:
    rules = [quantities.number, quantities.ordinal, dates.decade, money.price, quantities.scaled]
    number = run.rstrip("'" + ascii_letters)
    return apply_rules(rules, run, Context()) or join(_read_number(number), run.removeprefix(number).replace("'", ""))


def _read_word(word: str) -> Readings:
    """Keep the capitals of what may be an acronym. A lone letter is said by name."""
    return [spell(word) if len(word) == 1 else word.lower() if word.istitle() else word]
