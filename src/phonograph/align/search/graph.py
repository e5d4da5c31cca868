"""The graph of one transcript: its pronunciations in order, with pauses, and with room for the text to be wrong."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.events import Events
from phonograph.align.settings import Settings
from phonograph.emissions import Topology
from phonograph.fsa import Fsa
from phonograph.fsa.ops.product import Operand, compose_operands
from phonograph.graphs.topologies import build_topo

PATH_STEP = np.dtype(
    [
        ("unit", np.int32),
        ("word", np.int32),  # The index of the word, or `BETWEEN`.
        ("choice", np.int32),  # The index of the word's pronunciation, or `BETWEEN` for a pause or filler.
        ("start", np.float64),  # In frames.
        ("end", np.float64),
        # Goodness of pronunciation: how far the unit scores below the best token, in a mean frame.
        ("mean_log_gap", np.float32),
        ("margin_over_silence", np.float32),  # How far it scores above silence, in a mean frame.
    ]
)
UnitPath = NDArray[np.void]


class Choice(NamedTuple):
    """One way to say a word.

    Attributes:
        units: Ids of a topology's units.
        phrase: Whether it stands for several spoken words, as "$43,000" does, so that a pause may fall inside it.
        stretch: If not 0, the word is optional. Neighbours with the same number are all spoken, or none of them.
    """

    units: tuple[int, ...]
    weight: float = 0.0
    phrase: bool = False
    stretch: int = 0


BETWEEN = -1  # In place of a word's or a choice's index, for what lies between words.
GAPS_PER_HUB = 8
MOST_STRETCHES_PASSED = 16  # At one place. More optional stretches in a row are passed as an omission.
MOST_PREBUILT_UNITS = 200


class _Arc(NamedTuple):
    source: int
    destination: int
    label: int
    score: float
    word: int = BETWEEN
    choice: int = BETWEEN


def build_transcript_graph(
    words: Sequence[Sequence[Choice]],
    events: Events,
    settings: Settings,
    *,
    tolerant: bool = False,
    open_end: bool = False,
    edge_pauses: bool = True,
) -> Fsa:
    """Return an acceptor of units, without epsilons, in which state `i` lies just before word `i`.

    The attributes `word` and `choice` say what each arc is part of, or hold `BETWEEN`.

    Args:
        tolerant: Let a path leave the transcript.
        open_end: Let a path end after any word, for audio that stops before the text does.
        edge_pauses: Let pauses and other sounds stand before the first word and after the last.
    """
    gaps, pause = range(len(words) + 1), events.topology.ids.get(events.topology.pause or "")
    entries, arcs, num_states = _find_entries(words), [], len(gaps)

    def add_chain(sources: Sequence[int], goal: int, units: Sequence[int], weight: float, *place: int) -> range:
        """Add arcs that read the units on the way from any source to the goal, and return the states between them."""
        nonlocal num_states
        inner = range(num_states, num_states + len(units) - 1)
        num_states, stops = inner.stop, (*inner, goal)
        arcs.extend(_Arc(source, stops[0], units[0], weight, *place) for source in sources)
        arcs.extend(_Arc(*link, 0.0, *place) for link in zip(inner, stops[1:], units[1:], strict=True))
        return inner

    for gap in gaps if edge_pauses else gaps[1:-1]:
        if pause:
            arcs.append(_Arc(gap, gap, pause, settings.pause_weight if 0 < gap < len(words) else 0.0))
        for units, weight in events.in_gaps:
            add_chain([gap], gap, units, weight)
        # Any words fit unknown speech better than a pause does, so optional ones have to beat a rival.
        if gap < len(words) and words[gap][0].stretch:
            arcs.append(_Arc(gap, gap, events.sound, settings.extra_speech_weight))
    for word, choices in enumerate(words):
        for number, choice in enumerate(choices):
            inner = add_chain(entries[word], word + 1, choice.units, choice.weight, word, number)
            if choice.phrase and pause:
                arcs += [_Arc(state, state, pause, settings.inner_pause_weight, word, BETWEEN) for state in inner]
    if tolerant:
        arcs += _detour_arcs(len(gaps), num_states, events, settings)
        num_states += len(gaps[::GAPS_PER_HUB])
    arcs += [_Arc(gap, num_states, -1, 0.0) for gap in (gaps if open_end else entries[-1])]
    sources, destinations, labels, scores, word_of, choice_of = map(np.array, zip(*arcs, strict=True))
    return Fsa.from_arcs(num_states + 1, sources, destinations, labels, scores, word=word_of, choice=choice_of)[0]


def _find_entries(words: Sequence[Sequence[Choice]]) -> list[list[int]]:
    """Return for each gap the gaps that lead to it without a frame: itself, and those before optional stretches."""
    entries = [[gap] for gap in range(len(words) + 1)]
    start = 0
    for stretch, members in groupby(choices[0].stretch for choices in words):
        stop = start + len(list(members))
        if stretch:
            entries[stop] += entries[start][:MOST_STRETCHES_PASSED]
        start = stop
    return entries


def _detour_arcs(num_gaps: int, first_hub: int, events: Events, settings: Settings) -> list[_Arc]:
    """Return a filler in each gap, and skips from each gap to every later one.

    To keep the arcs few, a skip that leaves its block of gaps goes by way of the blocks' hubs, in up to three frames.
    """
    filler, skip = events.filler, events.skip
    omit, omit_word = settings.omission_weight, settings.omitted_word_weight
    hubs = {gap: first_hub + gap // GAPS_PER_HUB for gap in range(0, num_gaps, GAPS_PER_HUB)}
    arcs = [_Arc(gap, gap, filler, settings.extra_speech_weight) for gap in range(num_gaps)]
    for start, hub in hubs.items():
        block = range(start, min(start + GAPS_PER_HUB, num_gaps))
        arcs += [_Arc(hub, gap, skip, (gap - start) * omit_word) for gap in block]
        arcs += [_Arc(hub, later, skip, (gap - start) * omit_word) for gap, later in hubs.items() if gap > start]
        for gap in block:
            goals = range(gap + 1, min(block.stop + 1, num_gaps))
            arcs += [_Arc(gap, hubs.get(goal, goal), skip, omit + (goal - gap) * omit_word) for goal in goals]
    return arcs


class Unfolder:
    """Turns a graph of units into a graph of frames.

    CTC's topology has an arc for each pair of units, so where those are many it is built for each graph's own.
    """

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._whole = Operand.on_outputs(build_topo(topology)) if len(topology.units) <= MOST_PREBUILT_UNITS else None

    def __call__(self, units: Fsa) -> tuple[Fsa, NDArray[np.int32]]:
        """Return the graph of frames, and for each of its arcs the arc of `units` that it starts, or -1."""
        topo, labels = self._whole, units.labels
        if topo is None:
            used = np.unique(labels[labels > 0])
            own = replace(self._topology, units=tuple(self._topology.units[unit - 1] for unit in used))
            topo, labels = Operand.on_outputs(build_topo(own)), np.where(labels > 0, used.searchsorted(labels) + 1, -1)
        bare = Fsa(units.num_states, units.sources, units.destinations, labels, units.scores)
        graph, _, started = compose_operands(topo, Operand.on_inputs(bare))
        return graph, started
