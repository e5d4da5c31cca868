"""The symbols `#0`, `#1` and so on, which mark back-off and tell homophones apart, but are never spoken."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from phonograph.errors import InputError
from phonograph.fsa import SymbolTable

BACKOFF = "#0"
DISAMBIGUATOR = re.compile(r"^#[0-9]+$")


def get_phone_symbols(symbol_table: SymbolTable, pattern: str | re.Pattern[str] = DISAMBIGUATOR) -> list[int]:
    """Return the sorted ids, without 0 and without the symbols that match `pattern`."""
    return sorted(number for symbol, number in symbol_table.items() if number and not re.match(pattern, symbol))


def get_disambig_symbols(symbols: SymbolTable) -> list[int]:
    """Return the sorted ids of the symbols that are `#` and digits."""
    return sorted(number for symbol, number in symbols.items() if DISAMBIGUATOR.match(symbol))


def find_first_disambig_symbol(symbols: SymbolTable) -> int:
    """Return the lowest id of a symbol that is `#` and digits."""
    if not (numbers := get_disambig_symbols(symbols)):
        raise InputError(f"This table has no disambiguation symbol. Add {BACKOFF}, after the real symbols.")
    return numbers[0]


def number_ambiguous(pronunciations: Sequence[tuple[int, ...]]) -> list[int]:
    """Return the n of the `#n` for each pronunciation that equals or begins another, and 0 for the rest."""
    ambiguous = {first for first, second in pairwise(sorted(pronunciations)) if second[: len(first)] == first}
    seen: Counter[tuple[int, ...]] = Counter()
    numbers = []
    for phones in pronunciations:
        if phones in ambiguous:
            seen[phones] += 1
        numbers.append(seen[phones])
    return numbers
