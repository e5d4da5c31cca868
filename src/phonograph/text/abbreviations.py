"""Rules for words that stand for other words: abbreviations, initials and Roman numerals."""

import re

from phonograph.text.dates import MONTHS
from phonograph.text.numbers import cardinal, numeral, ordinal, roman_value
from phonograph.text.readings import Context, Readings, join, rule, spell
from phonograph.text.tokens import bare
from phonograph.text.units import parse_table

_ANYWHERE = parse_table("""
    mr = mister; mrs = missus; jr jnr = junior; sr snr = senior; prof = professor | prof; capt = captain
    lt lieut = lieutenant; sgt = sergeant; cpl = corporal; pvt = private; cmdr = commander; supt = superintendent
    mme = madame; mlle = mademoiselle; esq = esquire; revd = reverend; mt = mount; ft = fort | feet | featuring
    ave = avenue | ave; blvd = boulevard; rd = road; hwy = highway; ln = lane; sq = square
    vs = versus | V S; etc = et cetera; e.g = for example | E G; i.e = I E | that is; cf = compare | C F
    viz = namely | viz; approx = approximately; dept = department; govt = government; assn = association
    univ = university; misc = miscellaneous; intl = international; avg = average; ph.d phd = P H D
    inc = inc | incorporated; ltd = limited; corp = corp | corporation; bros = brothers | bros
    w/ = with; w/o = without; c/o = care of; n/a = N A | not applicable; and/or = and or
""")
_TITLES = parse_table("""
    gen = general; col = colonel; maj = major; adm = admiral; rev = reverend; hon = honorable; fr = father
    sen = senator; rep = representative; gov = governor; pres = president
""")
_BEFORE_NUMBERS = parse_table("""
    no = number; nos = numbers; p pg = page; pp = pages; vol = volume; vols = volumes; ch chap = chapter
    fig = figure; figs = figures; eq = equation; sec = section; art = article; para = paragraph; op = opus
    c ca = circa; apt = apartment; ext = extension; tel = telephone; est = established; pt = part
""")
_WEEKDAYS = parse_table("""
    mon = monday; tue tues = tuesday; wed = wednesday; thu thur thurs = thursday; fri = friday; sat = saturday
    sun = sunday
""")
_TITLE_OR_STREET = {"dr": ["doctor", "drive"], "st": ["saint", "street"]}
_WORDS = {*_ANYWHERE, *_TITLES, *_BEFORE_NUMBERS, *_WEEKDAYS, *_TITLE_OR_STREET, *MONTHS, "co", "v", "am", "pm"}

_OPENS_SENTENCE = re.compile(r"The|An?|It|He|She|We|They|I|You|This|That|There|But|And|In|On|At|When|If|Then")
_INITIALS = re.compile(r"(?:[a-z]\.)+[a-z]|[ap]\.m\.[a-z]{2,4}", re.IGNORECASE)
_ROMAN = re.compile(r"M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_NUMBERED = re.compile(
    r"(?i)act|appendix|article|book|bowl|canto|chapter|class|division|episode|grade|level|mark|part|phase|psalm|scene"
    r"|section|stage|table|title|type|vol|volume|war"
)
_MONARCHS = re.compile(
    r"Alexander|Catherine|Charles|Edward|Elizabeth|Francis|Frederick|George|Henry|James|Louis|Napoleon|Nicholas"
    r"|Philip|Richard|Wilhelm|William"
)


def may_be_abbreviation(word: str) -> bool:
    """Tell whether some context would have the rules here read `word` as other words."""
    key = word.lower()
    return (
        key in _WORDS
        or not word.strip("IVXLCDM")
        or not key.strip("ivx")
        or ("." in key and bool(_INITIALS.fullmatch(key)))
    )


def read_abbreviation(word: str, context: Context) -> Readings:
    """Read a word that is given without its full stop; no readings if it stands for itself."""
    key, has_stop = word.lower(), f"{word}." in context.written(0)
    if key in ("am", "pm"):
        return [spell(word)] if context.follows_number else []
    # "LT" and "SR" among lower-case words are letters.
    if word.isupper() and word.isalpha() and not has_stop and not context.after.isupper() and key not in MONTHS:
        return []
    if key in _ANYWHERE:
        return _ANYWHERE[key]
    if key in _TITLE_OR_STREET:
        return _TITLE_OR_STREET[key][:: -1 if _is_street(key, context) else 1]
    if _INITIALS.fullmatch(word):
        return [spell(word)]
    return _read_in_date(word, context) or (_read_with_stop(word, context) if has_stop else [])


@rule(rf"({'|'.join(_BEFORE_NUMBERS)})\.(\d+)")
def numbered(match: re.Match[str], context: Context) -> Readings:
    """Read "No.2", which lacks its space."""
    return join(_BEFORE_NUMBERS[match[1].lower()], numeral(match[2]))


def _is_street(key: str, context: Context) -> bool:
    before, after = context.before, context.after
    has_name = before[:1].isupper() or (before[:1].isdecimal() and not before.isdecimal())
    if not after[:1].isupper() or _OPENS_SENTENCE.fullmatch(after):
        return has_name or (key == "st" and bool(before))
    return key == "st" and has_name and any(context.written(offset)[:1].isdecimal() for offset in (-1, -2))


def _read_in_date(word: str, context: Context) -> Readings:
    key, before_number = word.lower(), context.written(1)[:1].isdecimal()
    if key in MONTHS and key != MONTHS[key]:
        is_date = before_number or context.before[:1].isdecimal() or key not in ("jan", "mar", "jun")
        return [MONTHS[key]] if is_date else []
    if key in _WEEKDAYS and word[0].isupper() and (before_number or bare(context.written(1)).lower() in MONTHS):
        return [_WEEKDAYS[key][0], key] if word.istitle() else []
    return []


def _read_with_stop(word: str, context: Context) -> Readings:
    key, after = word.lower(), context.after
    if key in _BEFORE_NUMBERS and after[:1].isdecimal():
        return _BEFORE_NUMBERS[key]
    if key in _TITLES and word[0].isupper() and after[:1].isupper():
        return _TITLES[key]
    if word == "v" and after[:1].isupper():
        return ["versus", "V"]
    return ["company", "co", "county"] if word in ("Co", "CO") else []


def read_roman(word: str, context: Context) -> Readings:
    """Read a Roman numeral where it cannot well be the pronoun "I", an initial, or a word such as "mix"."""
    if not word or not _ROMAN.fullmatch(word.upper()):
        return []
    number, before = cardinal(roman_value(word.upper())), context.before.removesuffix(".")
    is_small = set(word.upper()) <= set("IVX")
    as_count, as_rank = [number, f"the {ordinal(number)}"], [f"the {ordinal(number)}", number, ordinal(number)]
    if _NUMBERED.fullmatch(before) and (word.isupper() or is_small):
        return as_count if _is_heading_number(word, context) else []
    if not (word.isupper() and is_small):
        return as_count if word in ("ii", "iii", "vii", "viii") else []
    if len(word) == 1:
        is_king = _MONARCHS.fullmatch(context.before) and not (word != "I" and context.written(0).endswith("."))
        return as_rank if is_king and not _starts_clause(word, context) else []
    if context.before.istitle() and context.before.isalpha() and not _OPENS_SENTENCE.fullmatch(before):
        return [*as_rank, spell(word)]
    return [spell(word), number] if word in ("IV", "XX", "XXX") else [*as_count, spell(word)]


def _is_heading_number(word: str, context: Context) -> bool:
    """Tell "Part I" from "the part I like", and "Class X" or "Appendix C" from a hundred."""
    if word in ("L", "C", "D", "M"):
        return False
    if word not in ("I", "i"):
        return True
    return word == "I" and (context.before.istitle() or (context.before.isupper() and not context.after))


def _starts_clause(word: str, context: Context) -> bool:
    """In "I told James I would go", the "I" is no numeral."""
    return word == "I" and context.after.islower() and context.after not in ("of", "and", "in", "to", "who", "is")
