"""How a language other than English reads numbers, signs and abbreviations aloud."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from phonograph.text.numbers import NUMBER, read_number
from phonograph.text.readings import SILENT, Context, Readings, distinct, join, parse_table
from phonograph.text.tokens import SIGNS, fold, peel

_RUNS = re.compile(rf"{NUMBER}|[Rr]\$|[^\W\d_][^\s\d!-&(-/:-@{SIGNS}]*|.")
_HAS_NUMBER_OR_SIGN = re.compile(rf"[\d{SIGNS}٪％]")
_CURRENCIES = frozenset([*"$£€¥₩₹₽₺₫", "r$", "rp"])
_SIGN_FIRST = ("zh", "yue", "tr")  # These say "per cent" before the number.
_CLOSING_MARKS = ',;:!?)"”»…'
_ROMAN = re.compile("(?=[IVX]{2})(X{0,3})(IX|IV|V?I{0,3})(e|ème)?")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_GROUP_OF_THREE = re.compile(r"\d{3}(?!\d)")


@cache
def _read_tables() -> dict[str, dict[str, str]]:
    import tomllib

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def conventions_of(code: str) -> dict[str, str]:
    """Return a language's table in conventions.toml; an empty one if it has none."""
    return _read_tables().get(code, {})


@cache
def _signs_of(code: str) -> dict[str, Readings]:
    return parse_table(conventions_of(code).get("signs", ""))


def name_letters(word: str, code: str) -> str:
    """Return the names of an acronym's letters; "" if the language has no name for one of them."""
    table = conventions_of(code)
    alphabet, names = table.get("alphabet", "abcdefghijklmnopqrstuvwxyz"), table.get("letters", "").split()
    found = [dict(zip(alphabet, names, strict=False)).get(letter, "") for letter in word.lower() if letter != "."]
    return " ".join(found).replace("-", " ") if all(found) else ""


@dataclass(frozen=True)
class IsPlain:
    """`Language.is_plain` for the language with this code."""

    code: str

    def __call__(self, text: str) -> bool:
        return _is_plain(text, self.code)


@lru_cache(2**14)
def _is_plain(text: str, code: str) -> bool:
    word, signs = peel(text)[-1], _signs_of(code)
    return not (
        _HAS_NUMBER_OR_SIGN.search(text) or _ROMAN.fullmatch(word) or {fold(word), f"{fold(word)}."} & signs.keys()
    )


@dataclass(frozen=True)
class Expand:
    """`Language.expand` for the language with this code. A number that it has no rules for gets no reading."""

    code: str

    def __call__(self, context: Context) -> Readings:
        written, signs = context.written(0), _signs_of(self.code)
        word = peel(unicodedata.normalize("NFKC", written) if re.search("[！-～]", written) else written)[-1]
        if roman := _ROMAN.fullmatch(word):
            number = str(10 * len(roman[1]) + _ROMAN_UNITS.index(roman[2]))
            cardinal = [] if roman[3] else self._number(number)[:1]
            return distinct([*cardinal, *self._number(number, is_ordinal=True)[:4], fold(word)])
        if not _HAS_NUMBER_OR_SIGN.search(written):
            unit = signs.get(fold(word), []) if context.follows_number else []
            # A word of one letter is an abbreviation only with its full stop.
            is_short = len(word) > 1 or f"{word}." in written
            return unit or (signs.get(f"{fold(word)}.", []) if is_short else [])
        if grouped := self._read_spaced_group(word, context):
            return grouped
        ordinal = conventions_of(self.code).get("ordinal")
        if ordinal and (match := re.fullmatch(rf"\W?(\d+)({ordinal})\.?", written.rstrip(_CLOSING_MARKS))):
            ordinals = self._number(match[1], is_ordinal=True)
            # A full stop may just end the sentence, and "°" may mean degrees.
            return distinct([*self._read_runs(word)[:2], *ordinals]) if match[2] in ".°" else ordinals
        return signs.get(fold(word)) or self._read_runs(word + "٪" * ("٪" in written))

    def _number(self, digits: str, *, is_ordinal: bool = False) -> Readings:
        return list(read_number(digits, conventions_of(self.code).get("numbers", self.code), is_ordinal))

    def _read_spaced_group(self, word: str, context: Context) -> Readings:
        """Each part of "12 500 000" says its own share: twelve million, five hundred thousand, and nothing."""
        if not (word.isdecimal() and len(word) <= 3):
            return []
        groups = 0
        while groups < 3 and context.written(groups).isdecimal() and _GROUP_OF_THREE.match(context.written(groups + 1)):
            groups += 1
        is_later_group = len(word) == 3 and context.written(-1).isdecimal() and len(context.written(-1)) <= 3
        if is_later_group and not int(word):
            return SILENT
        if not (groups or is_later_group):
            return []
        return distinct([*self._number(str(int(word) * 1000**groups))[:3], *self._number(word)[:1]])

    def _read_runs(self, word: str) -> Readings:
        runs, signs = _RUNS.findall(word), _signs_of(self.code)
        if len(runs) > 1 and fold(runs[0]) in _CURRENCIES:
            runs = [runs[1], runs[0], *runs[2:]]
        elif self.code in _SIGN_FIRST and runs[1:] == ["%"]:
            runs.reverse()
        parts: list[Readings] = []
        for run in runs:
            if run[0].isdecimal():
                parts.append(self._number(run))
            else:
                parts.append(signs.get(fold(run)) or [run if run[0].isalpha() else ""])
        return list(filter(None, join(*parts))) if parts and all(parts) else []
