"""G, an n-gram model as a graph."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable, arc_sort, connect
from phonograph.fsa.ragged import Ints
from phonograph.g2p.variants import Variants
from phonograph.graphs.disambiguation import BACKOFF
from phonograph.lm.model import END, MARKERS, NEVER, START
from phonograph.text import fold, normalize

if TYPE_CHECKING:
    from phonograph.lm import NgramModel


def build_G(lm: "NgramModel", symbols: SymbolTable) -> Fsa:
    """Return an n-gram model as an arc-sorted transducer over the ids of `symbols`, which may be words or phones.

    A back-off arc reads `#0`, or epsilon if the table has none, and writes nothing. Words are matched as written, or
    else in another letter case. N-grams with a word that the table lacks are left out.

    Raises:
        InputError: If the model and the table have no word in common.
    """
    automaton, ids = lm.automaton, match_words(lm, symbols)
    ids[lm.ids[END]] = -1
    final = len(automaton.fallbacks)
    states = np.arange(final, dtype=np.int32)
    labels = ids[automaton.labels]
    kept = (labels != 0) & (automaton.scores > NEVER + 1)
    labels, backing = labels[kept], states[1:]

    numbers = np.arange(final + 1, dtype=np.int32)
    numbers[[0, lm.start]] = lm.start, 0
    graph, _ = Fsa.from_arcs(
        final + 1,
        numbers[np.append(np.repeat(states, np.diff(automaton.offsets))[kept], backing)],
        numbers[np.append(np.where(labels == -1, final, automaton.destinations[kept]), automaton.fallbacks[backing])],
        np.append(labels, np.full_like(backing, symbols.get(BACKOFF, 0))),
        np.append(automaton.scores[kept], automaton.backoffs[backing]),
        aux_labels=np.append(labels, np.zeros_like(backing)),
    )
    return arc_sort(connect(graph))


def match_words(lm: "NgramModel", symbols: SymbolTable) -> Ints:
    """Return the table's id for each of the model's words, or 0: as written, or else in another letter case.

    Raises:
        InputError: If they have no word in common.
    """
    spare = {symbol: number for symbol, number in symbols.items() if symbol not in (BACKOFF, START, END)}
    ids = [spare.pop(word, 0) or spare.pop(normalize(word), 0) for word in lm.words]
    folded = {fold(symbol): number for symbol, number in reversed(spare.items())}
    ids = [number or folded.pop(fold(word), 0) for word, number in zip(lm.words, ids, strict=True)]
    if not any(number for word, number in zip(lm.words, ids, strict=True) if word not in MARKERS):
        theirs, ours = [word for word in lm.words if word not in MARKERS][:5], list(symbols)[1:6]
        raise InputError(f"The language model and the lexicon share no word. One has {theirs}, and the other {ours}.")
    return np.array(ids, np.int32)


def spell_as(lm: "NgramModel", entries: Mapping[str, Variants]) -> dict[str, Variants]:
    """Where the model has a word in several letter cases, such as "The" and "the", give each of them an entry."""
    written = set(lm.words).difference(MARKERS)
    spellings, folded = Counter(map(fold, written)), {fold(word): word for word in reversed(list(entries))}
    models = {word: folded.get(fold(word)) for word in written.difference(entries) if spellings[fold(word)] > 1}
    replaced = set(models.values()) - written
    kept = {word: variants for word, variants in entries.items() if word not in replaced}
    return kept | {word: entries[model] for word, model in models.items() if model}
