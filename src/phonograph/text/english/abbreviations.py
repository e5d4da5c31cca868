"""Rules for words that stand for other words: abbreviations and initials."""

import re

from phonograph.text.english.addresses import is_street
from phonograph.text.english.dates import MONTHS, WEEKDAYS
from phonograph.text.english.number_words import numeral
from phonograph.text.readings import Context, Readings, join, parse_table, rule, spell
from phonograph.text.tokens import bare

_ANYWHERE = parse_table("""
    mr = mister; mrs = missus; jr jnr = junior; sr snr = senior; prof = professor | prof; capt = captain
    lt lieut = lieutenant; sgt = sergeant; cpl = corporal; pvt = private; cmdr cdr = commander; supt = superintendent
    mme = madame; mlle = mademoiselle; msgr = monsignor; esq = esquire; revd = reverend; drs = doctors
    asst = assistant; atty = attorney; mgr = manager; mt = mount; mtn = mountain; ft = fort | feet | featuring
    ave = avenue | ave; blvd = boulevard; rd = road; hwy = highway; pkwy = parkway; ln = lane; rte = route
    sq = square; bldg = building; calif = california; fla = florida
    vs = versus | V S; etc = et cetera; e.g = for example | E G; i.e = I E | that is; cf = compare | C F
    viz = namely | viz; approx = approximately; dept = department; govt = government; assn = association
    univ = university; misc = miscellaneous; intl int'l = international; natl nat'l = national; avg = average
    incl = including; excl = excluding; mfg = manufacturing; qty = quantity; appt = appointment; acct = account
    ph.d phd = P H D; inc = inc | incorporated; ltd = limited; corp = corp | corporation; bros = brothers | bros
    w/ = with; w/o w/out = without; c/o = care of; n/a = N A | not applicable; b/c = because; and/or = and or
""")
_EXACTLY = parse_table("WWI WW1 = world war one; WWII WW2 = world war two; PhDs Ph.D.s = P H D's; aka AKA = A K A")
_TITLES = parse_table("""
    gen = general; col = colonel; maj = major; adm = admiral; brig = brigadier; det = detective; insp = inspector
    rev = reverend; hon = honorable; rt = right; fr = father; sen = senator; sens = senators; rep = representative
    reps = representatives; gov = governor; pres = president; sec = secretary; amb = ambassador; assoc = associate
""")
_BEFORE_NUMBERS = parse_table("""
    no = number; nos = numbers; p pg = page; pp = pages; vol = volume; vols = volumes; ch chap = chapter
    fig = figure; figs = figures; eq = equation; sec = section; art = article; para = paragraph; op = opus
    c ca = circa; apt = apartment; ste = suite; rm = room; ext = extension; tel = telephone; est = established
    pt = part; ep = episode; ver = version; ref = reference
""")
_WITH_STOP = parse_table("Co CO = company | co | county; Ct = court; Pl = place; esp = especially")
_TITLE_OR_STREET = {"dr": ["doctor", "drive"], "st": ["saint", "street"]}
_AFTER_TIMES = re.compile(r"[ap]m|[ecmp][sd]t|gmt|utc|bst|cet|(?-i:[ECMP]T)", re.IGNORECASE)
_TIME = re.compile(r"(?:\d:\d\d|(?:^|\d)[ap]\.?m\.?)$", re.IGNORECASE)
_CLOCK_WORD = re.compile(r"(?i)\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|thirty)$")
_INITIALS = re.compile(r"(?:[a-z]\.)+[a-z]|[ap]\.m\.[a-z]{2,4}", re.IGNORECASE)

# In lower case, the words that some context would have the rules here read as other words.
ABBREVIATIONS = {
    *(*_ANYWHERE, *_TITLES, *_BEFORE_NUMBERS, *_TITLE_OR_STREET, *WEEKDAYS, *MONTHS),
    *map(str.lower, [*_EXACTLY, *_WITH_STOP]),
    *("am", "pm", "est", "edt", "cst", "cdt", "mst", "mdt", "pst", "pdt", "gmt", "utc", "bst", "cet", "v", "b", "d"),
}


def read_abbreviation(word: str, context: Context) -> Readings:
    """Read a word that is given without its full stop; no readings if it stands for itself."""
    key, has_stop = word.lower(), f"{word}." in context.written(0)
    if _AFTER_TIMES.fullmatch(word) and _follows_time(key, context):
        return [spell(word)]
    if word in _EXACTLY:
        return _EXACTLY[word]
    # "LT" and "SR" among lower-case words are letters.
    if word.isupper() and word.isalpha() and not has_stop and not context.after.isupper() and key not in MONTHS:
        return []
    if key in _ANYWHERE:
        return _ANYWHERE[key]
    if key in _TITLE_OR_STREET:
        return _TITLE_OR_STREET[key][:: -1 if is_street(key, context) else 1]
    if _INITIALS.fullmatch(word):
        return [spell(word)]
    return _read_in_date(word, context) or _read_by_neighbours(word, context, has_stop=has_stop)


@rule(rf"({'|'.join(_BEFORE_NUMBERS)})\.(\d+)")
def numbered(match: re.Match[str], context: Context) -> Readings:
    """Read "No.2", which lacks its space."""
    return join(_BEFORE_NUMBERS[match[1].lower()], numeral(match[2]))


def _follows_time(key: str, context: Context) -> bool:
    is_clock = context.follows_number or (_CLOCK_WORD.search(context.before) and context.after not in ("I", "i"))
    return bool(_TIME.search(context.before) or (is_clock and key in ("am", "pm")))


def _read_in_date(word: str, context: Context) -> Readings:
    key, before_number = word.lower(), context.written(1)[:1].isdecimal()
    if key in MONTHS and key != MONTHS[key]:
        day = context.written(-2) if context.before == "of" else context.before
        is_date = before_number or day[:1].isdecimal() or key not in ("jan", "mar", "jun")
        return [MONTHS[key]] if is_date else []
    if key in WEEKDAYS and key != WEEKDAYS[key]:
        is_date = any(bare(context.written(offset)).lower() in MONTHS for offset in (1, 1 + before_number))
        # In "they wed June 5" it is a verb.
        is_day = (is_date or before_number) if word.istitle() else (is_date and word != context.written(0))
        return [WEEKDAYS[key], key] if is_day or key in ("tues", "thurs") else []
    return []


def _read_by_neighbours(word: str, context: Context, *, has_stop: bool) -> Readings:
    key, after = word.lower(), context.after
    if key in _BEFORE_NUMBERS and _is_before_number(key, after) and (has_stop or _is_label(word, context)):
        return [*_BEFORE_NUMBERS[key], key]
    if key in _TITLES and word[0].isupper() and after[:1].isupper() and (has_stop or key in ("col", "maj", "sen")):
        return [*_TITLES[key], key]
    if word == "v" and after[:1].isupper() and (has_stop or context.before.istitle()):
        return ["versus", "V"]
    if word in ("b", "d") and has_stop and re.fullmatch(r"\d{4}", after):
        return ["born" if word == "b" else "died", spell(word)]
    return _WITH_STOP.get(word, []) if has_stop else []


def _is_before_number(key: str, after: str) -> bool:
    return after[:1].isdecimal() or (key in ("vol", "ch", "chap", "pt") and bool(re.fullmatch("[IVX]+", after)))


def _is_label(word: str, context: Context) -> bool:
    """Without a stop, only its capital tells "Fig 3" from a fruit; and "No 5 year old" is no label."""
    if word == "No":
        return not context.shift(1).after.islower()
    return word.istitle() and word not in ("Art", "C", "Ca", "P")
