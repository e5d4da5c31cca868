"""Which words the search knows, how each is written, and what it scores."""

import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from phonograph.decode.options import Options
from phonograph.decode.spelling import Speller, Spellings
from phonograph.decode.tree import Entry
from phonograph.errors import InputError
from phonograph.fsa.beam import NONE
from phonograph.lm.model import END, NEVER, UNKNOWN, NgramModel
from phonograph.models.alphabet import Alphabet
from phonograph.text import bare, fold, tokenize

MAX_BONUS = 20.0

_NOT_A_WORD = re.compile(r"<.*>|\[.*\]|#\d+|!SIL|\+\+.*\+\+")
_UNLISTED_SCORE = math.log(1e-6)  # For a word of the lexicon, or a hotword, that the language model lacks.


class Vocabulary:
    """Reconciles the words of a language model, a lexicon and a model's alphabet.

    Args:
        alphabet: That of a model that spells.
    """

    def __init__(self, speller: Speller, alphabet: Alphabet | None, lm: NgramModel | None, options: Options) -> None:
        self.speller, self.alphabet, self.lm, self.options = speller, alphabet, lm, options
        self._words = lm.words if lm else []
        self._unigrams = lm.automaton.scores[: len(lm.words)].astype(float) if lm else np.zeros(0)
        self.end, self.unknown = (self._words.index(marker) if lm else NONE for marker in (END, UNKNOWN))
        # Language models disagree wildly on <unk>, so its unigram is cancelled, and only its contexts count.
        self.unknown_offset = -options.lm_weight * self._unigrams[self.unknown] if lm else 0.0
        self._has_case = _has_case([*self._words, *speller.listed])

    @property
    def is_open(self) -> bool:
        """Whether the model may write a word that is in no list. A lexicon on its own is a closed list."""
        if self.alphabet is None:
            return False
        return self.options.unknown_words if self.lm else not self.speller.listed

    def in_case(self, word: str) -> str:
        """Return a word in the case that results have: the model's, unless the lists tell capitals from the rest."""
        if self.alphabet is None:
            return word
        return word.lower() if self._has_case else self.alphabet.in_case(word)

    def spell_out(self, units: Sequence[int]) -> str:
        """Return the text of a word that is in no list. A model that has both cases keeps its own."""
        assert self.alphabet
        text = "".join(self.alphabet.texts[unit] for unit in units).strip()
        return self.in_case(text) if self.alphabet.writes_capitals else text

    def entries(self) -> list[Entry]:
        """Return the words of the language model and of the lexicon.

        Raises:
            InputError: If the model cannot say most of what the language model expects.
        """
        ids = [
            i for i in np.flatnonzero(self._unigrams > NEVER + 1).tolist() if not _NOT_A_WORD.fullmatch(self._words[i])
        ]
        extra = [
            word for word in self.speller.listed if fold(word) not in self._ids and not _NOT_A_WORD.fullmatch(word)
        ]
        words = [*(self._words[i] for i in ids), *extra]
        spellings = self.speller.spell(words)
        self._check_overlap(ids, spellings)
        weight, bonus = self.options.lm_weight, self.options.word_bonus
        scores = [
            (i, bonus, bonus + weight * unigram) for i, unigram in zip(ids, self._unigrams[ids].tolist(), strict=True)
        ]
        unlisted = bonus + weight * (_UNLISTED_SCORE if self.lm else -math.log(len(extra) or 1))
        scores += [(self.unknown, unlisted + self.unknown_offset, unlisted)] * len(extra)
        texts = words if self._has_case else map(self.in_case, words)
        return [
            Entry(text, spelling, word, score + log_weight, promise + log_weight)
            for text, variants, (word, score, promise) in zip(texts, spellings, scores, strict=True)
            for spelling, log_weight in variants.items()
        ]

    def hotword_entries(self, bonuses: Mapping[str, float], source: int, end: int) -> tuple[list[Entry], int]:
        """Return paths from node `source` to node `end` that earn a bonus if completed, and the number of nodes."""
        entries, nodes = [], source + 1
        for phrase, words, steps in self._paths(list(bonuses), "hotword", source, end):
            bonus = min(bonuses[phrase], MAX_BONUS)
            for (text, variants), (start, stop) in zip(words, steps, strict=True):
                word, score, promise = self._scores(text)
                score += bonus * (stop == end)
                text = self.in_case(text) if text.islower() else text
                entries += [Entry(text, spelling, word, score, promise + bonus, start, stop) for spelling in variants]
                nodes = max(nodes, stop + 1)
        return entries, nodes

    def phrase_entries(self, phrases: Sequence[str], source: int, end: int) -> tuple[list[Entry], int]:
        """Return paths from node `source` to node `end` that say the phrases, and the number of nodes."""
        entries = {
            Entry(text, spelling, NONE, log_weight, 0.0, *step): None
            for _, words, steps in self._paths(phrases, "phrase", source, end)
            for (text, variants), step in zip(words, steps, strict=True)
            for spelling, log_weight in variants.items()
        }
        if not entries:
            raise InputError("There is no phrase that the model can say. Give one command on each line.")
        return list(entries), 1 + max(source, end, *(entry.destination for entry in entries))

    def _paths(
        self, phrases: Sequence[str], kind: str, source: int, end: int
    ) -> Iterator[tuple[str, list[tuple[str, Spellings]], list[tuple[int, int]]]]:
        """Yield each phrase, its spelled words, and the nodes around each. Phrases that begin alike share nodes."""
        split = [[token.text for token in tokenize(phrase) if not token.is_note] for phrase in phrases]
        distinct = list(dict.fromkeys(word for words in split for word in words))
        spellings = dict(zip(distinct, self.speller.spell(distinct), strict=True))
        nodes: dict[tuple[int, str], int] = {}
        refused = []
        for phrase, words in zip(phrases, split, strict=True):
            if not words or not all(map(spellings.get, words)):
                refused.append(phrase)
                continue
            path = [source]
            for word in words[:-1]:
                path.append(nodes.setdefault((path[-1], word), max(source, end) + 1 + len(nodes)))
            yield phrase, [(word, spellings[word]) for word in words], list(zip(path, [*path[1:], end], strict=True))
        if refused:
            warnings.warn(
                f"The model cannot say {len(refused)} {kind}(s), left out: {_examples(refused, 20)}.", stacklevel=2
            )

    def _scores(self, text: str) -> tuple[int, float, float]:
        """Return a word's id, score and promise, before any bonus of its own."""
        weight, bonus = self.options.lm_weight, self.options.word_bonus
        if self.lm is None:
            score = 0.0 if self.is_open else bonus - weight * math.log(len(self.speller.listed) or 1)
            return NONE, score, score
        word = self._ids.get(fold(text), self._ids.get(fold(bare(text))))
        if word is not None and self._unigrams[word] > NEVER + 1:
            return word, bonus, bonus + weight * self._unigrams[word]
        return self.unknown, bonus + weight * _UNLISTED_SCORE + self.unknown_offset, bonus + weight * _UNLISTED_SCORE

    @cached_property
    def _ids(self) -> dict[str, int]:
        """The language model's likeliest word for each spelling, whatever its letter case."""
        return {fold(self._words[i]): i for i in np.argsort(self._unigrams, kind="stable").tolist()}

    def _check_overlap(self, ids: list[int], spellings: list[Spellings]) -> None:
        lost = [i for i, variants in zip(ids, spellings, strict=False) if not variants and bare(self._words[i])]
        share = np.exp(self._unigrams[lost]).sum() / (np.exp(self._unigrams[ids]).sum() or 1)
        if share > 0.02:
            examples = _examples([self._words[i] for i in sorted(lost, key=lambda i: -self._unigrams[i])], 5)
            cause = "the model's alphabet lacks their letters" if self.alphabet else "the lexicon lacks them"
            finding = f"{share:.0%} of the language model's running words cannot be said, since {cause}: {examples}."
            if share > 0.5 and not self.speller.listed:
                raise InputError(f"{finding} Are the two for the same language?")
            if len(lost) == len(ids):
                raise InputError(f"{finding} Do the two belong together?")
            warnings.warn(finding, stacklevel=2)


def _has_case(words: Sequence[str]) -> bool:
    """Tell a list that has both "London" and "the" from one that is all in one case, markers aside."""
    text = "".join(word for word in words if word[:1].isalpha())
    return not text.isupper() and text != text.lower()


def _examples(words: Sequence[str], most: int) -> str:
    return ", ".join(f'"{word}"' for word in words[:most]) + (", ..." if len(words) > most else "")
