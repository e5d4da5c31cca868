"""A lexicon as graphs and symbol tables: from a lang folder, or from pronunciations."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_folder
from phonograph.fsa import Fsa, Ragged, SymbolTable
from phonograph.fsa.symbols import EPSILON
from phonograph.g2p import as_lexicon
from phonograph.g2p.phoneset import UNNAMED_PHONES
from phonograph.graphs.build_l import LexiconEntry, Pause, build_L
from phonograph.graphs.disambiguation import BACKOFF, DISAMBIGUATOR, get_phone_symbols, number_ambiguous

SENTENCE_MARKS = ("<s>", "</s>")

# A source comes before what is made from it, so that an edit is never hidden by a stale copy.
_SUFFIXES = (".fst.txt", ".fst", ".pt")


class Lexicon:
    """The phones (or word pieces), the words, and the transducers between them.

    Attributes:
        lang_dir: The folder that it was read from, if any.
        L: Phones in, words out.
    """

    lang_dir: Path | None
    phones: SymbolTable
    words: SymbolTable
    L: Fsa

    def __init__(self, lang_dir: StrPath) -> None:
        """Read a lang folder of Kaldi, snowfall, icefall or `phonograph compile`. Nothing is written to it."""
        self.lang_dir = Path(lang_dir)
        self.phones = SymbolTable.from_file(self._find("phones.txt", "tokens.txt"))
        self.words = SymbolTable.from_file(self._find("words.txt"))
        self.L = self._read_graph(*(f"L{suffix}" for suffix in _SUFFIXES), "Linv.pt")

    @classmethod
    def from_pronunciations(
        cls,
        pronunciations: Mapping[str, Any],
        phones: Iterable[str] | None = None,
        pause: str | None = None,
        *,
        pause_probability: float = 0.5,
    ) -> Self:
        """Build a lexicon in memory.

        Args:
            pronunciations: For each word "K AE T", a list of phones, a list of either, or of (phones, log weight),
                as `g2p.read_lexicon` gives. ["AH", "EY"] is two phones, and [["AH"], ["EY"]] two variants. A variant
                that repeats counts once.
            phones: A `SymbolTable`, or names that get the ids from 1 in order. If they have no stress digits, the
                words lose theirs. By default the pause, and then the words' phones, sorted.
            pause: The phone that may stand at the start and after each word, each time with `pause_probability`.
        """
        if phones is not None:
            phones = deepcopy(phones) if isinstance(phones, SymbolTable) else SymbolTable(phones)
        variants = as_lexicon(pronunciations, phones=None if phones is None else spoken_phones(phones))
        words = sorted(set(variants) - {EPSILON, *SENTENCE_MARKS})
        if phones is None:
            used = {phone for word in words for variant in variants[word] for phone in variant.phones}
            phones = SymbolTable([*([pause] if pause else []), *sorted(used)])
        _check_inventory(words, phones, pause, pause_probability)

        self = cls.__new__(cls)
        self.lang_dir, self.phones = None, phones
        self.words = SymbolTable([*words, BACKOFF, *SENTENCE_MARKS])
        entries = _number_entries({word: variants[word] for word in words}, self.phones, self.words)
        optional = Pause((self.phones[pause],), pause_probability) if pause and pause_probability else None
        self.L = build_L(entries, optional)
        self.L_disambig = self._build_disambiguated(entries, optional)
        return self

    @cached_property
    def L_inv(self) -> Fsa:
        """Words in, phones out, arc-sorted."""
        return fsa.arc_sort(self.L.invert())

    @cached_property
    def L_disambig(self) -> Fsa:
        """L with a `#n` after each ambiguous pronunciation, and a loop on `#0`."""
        return self._read_graph(*(f"L_disambig{suffix}" for suffix in _SUFFIXES))

    def phone_symbols(self, regex: str | re.Pattern[str] = DISAMBIGUATOR) -> list[int]:
        """Return the sorted ids of the phones, without 0 and without the symbols that match `regex`."""
        return get_phone_symbols(self.phones, regex)

    def save(self, lang_dir: StrPath) -> None:
        """Write phones.txt, words.txt, L.fst.txt and L_disambig.fst.txt."""
        with atomic_folder(lang_dir) as folder:
            self.phones.to_file(folder / "phones.txt")
            self.words.to_file(folder / "words.txt")
            self.L.save(folder / "L.fst.txt")
            self.L_disambig.save(folder / "L_disambig.fst.txt")

    def _build_disambiguated(self, entries: list[LexiconEntry], pause: Pause | None) -> Fsa:
        numbers = number_ambiguous([entry.phones for entry in entries])
        marks = [self.phones.add(f"#{number}") for number in range(max(numbers) + 1 + bool(pause))]
        marked = [
            LexiconEntry(word, (*phones, marks[number]) if number else phones, log_weight)
            for (word, phones, log_weight), number in zip(entries, numbers, strict=True)
        ]
        pause = pause and pause._replace(phones=(*pause.phones, marks[-1]))
        return build_L(marked, pause, backoff=LexiconEntry(self.words[BACKOFF], (marks[0],)))

    def _find(self, *names: str) -> Path:
        for name in names:
            if self.lang_dir and (self.lang_dir / name).is_file():
                return self.lang_dir / name
        raise InputError.at(self.lang_dir, f"a lang folder needs {' or '.join(names)}.")

    def _read_graph(self, *names: str) -> Fsa:
        path = self._find(*names)
        graph = fsa.load(path, acceptor=False)
        if not isinstance(graph, Fsa) or "aux_labels" not in graph.attributes:
            raise InputError.at(path, "this is not one transducer between phones and words.")
        graph = graph.invert() if path.name == "Linv.pt" else graph
        for kind, table, labels in (("phone", self.phones, graph.labels), ("word", self.words, graph.aux_labels)):
            if len(foreign := np.setdiff1d(Ragged.of(labels).values, [-1, *table.ids])):
                raise InputError.at(path, f"it uses the {kind} id {foreign[0]}, which the folder's table lacks.")
        return graph


def spoken_phones(phones: SymbolTable) -> list[str]:
    """Return the names of the phones, without epsilon and the disambiguation symbols."""
    return [phones[number] for number in get_phone_symbols(phones)]


def _check_inventory(words: list[str], phones: SymbolTable, pause: str | None, pause_probability: float) -> None:
    if not words:
        raise InputError("The lexicon has no words.")
    if pause and pause not in spoken_phones(phones):
        raise InputError(f'The pause "{pause}" is not among the phones.')
    if not 0 <= pause_probability < 1:
        raise InputError(f"The probability of a pause must be at least 0 and below 1, not {pause_probability}.")
    if BACKOFF in words:
        raise InputError(f'The lexicon has the word "{BACKOFF}", which graphs keep for back-off. Rename it.')


def _number_entries(variants: Mapping[str, Any], phones: SymbolTable, words: SymbolTable) -> list[LexiconEntry]:
    ids = {name: phones[name] for name in spoken_phones(phones)}
    entries = []
    for word, own in variants.items():
        distinct: dict[tuple[int, ...], float] = {}
        for names, log_weight in own:
            numbers = tuple(ids.get(UNNAMED_PHONES.unit_of(name, ids) or "", 0) for name in names)
            if not all(numbers):
                raise InputError(f'"{word}" uses the phone "{names[numbers.index(0)]}", a name that graphs reserve.')
            distinct.setdefault(numbers, log_weight)
        entries += [LexiconEntry(words[word], *variant) for variant in distinct.items()]
    return entries
