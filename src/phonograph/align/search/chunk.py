"""Aligning a few words to a few seconds of scores: strictly if they fit, and tolerantly where they do not."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.events import Events
from phonograph.align.search.filler import Scores, filler_lead, relative_scores
from phonograph.align.search.graph import PATH_STEP, Choice, Unfolder, UnitPath, build_transcript_graph
from phonograph.align.search.posterior_means import BoundaryRefiner
from phonograph.align.settings import Settings
from phonograph.emissions import Topology
from phonograph.errors import NoPathError
from phonograph.fsa import Fsa
from phonograph.fsa.search import best_path
from phonograph.models.base import silent_token

HELD_FRAMES = 3  # A CTC model marks a unit with a spike; the sound lasts about this much longer.


class ChunkSearch:
    """Finds where words lie, under one model's topology.

    Attributes:
        step: Seconds per frame.
        filler: The id of an added unit that stands for any speech.
        pause: The id of the model's unit for a pause, if it has one.
    """

    def __init__(self, topology: Topology, step: float, settings: Settings) -> None:
        self.topology, self.step, self.settings = topology, step, settings
        self.events = Events(topology, step, settings)
        self.filler = self.events.filler
        self._blank = topology.blank
        self.pause = None if topology.pause is None else topology.ids[topology.pause]
        self._silence = silent_token(topology)
        self._unfold = Unfolder(self.events.topology)
        self._refine = BoundaryRefiner(self.events.topology.units, self.pause, step, settings.acoustic_scale)

    def align(
        self, words: Sequence[Sequence[Choice]], scores: Scores, *, open_end: bool = False, edge_pauses: bool = True
    ) -> UnitPath:
        """Return the steps of the best path. A word that was not spoken has none.

        Args:
            open_end: Whether the audio may stop before the words do.
            edge_pauses: If false, the words fill the frames from the first to the last, however badly they fit.
        """
        relative = relative_scores(scores, self._silence, self.step, self.settings)
        build = partial(build_transcript_graph, words, self.events, self.settings, open_end=open_end)
        if edge_pauses:
            with suppress(NoPathError):
                steps, tokens = self._search(build(), relative, self.settings.beam)
                if filler_lead(relative, tokens) <= self.settings.max_filler_lead:
                    return self._finish(steps, tokens, relative)
        try:
            graph = build(tolerant=edge_pauses, edge_pauses=edge_pauses)
            steps = self._finish(*self._search(graph, relative, np.inf), relative)
        except NoPathError:  # There are too few frames even to pass over the words.
            return np.zeros(0, PATH_STEP)
        if len(steps) and not edge_pauses:  # CTC's blanks are no steps.
            steps["start"][0], steps["end"][-1] = 0, len(scores)
        return steps

    def _search(self, units: Fsa, scores: Scores, beam: float) -> tuple[UnitPath, NDArray[np.int32]]:
        """Return the best path's steps, to the frame, and its token at each frame."""
        graph, started = self._unfold(units)
        arcs = best_path(graph, scores, beam=beam).arcs
        starts = np.flatnonzero(started[arcs] >= 0)
        taken = started[arcs[starts]]
        steps = np.zeros(len(starts), PATH_STEP)
        steps["unit"], steps["word"], steps["choice"] = units.labels[taken], units.word[taken], units.choice[taken]
        steps["start"], steps["end"] = starts, np.append(starts, len(arcs))[1:]
        return steps, graph.labels[arcs]

    def _finish(self, steps: UnitPath, tokens: NDArray[np.int32], scores: Scores) -> UnitPath:
        """Return the steps without skips, each with its goodness of fit and its refined times."""
        if not len(steps):
            return steps
        starts = steps["start"].astype(np.intp)
        heard = tokens != self._blank
        frames = np.add.reduceat(heard, starts, dtype=np.intp)
        own = scores[np.arange(len(tokens)), tokens]
        steps["mean_log_gap"] = -np.add.reduceat(own * heard, starts) / frames
        steps["margin_over_silence"] = np.add.reduceat((own - scores[:, self._silence]) * heard, starts) / frames
        kept = steps["unit"] != self.events.skip
        if self._blank is not None:
            steps["end"] = np.minimum(steps["end"], starts + frames + HELD_FRAMES)
            steps = steps[kept]
        elif len(steps := steps[kept]):
            # Two pauses in a row would have more timings than one, and so draw frames from their neighbours.
            steps = steps[(steps["unit"] != self.pause) | (np.diff(steps["unit"], prepend=0) != 0)]
            steps = self._refine(steps, scores)
        steps["unit"][steps["unit"] == self.events.sound] = self.filler
        return steps
