"""One utterance or recording being decoded, in memory that does not grow with its scores."""

import copy

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.decode.hypothesis import Hypothesis, Path, PathReader
from phonograph.decode.scores import FrameFormat
from phonograph.errors import InputError, NoPathError
from phonograph.fsa.beam import BeamPath, BeamSearch

Scores = NDArray[np.float32]

_ROUND = 4096  # Frames between two tidyings. They fall on the same frames however the input is cut.


class Stream:
    """Takes frames as they come. The result does not depend on how they were cut. Made by `Decoder.start`."""

    def __init__(self, search: BeamSearch, reader: PathReader, frames: FrameFormat) -> None:
        self._search, self._reader, self._prepare, self._closing = search, reader, frames.prepare, frames.closing
        self._final = Hypothesis("", (), 0.0)  # The words that no later frame can change.
        self._open = Path(np.zeros(0, np.int32), np.zeros(0, np.float32))  # Settled, but the last word may go on.
        self._first_open = 0
        self._scores: list[Scores] = []  # For the frames that are not settled.
        self._finished = False

    def feed(self, log_probs: ArrayLike) -> None:
        """Take the next frames, frames x tokens."""
        self._check_open()
        scores = self._prepare(log_probs)
        while len(scores):
            room = _ROUND - self._search.frames % _ROUND
            self._search.feed(scores[:room])
            self._scores.append(scores[:room])
            if len(scores) >= room:
                self._tidy()
            scores = scores[room:]

    def partial(self) -> Hypothesis:
        """Return the best guess so far. Its last words may still change."""
        self._check_open()
        self._settle()
        return self._hypothesis(self._search.best())

    def preview(self, log_probs: ArrayLike) -> Hypothesis:
        """Return what the result would be if these frames were the last, without taking them."""
        fork = copy.copy(self)
        fork._search, fork._scores = self._search.fork(), self._scores.copy()
        fork.feed(log_probs)
        return fork.finish()

    def finish(self) -> Hypothesis:
        """End the recording and return the result."""
        return self.finish_all()[0]

    def finish_all(self) -> list[Hypothesis]:
        """End the recording and return every hypothesis that the search kept, best first."""
        self._check_open()
        self._finished = True
        self._scores.append(self._closing)
        try:
            self._search.feed(self._closing)
            paths = self._search.finish()
        except NoPathError:  # The recording ends inside a word.
            paths = [self._search.best()]
        return [self._hypothesis(path) for path in paths]

    def _check_open(self) -> None:
        if self._finished:
            raise InputError("This stream has finished. Start another for the next recording.")

    def _tidy(self) -> None:
        self._settle()
        if self._search.nbest == 1 and sum(map(len, self._scores)) > _ROUND:
            self._search.keep_best()  # Rivals never merge in a silence, and each would keep all its frames.

    def _settle(self) -> None:
        arcs = self._search.take_settled()
        path = self._extended(arcs)
        self._scores = [self._scores[0][len(arcs) :]]
        starts = np.flatnonzero(self._reader.graph.starts[path.arcs])
        cut = int(starts[-1]) if len(starts) else len(path.arcs)
        self._final = self._reader.extend(self._final, Path(path.arcs[:cut], path.margins[:cut]), self._first_open, 0.0)
        self._open, self._first_open = Path(path.arcs[cut:], path.margins[cut:]), self._first_open + cut

    def _extended(self, arcs: NDArray[np.int32]) -> Path:
        """Return the open path followed by `arcs`, which start at the first unsettled frame."""
        if len(self._scores) != 1:
            self._scores = [np.concatenate([self._closing[:0], *self._scores])]
        rated = self._reader.rate(arcs, self._scores[0])
        return Path._make(map(np.concatenate, zip(self._open, rated, strict=True))) if len(self._open.arcs) else rated

    def _hypothesis(self, rest: BeamPath) -> Hypothesis:
        return self._reader.extend(self._final, self._extended(rest.arcs), self._first_open, rest.score)
