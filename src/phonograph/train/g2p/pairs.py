"""A lexicon as pairs of a letter and its phones, and the n-gram model of those pairs. It needs no torch."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from phonograph.errors import InputError
from phonograph.g2p.guesser.ngrams import save_ngrams
from phonograph.g2p.variants import Variants
from phonograph.lm import estimate
from phonograph.text import tokenize
from phonograph.text.tokens import MARKER
from phonograph.train.g2p.letter_alignment import Pair, share_phones

_LONGEST_WORD = 60


def pair_letters(lexicon: Mapping[str, Variants], split_letters: Callable[[str], str]) -> list[list[Pair]]:
    """Return the entries to learn from. Marks such as `<unk>` and `!SIL`, and abbreviations, teach nothing general."""
    entries = [
        (split_letters(word), variant.phones)
        for word, variants in lexicon.items()
        if len(word) <= _LONGEST_WORD
        and not MARKER.fullmatch(word)
        and any(not token.is_note for token in tokenize(word))
        for variant in variants
    ]
    shares = share_phones(entries) if entries else []
    words = [list(zip(word, share, strict=True)) for (word, _), share in zip(entries, shares, strict=True) if share]
    rare = _find_rare_pairs(words)
    if not (words := [word for word in words if rare.isdisjoint(word)]):
        raise InputError("The lexicon has no words to learn from. Give a word and its phones on each line.")
    return words


def _find_rare_pairs(words: list[list[Pair]]) -> set[Pair]:
    """Return what a common letter says only once or twice: mostly slips in the lexicon."""
    pairs = Counter(pair for word in words for pair in word)
    letters = Counter(letter for word in words for letter, _ in word)
    return {pair for pair, count in pairs.items() if count < min(3, letters[pair[0]] / 2000)}


def write_ngrams(words: list[list[Pair]], pairs: list[Pair], path: Path, pruning: Sequence[int]) -> None:
    """Write an n-gram model of the pairs. `pruning` has, for each order, the count up to which an n-gram is dropped."""
    # The model numbers its vocabulary in sorted order, and so as `pairs` does.
    names = {pair: f"{index:09}" for index, pair in enumerate(pairs)}
    sentences = (" ".join(names[pair] for pair in reversed(word)) for word in words)
    save_ngrams(estimate(sentences, len(pruning), prune=pruning, verbatim=True), path)
