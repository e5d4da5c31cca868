"""Training text as one stream of word ids."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.ragged import Ragged
from phonograph.lm.model import END, MARKERS, START, UNKNOWN
from phonograph.text import fold, normalize, peel, tokenize

START_ID, END_ID = MARKERS.index(START), MARKERS.index(END)

_LINES = 10_000
_CONTROLS = dict.fromkeys(range(ord(" ")))


class Sentences(NamedTuple):
    """A vocabulary, which starts with the markers, and all sentences end to end, each between its markers."""

    words: list[str]
    ids: NDArray[np.int32]

    @classmethod
    def from_lines(cls, lines: Iterable[str], *, verbatim: bool = False, max_words: int | None = None) -> Self:
        """Take each line that has words as a sentence. The options are those of `estimate`."""
        chunks, stream = _number_chunks(lines)
        counts = np.bincount(stream, minlength=len(chunks))[1:].tolist()
        parts = [_words_of(chunk, verbatim) for chunk in chunks[1:]]
        spellings = _choose_spellings(parts, counts, verbatim, max_words or math.inf)
        words = [*MARKERS, *sorted(set(spellings.values()).difference(MARKERS))]
        numbers = {word: number for number, word in enumerate(words)}
        rows = [[END_ID, START_ID], *([numbers[spellings[word]] for word in part] for part in parts)]
        ids = Ragged.from_lists(rows).take(stream).values[1:-1]
        empty = np.flatnonzero((ids[:-1] == START_ID) & (ids[1:] == END_ID))
        return cls(words, np.delete(ids, np.concatenate([empty, empty + 1])))


def _number_chunks(lines: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """Return the distinct runs of characters, and the text in their numbers. 0 stands around each line."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    lines, blocks = iter(lines), [np.array([numbers[END]], np.int32)]
    while batch := list(islice(lines, _LINES)):
        chunks = f" {END} ".join([*batch, ""]).split()
        blocks.append(np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks)))
    return list(numbers), np.concatenate(blocks)


def _words_of(chunk: str, verbatim: bool) -> list[str]:
    if chunk.lower() in MARKERS:
        return [UNKNOWN] if chunk.lower() == UNKNOWN else []
    chunk = chunk.translate(_CONTROLS)
    if verbatim or chunk.replace("'", "").isalpha():  # The apostrophe of "'tis" or "years'" belongs to the word.
        return (chunk if verbatim else normalize(chunk)).split()
    # Signs that are said stay, as in "C++" and "$5".
    return [normalize(peel(token.text)[-1]) for token in tokenize(chunk) if not token.is_note]


def _choose_spellings(parts: list[list[str]], counts: list[int], verbatim: bool, limit: float) -> dict[str, str]:
    """Return what each word counts as: its commonest form, or `<unk>` if it is too rare."""
    forms: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for part, occurrences in zip(parts, counts, strict=True):
        for word in part:
            forms[word if verbatim else fold(word)][word] += occurrences
    forms.pop(UNKNOWN, None)
    spellings = {UNKNOWN: UNKNOWN}
    for rank, (_, group) in enumerate(sorted(forms.items(), key=lambda entry: (-sum(entry[1].values()), entry[0]))):
        commonest = max(group, key=lambda form: (group[form], form))  # Lower case wins a tie.
        spellings.update(dict.fromkeys(group, commonest if rank < limit else UNKNOWN))
    return spellings
