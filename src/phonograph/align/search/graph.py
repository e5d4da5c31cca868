"""The graph of one transcript: its pronunciations in order, with pauses, and with room for the text to be wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """

    units: tuple[int, ...]
    weight: float = 0.0
    phrase: bool = False


class Detours(NamedTuple):
    """The units on which a path leaves the transcript.

    Attributes:
        filler: Stands for any speech.
        skip: Takes one frame, in which a path passes over words.
    """

    filler: int
    skip: int


BETWEEN = -1  # In place of a word's or a choice's index, for what lies between words.
GAPS_PER_HUB = 8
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
    pause: int | None,
    settings: Settings,
    detours: Detours | None = None,
    *,
    open_end: bool = False,
) -> Fsa:
    """Return an acceptor of units, without epsilons, in which state `i` lies just before word `i`.

    The attributes `word` and `choice` say what each arc is part of, or hold `BETWEEN`.

    Args:
        pause: The unit that may stand between words.
        detours: Let a path leave the transcript. Without them the graph is strict.
        open_end: Let a path end after any word, for audio that stops before the text does.
    """
    gaps = range(len(words) + 1)
    arcs = (
        [_Arc(gap, gap, pause, settings.pause_weight if 0 < gap < len(words) else 0.0) for gap in gaps] if pause else []
    )
    num_states = len(gaps)
    for word, choices in enumerate(words):
        for number, (units, weight, phrase) in enumerate(choices):
            inner = range(num_states, num_states + len(units) - 1)
            num_states = inner.stop
            for source, destination, unit in zip((word, *inner), (*inner, word + 1), units, strict=True):
                arcs.append(_Arc(source, destination, unit, weight if source == word else 0.0, word, number))
            if phrase and pause:
                arcs += [_Arc(state, state, pause, settings.inner_pause_weight, word, BETWEEN) for state in inner]
    if detours:
        arcs += _detour_arcs(len(gaps), num_states, detours, settings)
        num_states += len(gaps[::GAPS_PER_HUB])
    arcs += [_Arc(gap, num_states, -1, 0.0) for gap in (gaps if open_end else gaps[-1:])]
    sources, destinations, labels, scores, word_of, choice_of = map(np.array, zip(*arcs, strict=True))
    return Fsa.from_arcs(num_states + 1, sources, destinations, labels, scores, word=word_of, choice=choice_of)[0]


def _detour_arcs(num_gaps: int, first_hub: int, detours: Detours, settings: Settings) -> list[_Arc]:
    """Return a filler in each gap, and skips from each gap to every later one.

    To keep the arcs few, a skip that leaves its block of gaps goes by way of the blocks' hubs, in up to three frames.
    """
    filler, skip = detours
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
