"""Which words the search knows, how each is written, and what it scores."""

import math
import warnings
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from phonograph.decode.graph.prefix_tree import WordSpelling
from phonograph.decode.options import Options
from phonograph.decode.spellers import Speller
from phonograph.errors import InputError, list_some
from phonograph.fsa.beam import NONE
from phonograph.lm.model import END, NEVER, UNKNOWN, NgramModel
from phonograph.models.alphabet import Alphabet
from phonograph.text import bare, fold
from phonograph.text.tokens import LONGEST_WORD, MARKER

_UNLISTED_SCORE = math.log(1e-6)  # For a word of the lexicon, or a hotword, that the language model lacks.
_NEARLY_ALL = 0.9
_NOTABLE_LOSS, _FATAL_LOSS = 0.02, 0.5  # Shares of the language model's probability.


class SearchWords:
    """Reconciles the words of a language model, a lexicon and a model's alphabet.

    Args:
        alphabet: That of a model that spells.

    Attributes:
        end, unknown: The language model's ids for `</s>` and `<unk>`, or `NONE`.
        unknown_offset: Cancels the unigram of `<unk>`, on which language models disagree wildly.
    """

    def __init__(self, speller: Speller, alphabet: Alphabet | None, lm: NgramModel | None, options: Options) -> None:
        self.speller, self.alphabet, self.lm, self.options = speller, alphabet, lm, options
        self._words = lm.words if lm else []
        self._unigrams: list[float] = lm.automaton.scores[: len(lm.words)].tolist() if lm else []
        self.end, self.unknown = (self._words.index(marker) if lm else NONE for marker in (END, UNKNOWN))
        self.unknown_offset = -options.lm_weight * self._unigrams[self.unknown] if lm else 0.0
        self._lists_capitals, self._has_case = _letter_case(self._words or speller.listed)

    @property
    def is_open(self) -> bool:
        """Whether the model may write a word that is in no list. A lexicon on its own is a closed list."""
        if self.alphabet is None:
            return False
        return self.options.unknown_words if self.lm else not self.speller.listed

    def in_case(self, word: str) -> str:
        """Return a word in the case that results have: the model's, unless the lists tell capitals from the rest."""
        if self._has_case:
            return word.lower()
        if self.alphabet:
            return self.alphabet.in_case(word)
        return word.upper() if self._lists_capitals else word.lower()

    def spell_out(self, units: Sequence[int]) -> str:
        """Return the text of a word that is in no list. A model that has both cases keeps its own."""
        assert self.alphabet
        text = "".join(self.alphabet.texts[unit] for unit in units).strip()
        return self.in_case(text) if self.alphabet.writes_capitals else text

    def entries(self) -> list[WordSpelling]:
        """Return the words of the language model and of the lexicon.

        Raises:
            InputError: If the model cannot say most of what the language model expects.
        """
        weight, bonus = self.options.lm_weight, self.options.word_bonus
        extra = [word for word in self.speller.listed if fold(word) not in self._ids and _is_word(word)]
        words = [*(self._words[i] for i in self._usable), *extra]
        # Where all words are in capitals, that is no sign of initials.
        spellings = self.speller.spell(list(map(fold, words)) if self.alphabet and self._lists_capitals else words)
        self._check_overlap([i for i, found in zip(self._usable, spellings, strict=False) if not found])
        if not any(spellings) and not self.is_open:
            raise InputError("The model can say no word at all. Give a lexicon in its units.")
        scores = [(i, bonus, bonus + weight * self._unigrams[i]) for i in self._usable] + [self._unlisted] * len(extra)
        # A lexicon's "iPhone" keeps its form among the words of a language model that has one case.
        texts = words if self._has_case else [self.in_case(w) if w.isupper() or w.islower() else w for w in words]
        return [
            WordSpelling(text, spelling, word, score + log_weight, lookahead + log_weight)
            for text, variants, (word, score, lookahead) in zip(texts, spellings, scores, strict=True)
            for spelling, log_weight in variants.items()
        ]

    def scores(self, text: str) -> tuple[int, float, float]:
        """Return the `word`, `score` and `lookahead` of an `WordSpelling` for any word."""
        word = self._ids.get(fold(text), self._ids.get(fold(bare(text))))
        if word is None:
            return self._unlisted
        return word, self.options.word_bonus, self.options.word_bonus + self.options.lm_weight * self._unigrams[word]

    @cached_property
    def _unlisted(self) -> tuple[int, float, float]:
        if self.is_open and not self.lm:
            return NONE, 0.0, 0.0
        unigram = _UNLISTED_SCORE if self.lm else -math.log(len(self.speller.listed) or 1)
        lookahead = self.options.word_bonus + self.options.lm_weight * unigram
        return self.unknown, lookahead + self.unknown_offset, lookahead

    @cached_property
    def _usable(self) -> list[int]:
        pairs = enumerate(zip(self._words, self._unigrams, strict=True))
        return [i for i, (word, unigram) in pairs if unigram > NEVER + 1 and _is_word(word)]

    @cached_property
    def _ids(self) -> dict[str, int]:
        """The language model's likeliest word for each spelling, whatever its letter case."""
        return {fold(self._words[i]): i for i in sorted(self._usable, key=self._unigrams.__getitem__)}

    def _check_overlap(self, unsayable: list[int]) -> None:
        lost = sorted((i for i in unsayable if bare(self._words[i])), key=self._unigrams.__getitem__, reverse=True)
        if not lost:
            return
        probabilities = np.exp(self._unigrams)
        share = probabilities[lost].sum() / probabilities[self._usable].sum()
        cause = "the model's alphabet lacks their letters" if self.alphabet else "they have no pronunciation"
        examples = list_some([self._words[i] for i in lost], 5)
        finding = f"The words that make up {share:.0%} of the language model cannot be said, since {cause}: {examples}."
        if share > _FATAL_LOSS and not self.speller.listed:
            raise InputError(f"{finding} Is the language model in the acoustic model's language?")
        if share > _NOTABLE_LOSS:
            warnings.warn(finding, stacklevel=2)


def _is_word(text: str) -> bool:
    return len(text) <= LONGEST_WORD and not MARKER.fullmatch(text)


def _letter_case(words: Sequence[str]) -> tuple[bool, bool]:
    """Tell whether a list is in capitals, a few stray words aside, and whether it has both "London" and "the"."""
    words = [word for word in words if word[:1].isalpha()]  # Without markers such as <s>.
    in_capitals, text = sum(map(str.isupper, words)) > _NEARLY_ALL * len(words), "".join(words)
    return in_capitals, not in_capitals and text != text.lower()
