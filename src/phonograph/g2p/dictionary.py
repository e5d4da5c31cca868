"""The two places where a word is looked up: a user's lexicon, and a model's dictionary."""

import gzip
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path

from phonograph.files import read_bytes
from phonograph.g2p.variants import Variant, Variants, rank
from phonograph.text import Token, bare, fold, normalize, peel

_MOST_BYTES = 256 << 20


class UserLexicon:
    """Finds a word in the letter case that it has, or else in any."""

    def __init__(self, entries: Mapping[str, Variants]) -> None:
        self._exact = entries
        self._folded = fold_entries(entries)
        self._phrase_lengths: dict[str, set[int]] = {}
        for first, *others in (phrase.split(" ") for phrase in self._folded if " " in phrase):
            self._phrase_lengths.setdefault(bare(first), set()).add(1 + len(others))

    def __len__(self) -> int:
        return len(self._exact)

    def words(self) -> list[str]:
        """Return the listed words, folded."""
        return list(self._folded)

    def find(self, word: str) -> Variants:
        return self._exact.get(normalize(word)) or self._folded.get(fold(word), ())

    def join_phrases(self, tokens: list[Token], text: str) -> list[Token]:
        """Make one token of the words of each listed phrase, such as "New York", the longest first."""
        if not self._phrase_lengths:
            return tokens
        joined, position = [], 0
        while position < len(tokens):
            token, length = self._find_phrase(tokens, position, text)
            joined.append(token)
            position += length
        return joined

    def _find_phrase(self, tokens: list[Token], position: int, text: str) -> tuple[Token, int]:
        first = tokens[position]
        for length in sorted(self._phrase_lengths.get(fold(bare(first.text)), ()), reverse=True):
            span = first.span[0], tokens[min(position + length, len(tokens)) - 1].span[1]
            if any(map(self.find, peel(phrase := text[slice(*span)]))):
                return Token(phrase, span), length
        return first, 1


class Dictionary:
    """Sorted lines of a folded word, a tab and phones. They are searched as they are, so that loading takes no time."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = tuple(lines)  # The garbage collector stops visiting a tuple of strings, but not a list.

    @classmethod
    def from_entries(cls, entries: Mapping[str, Variants]) -> "Dictionary":
        lines = [
            "\t".join([word, " ".join(phones), *([f"{log_weight:.3f}"] if log_weight else [])])
            for word, variants in fold_entries(entries).items()
            for phones, log_weight in variants
        ]
        return cls(sorted(lines, key=lambda line: line[: line.index("\t") + 1]))

    @classmethod
    def load(cls, path: Path) -> "Dictionary":
        return cls(read_bytes(path, limit=_MOST_BYTES).decode().split("\n"))

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress("\n".join(self._lines).encode(), mtime=0))

    def words(self) -> list[str]:
        return list(dict.fromkeys(line.partition("\t")[0] for line in self._lines))

    def find(self, word: str) -> Variants:
        """Return the variants of a folded word; none if it is not listed."""
        lines, prefix, variants = self._lines, word + "\t", []
        index = bisect_left(lines, prefix)
        while index < len(lines) and lines[index].startswith(prefix):
            phones, _, weight = lines[index][len(prefix) :].partition("\t")
            variants.append(Variant(tuple(phones.split()), float(weight or 0)))
            index += 1
        return tuple(variants)


def fold_entries(entries: Mapping[str, Variants]) -> dict[str, Variants]:
    """Merge the words that differ only in letter case, the lower-case one first."""
    folded: dict[str, Variants] = {}
    for word, variants in entries.items():
        key = fold(word)
        if key in folded:
            variants = rank([*variants, *folded[key]] if word == key else [*folded[key], *variants])
        folded[key] = variants
    return folded
