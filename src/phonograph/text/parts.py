"""Read a token that no rule knows as a whole, by its runs of letters, its numbers and its symbols."""

import re

from phonograph.text import dates, quantities
from phonograph.text.numbers import NUMBER, numeral
from phonograph.text.readings import Context, Readings, apply_rules, join, spell
from phonograph.text.units import CURRENCIES, inflect, parse_table

WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"

_SYMBOLS = parse_table("""
    & = and; % = percent; ‰ = per mille; @ = at; + = plus; × = times | by; ÷ = divided by; ± = plus or minus
    − = minus; < = less than; > = greater than; ≤ = less than or equal to; ≥ = greater than or equal to
    ≈ ~ = about | approximately; ° = degrees; § = section; © = copyright; ¢ = cents; # = number | hash
    = = equals; ^ = to the | to the power of; ^2 = squared; ^3 = cubed; / = | slash; . = | dot | point
""") | {sign: [inflect(currency.main, is_one=False)] for sign, currency in CURRENCIES.items() if len(sign) == 1}
_IN_ADDRESSES = _SYMBOLS | parse_table(". = dot; / = slash; : = colon; - = dash |; _ = underscore; ~ = tilde")
_WORDS = {"C#": ["C sharp"], "F#": ["F sharp"]}

_RUNS = re.compile(rf"\^[23](?!\d)|(?!\.){NUMBER}(?:(?:st|nd|rd|th|'?s)\b)?|{WORD}|.")
_INITIALS_BEFORE_AND = re.compile(r"^[A-Z]{2}(?=&[A-Z]\b)")  # The "AT" of "AT&T" is no word.
_ADDRESS = re.compile(r"://|^www\.|\w@\w|\w\.(?:com|org|net|edu|gov|io|uk|de)\b", re.IGNORECASE)


def read_parts(text: str) -> Readings:
    """Return the readings of "R&D", "B-52s" or "ann@example.org"; none if nothing in it is said."""
    runs = _RUNS.findall(_INITIALS_BEFORE_AND.sub(lambda match: spell(match[0]), text))
    if len(runs) == 2 and runs[0] == "#" and runs[1].isalpha():
        return join(["hashtag", ""], _read_word(runs[1], ""))
    symbols = _IN_ADDRESSES if _ADDRESS.search(text) else _SYMBOLS
    parts = [_read_run(run, before, symbols) for before, run in zip(["", *runs], runs, strict=False)]
    return _WORDS.get(text) or list(filter(None, join(*parts)))


def _read_run(run: str, before: str, symbols: dict[str, Readings]) -> Readings:
    if run[0].isalpha():
        return _read_word(run, before)
    if not run[0].isdecimal():
        return symbols.get(run, [""])
    number = run.rstrip("'sthndr")
    if number == run:
        return numeral(run)
    readings = apply_rules([quantities.ordinal, dates.decade], run, Context())
    return readings or join(numeral(number), run.removeprefix(number).lstrip("'"))


def _read_word(word: str, before: str) -> Readings:
    """Keep the capitals of what may be an acronym. A lone letter is said by name, but not in "once-a-day"."""
    if word == "a" and before == "-":
        return ["a", "A"]
    if len(word) == 1 or word.lower() in ("www", "http", "https"):
        return [spell(word)]
    return [word.lower() if word.istitle() else word]
