"""English words that the dictionary lacks or has in another guise: acronyms, inflections, cut-offs and stutters."""

import re
import unicodedata
from collections.abc import Iterator

from phonograph.g2p.guesser.letters import romanize
from phonograph.g2p.lookup import WordLookup
from phonograph.g2p.phoneset import strip_stress
from phonograph.g2p.variants import Phones, Variants
from phonograph.text import bare, fold, is_cut_off
from phonograph.text.readings import Context, Readings, distinct, join, spell
from phonograph.text.tokens import CAMEL_CASE

# In a reading, these words change the end of the word before them. No token can give such a word.
S_ENDING, CUT_OFF = "<s>", "<cut>"

_ONSET = r"[bcfgkps]l|[bcdfgkptw]r|[cgkprstwz]h|s[ckmnpqtw]|s[cpt]r|sch|[cst]hr|[dt]w|kn|[^aeiou]"
_CODA = r"[lmnr]?(?:[^aeiouhjqw]|ck|[cgpst]h|[cfps]t|s[kp]|ff|ss|tt|zz|tch|tz|ght|w|h)?s?"
_PRONOUNCEABLE = re.compile(rf"(?:{_ONSET})?[aeiouy]{{1,3}}(?:[^aeiouy]{{1,4}}[aeiouy]{{1,3}})*{_CODA}")
_VOWELLESS = re.compile(r"y?[b-df-hj-np-tv-xz]+")
_CAPITALS_AND_S = re.compile(r"\W*[A-Z]{2,}s\W*$")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(.)\1{2,}", r"\1\1"),
        (r"(.)\1{2,}", r"\1"),
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3}[iy])s(?=e[drs]?$|ing$|ations?$)", "z"),
        (r"(?<=\w\w[tb])re(?=s?$)", "er"),
    ]
]
# In capitals these are initials, although they look like words.
_INITIALS = re.compile(
    "AD|AI|API|AWS|BA|CO|COO|DIY|DOE|DR|ER|EST|ET|EU|FYI|HR|ID|IDK|IMF|IO|IP|IPO|IRA|IT|LA|LED|MA|MIT|MS|NGO|NYSE|OMG"
    "|OS|PA|PO|POW|PR|ROI|SOS|ST|UAE|UCLA|UI|UK|URL|USB|WHO"
)
_LONGEST_ACRONYM = 6
_CONSONANTS = re.compile(r"(?:y|[b-df-hj-np-tv-xz]{1,3})")
_STUTTER = re.compile(rf"((?:{_CONSONANTS.pattern}-)+)([a-z']+)")
# Conversation analysts write "ye:s", "°quiet°" and "=and"; CHAT has "&-um" and "(be)cause"; editors have "[T]he".
_MARKED_WORD = re.compile(r"[^\w&@#+]*+(?:&-)?(?>(?:[a-z']++[:↑↓()\[\]`]*+)+)[^\w&@#+]*+")
_MARK = re.compile(r"&-|[=°]|[:↑↓()\[\]`](?=[a-z])")
_NO_LETTERS = re.compile(r"[^a-z']")


class English:
    """Gives the readings of a word, in words that can be looked up or guessed."""

    def __init__(self, lookup: WordLookup) -> None:
        self._lookup, self._find = lookup, lookup.find

    def read(self, word: str, *, shouting: bool) -> Readings:
        """Read a word that has no punctuation at its edges. In shouted text, capitals do not mark an acronym."""
        if word in ENDINGS or self._lookup.lexicon.find(word):
            return [word]
        if len(word) == 1:
            return [_name_letter(word)]
        key = fold(word)
        if self._find(key) and (word.isupper() or not is_capitals(word)):
            return self._read_listed_capitals(word) if word.isupper() and not shouting else [key]
        if respelt := next(filter(self._find, _respell(key)), None):
            return [respelt]
        if stem := self._find_stem(word):
            return join(self.read(stem, shouting=shouting), S_ENDING)
        if len(parts := CAMEL_CASE.split(word)) > 1 and not re.match(r"Ma?c|[DL][aei][A-Z]", word):
            return join(*(self.read(part.upper() if len(part) == 1 else part, shouting=False) for part in parts))
        return _read_unknown(word, key, shouting)

    def read_within(self, readings: Readings, *, shouting: bool) -> Readings:
        """Read the acronyms and the unlisted words among those of a spoken form."""
        if readings[0].startswith("re "):  # In "re-enter" it is no musical note.
            readings = [f"ree{reading[2:]}" for reading in readings]
        if all((word.islower() or len(word) == 1) and self._find(word) for word in set(" ".join(readings).split())):
            return readings
        rows = [join(*(self.read(word, shouting=shouting) for word in reading.split())) for reading in readings]
        return distinct([row[0] for row in rows] + rows[0][1:])

    def _find_stem(self, word: str) -> str:
        """Return what a possessive or a plural is made from, where that says more than a guess of the whole."""
        if word[-2:] in ("'s", "'S"):
            return word[:-2]
        stem = word[:-1]
        is_plural = word[-1] in "sS" and stem[-1] not in "sS" and len(stem) > 4 and self._find(fold(stem))
        return stem if is_plural or (word[-1] == "s" and stem.isupper() and len(stem) > 1) else ""

    def _read_listed_capitals(self, word: str) -> Readings:
        key = fold(word)
        if len(word) > 4 or not word.isalpha():
            return [key]
        if self._is_initials(word):
            return [key] if self._is_spelt(key, self._find(key)[:1]) else [spell(word), key]
        return [key, spell(word)] if len(word) < 4 else [key]

    def _is_initials(self, word: str) -> bool:
        return bool(_INITIALS.fullmatch(word)) or self._is_spelt(word, self._find(fold(word)))

    def _is_spelt(self, word: str, variants: Variants) -> bool:
        names = [self._find(letter) for letter in word.upper()]
        spelt = [strip_stress(phone) for name in names if name for phone in name[0].phones]
        return any([*map(strip_stress, variant.phones)] == spelt for variant in variants)

    def is_shouted(self, context: Context) -> bool:
        """Tell "STOP IT" from "the US FBI": a neighbour is an ordinary word in capitals."""
        word = bare(context.written(0))
        if len(word) <= 3 and not self._find(fold(word)):
            return False
        neighbours = bare(context.before), context.after
        return (context.before, word) == ("I", "AM") or any(map(self._is_word_in_capitals, neighbours))

    def _is_word_in_capitals(self, word: str) -> bool:
        is_listed = len(word) > 1 and word.isupper() and self._find(fold(word))
        return bool(is_listed) and (word == "AM" or not self._is_initials(word))


def is_capitals(text: str) -> bool:
    """Tell whether a token is in capitals, but for the "s" of "NGOs"."""
    return text.isupper() or (not text[1:].islower() and bool(_CAPITALS_AND_S.match(text)))


def _name_letter(letter: str) -> str:
    """Return "beta" for "β". Any other letter stands for itself."""
    name = unicodedata.name(letter, "")
    return name.split(" WITH ")[0].split()[-1].lower().replace("lamda", "lambda") if "GREEK" in name else letter


def _respell(word: str) -> Iterator[str]:
    """Yield the word without its accents, its drawn-out letters and its British spelling."""
    if not word.isascii() and max(word) < "\u0250":
        yield romanize(word)
    for pattern, replacement in _RESPELLINGS:
        # "www" and "aaa" are initials.
        if pattern.search(word) and (len(set(word)) > 1 or word[0] in "hmz"):
            yield pattern.sub(replacement, word)


def _read_unknown(word: str, key: str, shouting: bool) -> Readings:
    if not (word.isascii() and word.isalpha()):
        return [key]
    if _VOWELLESS.fullmatch(key) or _INITIALS.fullmatch(word.upper()):
        return [spell(word), key]
    if not word.isupper() or len(word) > _LONGEST_ACRONYM:
        return [key]
    is_odd = not _PRONOUNCEABLE.fullmatch(key)
    is_letters = (is_odd and len(word) <= 4) if shouting else (is_odd or len(word) <= 3)
    return [spell(word), key] if is_letters else [key, spell(word)]


def _cut_off(phones: Phones) -> Phones:
    """Take off the "ip" that made a fragment a word."""
    return phones[:-2] or phones[:1]


def _add_s(phones: Phones) -> Phones:
    """Add the sound of the plural or the possessive."""
    if phones[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in ("P", "T", "K", "F", "TH") else "Z")


ENDINGS = {S_ENDING: _add_s, CUT_OFF: _cut_off}


def read_fragment(text: str) -> Readings:
    """Read a cut-off "th-" as the start of a word, and not as its letters' names."""
    start = fold(bare(text))
    is_broken = is_cut_off(text) or (text.islower() and text.endswith(("--", "—", "–")))
    return [_as_start(start), spell(start)] if is_broken and _CONSONANTS.fullmatch(start) else []


def read_stutter(text: str, by_parts: Readings) -> Readings:
    """Read "b-b-but" with sounds. A single capital, as in "T-test", is more likely a letter."""
    match = _STUTTER.fullmatch(fold(bare(text)))
    starts = match[1].split("-")[:-1] if match else []
    if not (match and all(map(match[2].startswith, starts)) and match[2].strip(starts[0])):
        return []
    stutter = " ".join([*map(_as_start, starts), match[2]])
    return [*by_parts, stutter] if len(match[1]) == 2 and bare(text)[0].isupper() else [stutter, *by_parts]


def _as_start(consonants: str) -> str:
    return f"{consonants}ip {CUT_OFF}"


def unmark(text: str) -> str:
    """Return the word of "we:ll" or of "don`t"; "" for a token without such marks."""
    folded = fold(text)
    if not (_MARK.search(folded) and _MARKED_WORD.fullmatch(folded)):
        return ""
    return _NO_LETTERS.sub("", folded.strip("`").replace("`", "'"))
