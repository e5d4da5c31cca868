"""Hotwords and commands as paths of words between two nodes of a grammar."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise, product
from typing import NamedTuple

from phonograph.decode.graph.prefix_tree import WordSpelling
from phonograph.decode.graph.words import SearchWords
from phonograph.decode.spellers import Speller, Spellings
from phonograph.errors import InputError, list_some
from phonograph.fsa.beam import NONE
from phonograph.text import tokenize

SOUNDS_LIKE = " = "  # Parts what is written from what is said, as in "nginx = engine x".
MAX_WEIGHT, MAX_BONUS = 18.0, 20.0  # More would write a hotword over any speech at all.

# A hotword of the usual length earns its weight. A short one is more often heard by mistake, so it earns less.
_USUAL_LETTERS, _MOST_LETTERS = 6, 9
# So much of a bonus is not promised in advance, or the beginnings of hotwords would crowd out all other paths.
_HELD_BACK = 5.0
_MOST_SPELLINGS = 64


class _Step(NamedTuple):
    phrase: str
    word: str
    spellings: Spellings
    nodes: tuple[int, int]


def hotword_entries(vocabulary: SearchWords, weights: Mapping[str, float], source: int, end: int) -> list[WordSpelling]:
    """Return paths from node `source` to node `end` that earn a bonus once they are complete."""
    entries = []
    for phrase, text, spellings, nodes in _steps(vocabulary.speller, list(weights), "hotword", source, end):
        bonus = _bonus(phrase, weights[phrase])
        word, score, lookahead = vocabulary.scores(text)
        score, lookahead = score + bonus * (nodes[1] == end), lookahead + max(bonus - _HELD_BACK, 0)
        text = vocabulary.in_case(text) if phrase.islower() and SOUNDS_LIKE not in phrase else text
        entries += [WordSpelling(text, spelling, word, score, lookahead, *nodes) for spelling in spellings]
    return entries


def beam_allowance(weights: Mapping[str, float]) -> float:
    """Return the most that a hotword is promised in advance. A beam this much wider loses nothing to it."""
    return max([0.0, *(_bonus(phrase, weight) - _HELD_BACK for phrase, weight in weights.items())])


def _bonus(phrase: str, weight: float) -> float:
    letters = min(sum(map(str.isalnum, _said(phrase))), _MOST_LETTERS)
    return min(min(weight, MAX_WEIGHT) * letters / _USUAL_LETTERS, MAX_BONUS)


def command_entries(speller: Speller, phrases: Sequence[str], source: int, end: int) -> list[WordSpelling]:
    """Return paths from node `source` to node `end` that write `phrases` as they stand."""
    entries = dict.fromkeys(
        WordSpelling(step.word, spelling, NONE, log_weight, 0.0, *step.nodes)
        for step in _steps(speller, phrases, "phrase", source, end)
        for spelling, log_weight in step.spellings.items()
    )
    if not entries:
        raise InputError("There is no phrase that the model can say. Give one command on each line.")
    return list(entries)


def _steps(speller: Speller, phrases: Sequence[str], kind: str, source: int, end: int) -> Iterator[_Step]:
    """Yield the words of each phrase that can be said. Phrases that begin alike share their first nodes."""
    split = {phrase: [token.text for token in tokenize(_said(phrase)) if not token.is_note] for phrase in phrases}
    distinct = list(dict.fromkeys(word for words in split.values() for word in words))
    spellings = dict(zip(distinct, speller.spell(distinct), strict=True))
    if refused := [phrase for phrase, words in split.items() if not (words and all(map(spellings.get, words)))]:
        warnings.warn(
            f"The model cannot say {len(refused)} {kind}(s), left out: {list_some(refused, 20)}.", stacklevel=2
        )
    for phrase in refused:
        del split[phrase]
    inner: dict[tuple[int, str], int] = {}
    for phrase, words in split.items():
        if written := phrase.rpartition(SOUNDS_LIKE)[0]:
            yield _Step(phrase, written, _in_a_row([spellings[word] for word in words]), (source, end))
            continue
        path = [source]
        for word in words[:-1]:
            path.append(inner.setdefault((path[-1], word), max(source, end) + 1 + len(inner)))
        for word, nodes in zip(words, pairwise([*path, end]), strict=True):
            yield _Step(phrase, word, spellings[word], nodes)


def _said(phrase: str) -> str:
    return phrase.rpartition(SOUNDS_LIKE)[2]


def _in_a_row(words: Sequence[Spellings]) -> Spellings:
    """Return the ways to say several words as one."""
    choices = islice(product(*(word.items() for word in words)), _MOST_SPELLINGS)
    return {"".join(texts): sum(weights) for texts, weights in (zip(*choice, strict=True) for choice in choices)}
