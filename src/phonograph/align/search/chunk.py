"""Placing a few words on a few seconds of scores: strictly if they fit, and tolerantly where they do not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.filler import Scores, detour_units, filler_lead, relative_scores
from phonograph.align.search.graph import Choice, Tolerance, Unfolder, build_transcript_graph
from phonograph.align.search.path import STEP, Steps
from phonograph.align.search.posterior_means import Refiner
from phonograph.emissions import Topology
from phonograph.errors import NoPathError
from phonograph.fsa import Fsa
from phonograph.fsa.search import best_path
from phonograph.models.base import silent_token

BEAM = 60.0
EXTRA, OMIT, OMIT_WORD = -25.0, -30.0, -1.5  # See `Tolerance`.
DOUBT = 30.0  # The filler's lead over the strict path at which the tolerant one is tried.
HELD_FRAMES = 3  # A CTC model marks a unit with a spike; the sound lasts about this much longer.


class Placer:
    """Finds where words lie, under one model's topology.

    Attributes:
        filler: The id of an added unit that stands for any speech.
    """

    def __init__(self, topology: Topology) -> None:
        added = detour_units(topology.num_tokens)
        self.filler, self._skip = len(topology.units) + 1, len(topology.units) + 2
        self._blank = topology.blank
        self._pause = None if topology.pause is None else topology.ids[topology.pause]
        self._silence = silent_token(topology)
        self._unfold = Unfolder(replace(topology, units=topology.units + added))
        self._refine = Refiner(topology.units + added, self._pause)
        self._tolerance = Tolerance(self.filler, self._skip, EXTRA, OMIT, OMIT_WORD)

    def place(self, words: Sequence[Sequence[Choice]], scores: Scores, *, open_end: bool = False) -> Steps:
        """Return the steps of the best path. A word that was not spoken has none.

        Args:
            open_end: Whether the audio may stop before the words do.
        """
        surprises = relative_scores(scores, self._silence)
        with suppress(NoPathError):
            strict = build_transcript_graph(words, self._pause, open_end=open_end)
            steps, tokens = self._search(strict, surprises, BEAM)
            if filler_lead(surprises, tokens) <= DOUBT:
                return self._settle(steps, tokens, surprises)
        tolerant = build_transcript_graph(words, self._pause, self._tolerance, open_end=open_end)
        try:
            return self._settle(*self._search(tolerant, surprises, np.inf), surprises)
        except NoPathError:  # There are too few frames even to pass over the words.
            return np.zeros(0, STEP)

    def _search(self, units: Fsa, scores: Scores, beam: float) -> tuple[Steps, NDArray[np.int32]]:
        """Return the best path's steps, to the frame, and its token at each frame."""
        graph, started = self._unfold(units)
        arcs = best_path(graph, scores, beam=beam).arcs
        starts = np.flatnonzero(started[arcs] >= 0)
        taken = started[arcs[starts]]
        steps = np.zeros(len(starts), STEP)
        steps["unit"], steps["word"], steps["choice"] = units.labels[taken], units.word[taken], units.choice[taken]
        steps["start"], steps["end"] = starts, np.append(starts, len(arcs))[1:]
        return steps, graph.labels[arcs]

    def _settle(self, steps: Steps, tokens: NDArray[np.int32], scores: Scores) -> Steps:
        """Measure each step's surprise, drop the skips, and refine the times of the rest."""
        if not len(steps):
            return steps
        starts = steps["start"].astype(np.intp)
        heard = tokens != self._blank
        frames = np.add.reduceat(heard, starts, dtype=np.intp)
        own = scores[np.arange(len(tokens)), tokens]
        steps["surprise"] = -np.add.reduceat(own * heard, starts) / frames
        steps["presence"] = np.add.reduceat((own - scores[:, self._silence]) * heard, starts) / frames
        kept = steps["unit"] != self._skip
        if self._blank is not None:
            steps["end"] = np.minimum(steps["end"], starts + frames + HELD_FRAMES)
            return steps[kept]
        # Two pauses in a row would have more timings than one, and so draw frames from their neighbours.
        steps = steps[kept]
        steps = steps[(steps["unit"] != self._pause) | (np.diff(steps["unit"], prepend=0) != 0)]
        return self._refine(steps, scores) if len(steps) else steps
