"""The three graphs that a decoder searches: running speech, its hotwords, and a list of commands."""

import math
import warnings
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from phonograph.decode.graph.expand import SearchGraph, UnitGraph, expand
from phonograph.decode.graph.hotword_paths import command_entries, hotword_entries
from phonograph.decode.graph.prefix_tree import UnitArcs, WordSpelling, prefix_tree
from phonograph.decode.graph.words import SearchWords
from phonograph.emissions import Topology, Unit
from phonograph.fsa.beam import NONE
from phonograph.models.alphabet import Alphabet, Boundary

PHRASE_GAP = 0.3  # Seconds of quiet that part a command from other speech.

_ROOT = 0
_DEFERRED = 0.85  # The share of an unknown word's penalty that waits for its end.
_NEW_WORD = -1e-3  # Breaks the tie between going on with a word and starting one, where the model does not say.


def dictation_graph(vocabulary: SearchWords, topology: Topology) -> SearchGraph:
    """Return a loop over the vocabulary's words, pauses and, if it is open, whatever the model spells."""
    entries, spelled = vocabulary.entries(), 1
    tree, num_nodes = prefix_tree(entries, vocabulary.speller.pieces, 2)
    parts, shares = [tree, _pauses(topology, [_ROOT])], {}
    if vocabulary.alphabet and vocabulary.is_open:
        parts += _any_word(vocabulary, vocabulary.alphabet, spelled)
        shares = {} if vocabulary.alphabet.boundary is Boundary.SEPARATOR else {spelled: _ROOT}
    graph = UnitGraph(num_nodes, UnitArcs.join(parts), _texts(entries), {_ROOT: vocabulary.end}, shares)
    return _expand(graph, topology, vocabulary)


def hotword_branch(vocabulary: SearchWords, topology: Topology, weights: Mapping[str, float]) -> SearchGraph:
    """Return paths that compete with those of the dictation graph.

    The ordinary path stays beside each of them, so an unfinished hotword simply dies and leaves no trace.
    """
    entries = hotword_entries(vocabulary, weights, 1, _ROOT)
    nodes = _count_nodes(entries, 2)
    tree, num_nodes = prefix_tree(entries, vocabulary.speller.pieces, nodes)
    arcs = UnitArcs.join([tree, _pauses(topology, range(2, nodes))])
    return _expand(UnitGraph(num_nodes, arcs, _texts(entries), transient=2), topology, vocabulary)


def phrase_graph(vocabulary: SearchWords, topology: Topology, phrases: Sequence[str], step: float) -> SearchGraph:
    """Return a graph in which each stretch of speech is one of `phrases`, or else any units, which write nothing.

    The quiet frames between two stretches read a further column, after the model's own.
    """
    other, heard, gap = 1, 2, math.ceil(PHRASE_GAP / step)
    entries = command_entries(vocabulary.speller, phrases, _ROOT, heard)
    nodes = _count_nodes(entries, 3)
    tree, num_nodes = prefix_tree(entries, vocabulary.speller.pieces, nodes)
    silence = Unit("", (topology.num_tokens,) * gap, tuple((state, state + 1, 0.0) for state in range(gap - 1)))
    units = [unit for name, unit in topology.ids.items() if name != topology.pause]
    cost = -vocabulary.options.phrase_tolerance * _lengths(vocabulary.alphabet, units)
    parts = [
        tree,
        _pauses(topology, range(nodes)),
        UnitArcs.fan(_ROOT, other, units, cost, starts=True),
        UnitArcs.fan(other, other, units, cost),
        *(UnitArcs.fan(node, _ROOT, [len(topology.units) + 1]) for node in (other, heard)),
    ]
    graph = UnitGraph(num_nodes, UnitArcs.join(parts), _texts(entries), dict.fromkeys([_ROOT, other, heard], NONE))
    return _expand(graph, replace(topology, units=(*topology.units, silence)), vocabulary, by_word=True)


def _any_word(vocabulary: SearchWords, alphabet: Alphabet, node: int) -> list[UnitArcs]:
    """Return the arcs that spell any word at `node`. It counts as <unk> from its first unit, so such paths merge."""
    options, has_lm = vocabulary.options, vocabulary.lm is not None
    if not has_lm and alphabet.boundary is Boundary.NOTHING and alphabet.spaced:
        warnings.warn(
            "This model does not mark where words end. Without a language model or a lexicon, they run together.",
            stacklevel=2,
        )
    written = [unit for unit, text in enumerate(alphabet.texts) if text]
    marked = [unit for unit in written if alphabet.texts[unit].startswith(" ")]
    plain = sorted(set(written).difference(marked))
    first = marked if alphabet.boundary is Boundary.PREFIX else plain
    opening = options.word_bonus + vocabulary.unknown_offset - options.unknown_penalty if has_lm else _NEW_WORD
    penalty = options.letter_penalty * has_lm
    # Listed words pay much of their cost only at their end. If this one paid at once, a long look-alike would prune it.
    deferred = _DEFERRED * options.unknown_penalty * (has_lm and alphabet.boundary is Boundary.SEPARATOR)
    scores = opening + deferred - penalty * _lengths(alphabet, first)
    parts = [UnitArcs.fan(_ROOT, node, first, scores, word=vocabulary.unknown, starts=True)]
    if alphabet.spaced or alphabet.boundary is Boundary.PREFIX:
        parts.append(UnitArcs.fan(node, node, plain, -penalty * _lengths(alphabet, plain)))
    if alphabet.boundary is Boundary.SEPARATOR:
        parts.append(UnitArcs.fan(node, _ROOT, marked, -deferred))
    return parts


def _lengths(alphabet: Alphabet | None, units: Sequence[int]) -> np.ndarray:
    return np.array([len(alphabet.texts[unit].strip()) or 1 if alphabet else 1 for unit in units], float)


def _pauses(topology: Topology, nodes: Sequence[int]) -> UnitArcs:
    pause = [topology.ids[topology.pause]] if topology.pause else []
    places = np.repeat(np.array(nodes, np.int64), len(pause))
    return UnitArcs.fan(0, 0, pause * len(nodes))._replace(sources=places, destinations=places)


def _count_nodes(entries: Sequence[WordSpelling], least: int) -> int:
    return max([least, *(entry.destination + 1 for entry in entries)])


def _texts(entries: Sequence[WordSpelling]) -> list[str]:
    return [entry.text for entry in entries]


def _expand(graph: UnitGraph, topology: Topology, vocabulary: SearchWords, *, by_word: bool = False) -> SearchGraph:
    """Mark the arcs with what they write: each letter where the model spells, and otherwise each whole word."""
    arcs = graph.arcs
    if vocabulary.alphabet and not by_word:
        written = arcs.units != topology.ids.get(topology.pause or "", 0)
        marks = written * np.where(arcs.starts, -arcs.units, arcs.units)
    else:
        checksums = [zlib.crc32(text.encode(errors="replace")) >> 1 for text in graph.texts]
        marks = np.array([*checksums, 0])[arcs.entries]
    return expand(graph, topology, marks, vocabulary.options.acoustic_scale)
