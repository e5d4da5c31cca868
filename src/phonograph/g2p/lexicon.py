"""Read and write lexicons: those of CMUdict, Kaldi and Montreal Forced Aligner, and a spreadsheet's two columns."""

import csv
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, split_lines, write_text
from phonograph.g2p.variants import Phones, Variant, Variants, rank, strip_stress
from phonograph.text import is_cut_off, normalize, peel

# A word's value is "K AE1 T", ["K", "AE1", "T"], or a list of either or of `Variant`s.
Entries = Mapping[str, Any]

_COMMENT_LINE = re.compile(r"(?:;;;|#+(?= |$))(?!\S*\t)")
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_HEADER = re.compile(r"(?:word|spelling|grapheme|orthography)s? (?:\w+ )?(?:pronunciation|phone|phoneme|ipa|arpabet)s?")


class _Row(NamedTuple):
    place: str
    word: str
    fields: list[str]


def read_lexicon(
    path: StrPath,
    *,
    phones: Collection[str] | None = None,
    encoding: str | None = None,
    probabilities: bool | None = None,
) -> dict[str, Variants]:
    """Return each word, as the file spells it, with its distinct variants, likeliest first.

    A line is a word, any probabilities, and phones. Of several numbers the first is the variant's probability;
    the others, which describe pauses, are ignored.

    Args:
        phones: The model's phones, with or without stress digits. Any other phone is an error.
        probabilities: Whether numbers after a word are probabilities, or phones such as X-SAMPA's "2". By
            default the whole file and `phones` settle that.

    Raises:
        InputError: With the line, for a word without phones, a foreign phone or an impossible probability.
    """
    rows = _split_rows(read_text(path, encoding=encoding), path, phones or ())
    if probabilities is None:
        probabilities = _has_probabilities(rows, phones)
    inventory = _Inventory(phones)
    return _gather((row.word, _parse_row(row, inventory, probabilities)) for row in rows)


def load_lexicon(
    lexicon: StrPath | Entries, *, phones: Collection[str] | None = None, encoding: str | None = None
) -> dict[str, Variants]:
    """Return the entries of a file or of a mapping."""
    if isinstance(lexicon, Mapping):
        return as_lexicon(lexicon, phones=phones)
    if isinstance(lexicon, list | tuple | set):
        raise InputError(f"A lexicon is a file, or a mapping of words to their units, not a {type(lexicon).__name__}.")
    return read_lexicon(lexicon, phones=phones, encoding=encoding)


def as_lexicon(entries: Entries, *, phones: Collection[str] | None = None) -> dict[str, Variants]:
    """Return a mapping of words to phones in the form that `read_lexicon` gives, checked in the same way."""
    inventory = _Inventory(phones)
    return _gather(
        (word, Variant(inventory.check(_Row("The lexicon", word, list(variant.phones))), variant.log_weight))
        for word, value in entries.items()
        for variant in _as_variants(value)
    )


def write_lexicon(path: StrPath, entries: Entries) -> None:
    """Write a line per variant: the word, a tab and the phones, with probabilities between if any is not 1."""
    lexicon = as_lexicon(entries)
    weighted = any(variant.log_weight for variants in lexicon.values() for variant in variants)
    lines = []
    for word, variants in lexicon.items():
        # The reader takes one "(2)" off a word, so a word that really ends in one gets another.
        spelling = f"{word}(1)" if _VARIANT_NUMBER.search(word) else word
        for phones, log_weight in variants:
            probability = f"{math.exp(log_weight):#.4g}\t" if weighted else ""
            lines.append(f"{spelling}\t{probability}{' '.join(phones)}\n")
    write_text(path, "".join(lines))


def write_guesses(path: StrPath, guesses: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Write tokens and their phones as a lexicon to correct: sorted, each word once, without its punctuation."""
    entries: dict[str, list[Sequence[str]]] = {}
    for text, phones in guesses:
        word = peel(text)[-1]
        entries.setdefault(f"{word}-" if is_cut_off(text) else word, []).append(phones)
    write_lexicon(path, dict(sorted(entries.items(), key=lambda entry: entry[0].lower())))


class _Inventory:
    """The phones that a lexicon may use; any, if none are given."""

    def __init__(self, phones: Collection[str] | None) -> None:
        self.phones = frozenset(phones or ())
        self._spell = cache(self._find)

    def _find(self, phone: str) -> str | None:
        if not self.phones:
            return phone
        spellings = (phone, phone.upper(), phone.lower()) if self._has_one_case() else (phone,)
        return next((known for known in spellings if {known, strip_stress(known)} & self.phones), None)

    def _has_one_case(self) -> bool:
        """ARPAbet means the same in either case, whereas in IPA and X-SAMPA case tells phones apart."""
        return {"AA", "HH"} <= {strip_stress(phone).upper() for phone in self.phones}

    def check(self, row: _Row) -> Phones:
        if not row.fields:
            raise InputError(f'{row.place}: "{row.word}" has no phones. Put them after it, with spaces between.')
        phones = tuple(filter(None, map(self._spell, row.fields)))
        if len(phones) < len(row.fields):
            foreign = next(phone for phone in row.fields if not self._spell(phone))
            raise InputError(f'{row.place}: "{row.word}" uses the phone "{foreign}", which the model lacks.')
        return phones


def _split_rows(text: str, path: StrPath, phones: Collection[str]) -> list[_Row]:
    lines = {number: line.strip() for number, line in enumerate(split_lines(text), 1)}
    lines = {number: line for number, line in lines.items() if line.strip(",;\t") and not _COMMENT_LINE.match(line)}
    separator = _find_separator(lines.values())
    rows = []
    for number, line in lines.items():
        word, fields = _split_line(line, separator, phones)
        rows.append(_Row(f"{path}, line {number}", _VARIANT_NUMBER.sub("", word), _drop_comment(fields, phones)))
    return _drop_header(rows)


def _find_separator(lines: Collection[str]) -> str | None:
    """Return the comma or semicolon of a file that a spreadsheet saved."""
    for separator in ";,":
        cells = re.compile(rf'(?:"[^"]*"|[^\s{separator}]+){separator}[^\t]+')
        if 2 * sum(separator in line and bool(cells.fullmatch(line)) for line in lines) > len(lines):
            return separator
    return None


def _split_line(line: str, separator: str | None, phones: Collection[str]) -> tuple[str, list[str]]:
    if separator or (line.startswith('"') and '"\t' in line and line.endswith('"')):
        word, *cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator or "\t"))
        return word.strip(), " ".join(cells).split()
    word, *fields = line.split()
    head, tab, tail = line.partition("\t")
    if tab and " " in head.strip() and not (fields[0] in phones or _NUMBER.fullmatch(fields[0])):
        return head.strip(), tail.split()
    return word, fields


def _drop_comment(fields: list[str], phones: Collection[str]) -> list[str]:
    for index, field in enumerate(fields):
        if field[0] == "#" and field not in phones:
            return fields[:index]
    return fields


def _drop_header(rows: list[_Row]) -> list[_Row]:
    """Drop column names, and any title above them."""
    for index, row in enumerate(rows[:5]):
        if _HEADER.fullmatch(" ".join([row.word, *row.fields]).lower()):
            return rows[index + 1 :]
    return rows


def _has_probabilities(rows: list[_Row], phones: Collection[str] | None) -> bool:
    firsts = [row.fields[0] for row in rows if row.fields]
    numbers = {first for first in set(firsts) if _NUMBER.fullmatch(first)}.difference(phones or ())
    return not all(map(str.isdigit, numbers)) or ("1" in numbers and set(firsts) == {"1"})


def _parse_row(row: _Row, inventory: _Inventory, weighted: bool) -> Variant:
    count = _count_numbers(row.fields, inventory.phones) if weighted else 0
    if not count:
        return Variant(inventory.check(row))
    probability = float(row.fields[0].replace(",", "."))
    if not 0 < probability <= 1:
        raise InputError(f'{row.place}: "{row.word}" has the probability {row.fields[0]}; use one above 0, up to 1.')
    return Variant(inventory.check(row._replace(fields=row.fields[count:])), math.log(probability))


def _count_numbers(fields: list[str], phones: Collection[str]) -> int:
    """Count the probability and the three pause figures, if there are any, that stand before the phones."""
    numbers = [bool(_NUMBER.fullmatch(field)) for field in fields[:4]]
    if not numbers or not numbers[0] or (fields[0].isdigit() and fields[0] != "1"):
        return 0
    has_pauses = numbers == [True] * 4 and not all(field.isdigit() and field in phones for field in fields[1:4])
    return 4 if has_pauses else 1


def _as_variants(value: Any) -> list[Variant]:
    if isinstance(value, str):
        return [Variant(tuple(value.split()))]
    if all(isinstance(item, str) and " " not in item for item in value):
        return [Variant(tuple(value))]
    return [
        Variant(tuple(item[0]), item[1]) if item and not isinstance(item[0], str) else _as_variants(item)[0]
        for item in value
    ]


def _gather(entries: Iterable[tuple[str, Variant]]) -> dict[str, Variants]:
    lexicon: dict[str, Variants] = {}
    for spelling, variant in entries:
        word = normalize(spelling)
        lexicon[word] = rank([*lexicon[word], variant]) if word in lexicon else (variant,)
    return lexicon
