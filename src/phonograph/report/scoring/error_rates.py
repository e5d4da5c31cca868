"""Word and character error rates, and the errors behind them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import Levenshtein

from phonograph.text import bare, fold, tokenize


@dataclass
class ErrorRates:
    """Totals over utterances.

    Attributes:
        verbatim: Compare words as written. Otherwise letter case, punctuation, hyphens and notes do not count.
        errors: How often each reference word became each output word; an absent word is the empty string.
    """

    verbatim: bool = False
    words: int = 0
    characters: int = 0
    character_errors: int = 0
    errors: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, reference: str, output: str) -> None:
        """Score one utterance. The spaces between words count as characters."""
        expected, found = self._words(reference), self._words(output)
        edits = Levenshtein.editops(expected, found, score_hint=64)
        self.errors.update(
            (
                "" if edit.tag == "insert" else expected[edit.src_pos],
                "" if edit.tag == "delete" else found[edit.dest_pos],
            )
            for edit in edits
        )
        self.words += len(expected)
        self.characters += len(spelled := " ".join(expected))
        self.character_errors += Levenshtein.distance(spelled, " ".join(found), score_hint=4 * len(edits))

    def figures(self, commonest: int = 10) -> dict[str, Any]:
        """Return the rates, as shares of the reference, with the counts of errors and the commonest ones."""
        insertions = sum(count for (expected, _), count in self.errors.items() if not expected)
        deletions = sum(count for (_, found), count in self.errors.items() if not found)
        return {
            "wer": round(self.errors.total() / max(self.words, 1), 6),
            "cer": round(self.character_errors / max(self.characters, 1), 6),
            "words": self.words,
            "substitutions": self.errors.total() - insertions - deletions,
            "deletions": deletions,
            "insertions": insertions,
            "commonest": [
                {"reference": expected, "output": found, "count": count}
                for (expected, found), count in self.errors.most_common(commonest)
            ],
        }

    def _words(self, text: str) -> list[str]:
        if self.verbatim:
            return text.split()
        spoken = (fold(token.text) for token in tokenize(text) if not token.is_note or token.text.lower() == "<unk>")
        return [bare(part) or part for word in spoken for part in re.split(r"(?<=\w)-(?=\w)", word)]
