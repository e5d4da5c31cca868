"""Prefix trees of spellings, as graphs over a model's units, with each word's score pushed towards the root."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonograph.fsa.beam import NONE
from phonograph.fsa.ragged import Ints, Ragged, offsets_of

_CODE_POINTS = 0x110000

Indices = NDArray[np.int64]


class WordSpelling(NamedTuple):
    """One way to say a word, between two nodes of a grammar.

    Attributes:
        spelling: The texts of its units, joined.
        word: Its id in the language model, or `NONE`.
        score: What it scores besides the language model's verdict.
        lookahead: A guess at both together. A path carries the best lookahead of the words that it may still become.
    """

    text: str
    spelling: str
    word: int
    score: float
    lookahead: float
    source: int = 0
    destination: int = 0


class UnitArcs(NamedTuple):
    """Arcs that each read one unit.

    Attributes:
        words: The language model's id that the arc is scored with, or `NONE`.
        entries: The entry that the arc completes, or `NONE`.
        starts: Whether the arc begins a word.
    """

    sources: Indices
    destinations: Indices
    units: Indices
    scores: NDArray[np.float64]
    words: Indices
    entries: Indices
    starts: NDArray[np.bool_]

    @classmethod
    def fan(
        cls,
        source: int,
        destination: int,
        units: Sequence[int],
        scores: float | NDArray[np.float64] = 0.0,
        *,
        word: int = NONE,
        starts: bool = False,
    ) -> Self:
        """Return an arc for each of `units`, all between the same two nodes."""
        values = source, destination, np.array(units, np.int64), scores, word, NONE, starts
        return cls._make(np.broadcast_arrays(*values))

    @classmethod
    def join(cls, parts: Iterable["UnitArcs"]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class _Trie:
    """Strings that share their beginnings. The first nodes are the roots; a parent comes before its children.

    Attributes:
        keys: For each node but the roots, its parent and its character in one number. They are sorted.
        ends: The node at which each string ends.
        levels: The first node of each depth from 1, and then the number of nodes.
    """

    def __init__(self, strings: Sequence[str], roots: Indices, num_roots: int) -> None:
        characters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
        offsets = offsets_of(list(map(len, strings)))
        self.ends, self.levels, keys = roots.copy(), [num_roots], [np.zeros(0, np.int64)]
        unfinished = np.flatnonzero(np.diff(offsets))
        while len(unfinished):
            positions = offsets[unfinished] + len(self.levels) - 1
            level, places = np.unique(self.ends[unfinished] * _CODE_POINTS + characters[positions], return_inverse=True)
            self.ends[unfinished] = self.levels[-1] + places
            self.levels.append(self.levels[-1] + len(level))
            keys.append(level)
            unfinished = unfinished[positions + 1 < offsets[unfinished + 1]]
        self.keys, self.size = np.concatenate(keys), self.levels[-1]
        self.parents, self.characters = np.divmod(np.concatenate([np.full(num_roots, -1), self.keys]), _CODE_POINTS)

    def step(self, nodes: Indices, characters: Indices) -> Indices:
        """Return the child of each node for each character, or `NONE`."""
        keys = nodes * _CODE_POINTS + characters
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -1)[places] == keys, self.levels[0] + places, NONE)

    def ending_at(self, nodes: Indices) -> tuple[Ints, Ints]:
        """Return each pair of a place in `nodes` and a string that ends at that node."""
        strings = np.argsort(self.ends, kind="stable").astype(np.int32)
        found = Ragged(offsets_of(np.bincount(self.ends, minlength=self.size)), strings).take(nodes)
        return found.rows, found.values


def prefix_tree(
    entries: Sequence[WordSpelling], pieces: Mapping[str, Sequence[int]], num_nodes: int
) -> tuple[UnitArcs, int]:
    """Return the arcs that spell `entries` in every way that the units allow, and the number of nodes with theirs.

    Args:
        pieces: The units that have each text.
        num_nodes: How many nodes the grammar has; the trees' own are numbered after them.
    """
    if not entries:
        return UnitArcs.fan(0, 0, []), num_nodes
    _, spellings, *columns = zip(*entries, strict=True)
    words, scores, lookaheads, roots, targets = map(np.array, columns)
    trie = _Trie(spellings, roots, num_nodes)
    potentials = _best_promises(trie, lookaheads)
    sources, nodes, units = _match_pieces(trie, pieces)
    inner = np.flatnonzero(potentials[nodes] > -np.inf)
    last, completed = trie.ending_at(nodes)
    arcs, none = np.concatenate([inner, last]), np.full(len(inner), NONE)
    return UnitArcs(
        sources=sources[arcs],
        destinations=np.concatenate([nodes[inner], targets[completed]]),
        units=units[arcs],
        scores=np.concatenate([potentials[nodes[inner]], scores[completed]]) - potentials[sources[arcs]],
        words=np.concatenate([none, words[completed]]),
        entries=np.concatenate([none, completed]),
        starts=sources[arcs] < num_nodes,
    ), trie.size


def _best_promises(trie: _Trie, lookaheads: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return for each node the best lookahead of the strings that go on from it: -inf at a leaf, and 0 at a root."""
    best = np.full(trie.size, -np.inf)
    np.maximum.at(best, trie.parents[trie.ends], lookaheads)
    for first, last in zip(trie.levels[-2::-1], trie.levels[:0:-1], strict=True):
        np.maximum.at(best, trie.parents[first:last], best[first:last])
    best[: trie.levels[0]] = 0
    return best


def _match_pieces(trie: _Trie, pieces: Mapping[str, Sequence[int]]) -> tuple[Indices, Indices, Indices]:
    """Return the first node, last node and unit of each stretch of the trie that is the text of a unit."""
    texts = [text[::-1] for text, units in pieces.items() for _ in units]
    units = np.array([unit for units in pieces.values() for unit in units])
    backwards = _Trie(texts, np.zeros(len(texts), np.int64), 1)
    firsts = lasts = np.arange(trie.levels[0], trie.size)
    matched, found = np.zeros_like(lasts), []
    for _ in backwards.levels[1:]:
        matched = backwards.step(matched, trie.characters[firsts])
        alive = (matched != NONE) & (firsts >= trie.levels[0])
        firsts, lasts, matched = trie.parents[firsts[alive]], lasts[alive], matched[alive]
        stretches, texts_read = backwards.ending_at(matched)
        found.append((firsts[stretches], lasts[stretches], units[texts_read]))
    sources, destinations, arc_units = map(np.concatenate, zip(*found, strict=True))
    return sources, destinations, arc_units
