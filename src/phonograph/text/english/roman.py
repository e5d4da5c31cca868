"""Roman numerals, where they cannot well be the pronoun "I", an initial, or a word such as "mix"."""

import re

from phonograph.text.english.number_words import cardinal, ordinal, year
from phonograph.text.readings import OPENS_SENTENCE, Context, Readings, spell

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_ROMAN = re.compile(r"(?=.)M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_WITH_ENDING = re.compile(r"([IVXL]+)(th|st|nd|rd|'s)")
_LOOKS_ROMAN = re.compile(rf"[IVXLCDM]+|[ivx]+|{_WITH_ENDING.pattern}")
_NUMBERED = re.compile(
    r"(?i)(?:act|annex|apollo|appendix|article|book|bowl|canto|category|chap|chapter|class|division|episode|grade|level"
    r"|mark|mk|part|phase|plate|psalm|scene|schedule|section|stage|table|tier|title|type|vatican|vol|volume|war)s?"
)
_MONARCHS = re.compile(
    r"Alexander|Alfonso|Benedict|Catherine|Charles|Clement|Constantine|Edward|Elizabeth|Ferdinand|Francis|Frederick"
    r"|George|Gregory|Henry|Innocent|James|Leo|Leopold|Louis|Napoleon|Nicholas|Philip|Pius|Richard|Wilhelm|William"
)
_CROWNS = {"Emperor", "Empress", "King", "Pope", "Prince", "Queen", "Sultan", "Tsar"}


def may_be_roman(word: str) -> bool:
    return word[:1] in "IVXLCDMivx" and bool(_LOOKS_ROMAN.fullmatch(word))


def read_roman(word: str, context: Context) -> Readings:
    """Read "VIII", "II's" or "XIXth"; no readings if the word stands for itself."""
    if not (match := _WITH_ENDING.fullmatch(word)):
        return _read_numeral(word, context) if _ROMAN.fullmatch(word.upper()) else []
    if match[2] == "'s":
        return [f"{reading}'s" for reading in read_roman(match[1], context) if reading.islower()]
    return [ordinal(cardinal(_evaluate(match[1])))] if _ROMAN.fullmatch(match[1]) and len(match[1]) > 1 else []


def _evaluate(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    return sum(-value if value < later else value for value, later in zip(values, [*values[1:], 0], strict=True))


def _read_numeral(word: str, context: Context) -> Readings:
    value, before = _evaluate(word), context.before.removesuffix(".")
    number, nth, is_small = cardinal(value), ordinal(cardinal(value)), set(word.upper()) <= set("IVX")
    as_count, as_rank = [number, f"the {nth}"], [f"the {nth}", number, nth]
    if _NUMBERED.fullmatch(before) and (word.isupper() or is_small):
        return as_count if _is_heading_number(word, context) else []
    if not word.isupper():
        return (
            as_count if word in ("ii", "iii", "vii", "viii") or context.written(0) in ("(iv)", "(vi)", "(ix)") else []
        )
    if not is_small:
        is_clear = len(word) > 3 or (len(word) == 3 and word[0] in "XL" and word != "LIV")
        return [*(year(str(value)) if value > 1000 else as_count), spell(word)] if is_clear else []
    if len(word) == 1:
        return as_rank if _is_monarch(word, context) else []
    if context.after.lower() in ("century", "corps", "dynasty", "olympiad"):
        return [nth, number]
    if context.before.istitle() and context.before.isalpha() and not OPENS_SENTENCE.fullmatch(before):
        return [*as_rank, spell(word)]
    return [spell(word), number] if word in ("IV", "XX", "XXX") else [*as_count, spell(word)]


def _is_heading_number(word: str, context: Context) -> bool:
    """Tell "Part I" from "the part I like", and "Class X" or "Appendix C" from a hundred."""
    if word in ("L", "C", "D", "M"):
        return False
    if word not in ("I", "i"):
        return True
    return word == "I" and (context.before.istitle() or (context.before.isupper() and not context.after))


def _is_monarch(letter: str, context: Context) -> bool:
    """In "I told James I would go" and "James V. Forrestal", the letter is no numeral."""
    if not (_MONARCHS.fullmatch(context.before) or (context.before.istitle() and context.written(-2) in _CROWNS)):
        return False
    if letter != "I":
        return not (context.written(0).endswith(".") and context.after.istitle())
    return not context.after.islower() or context.after in ("of", "and", "in", "to", "who", "is")
