"""Running a model that `phonograph train` made, in ONNX Runtime."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from phonograph.emissions import Emissions
from phonograph.errors import InputError, PhonographError
from phonograph.models.alphabet import Alphabet
from phonograph.models.base import silent_token
from phonograph.models.native.features import Floats, is_steady, network_input
from phonograph.models.native.folder import GRAPH, STRIDE, Description
from phonograph.models.native.quiet_speech import renormalise_quiet_speech
from phonograph.runtime.onnx import open_network

CHUNK_FRAMES = 2000  # Scored at a time.
MARGIN_FRAMES = 1000  # On either side of a chunk, which share in its normalisation.
STEADY_FRAMES = 300  # Of noise alone. The network has learnt to hear fewer as silence.


class TrainedModel:
    """An `AcousticModel` whose scores are log-likelihoods, up to a constant for each frame."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name, self.folder, self.description = name, folder, Description.load(folder)
        self.topology, self.spells = self.description.topology, self.description.pronunciation == "letters"
        self.sample_rate, self.step = self.description.filterbank.sample_rate, self.description.filterbank.step
        self.alphabet, self.unit_source = Alphabet.of(self.topology), self.description.unit_source(folder)
        self.alignment_settings = self.description.alignment
        graph = (folder / GRAPH).read_bytes()
        try:
            self._session = open_network(graph)
            trial = self.score(np.zeros((1, self.description.filterbank.bands), np.float32), 0, 1)
        except PhonographError:  # Such as that ONNX Runtime itself cannot be loaded.
            raise
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise InputError.at(folder / GRAPH, "this file is damaged, or is not that model's network.") from error
        if trial.scores.shape[1] != self.topology.num_tokens:
            raise InputError.at(folder / GRAPH, "this is the network of a model with other units.")

    def spell(self, word: str) -> tuple[str, ...]:
        return self.alphabet.spell(word)

    def stream(self, blocks: Iterable[Floats], *, faint: bool = True) -> Iterator[Emissions]:
        return (job() for job in self.jobs(blocks, faint=faint))

    def jobs(self, blocks: Iterable[Floats], *, faint: bool = True) -> Iterator[Callable[[], Emissions]]:
        """Yield what `stream` does as calls that are yet to be made, in any order and on any threads."""
        score = partial(self.score, faint=faint)
        filterbank = self.description.filterbank
        power, done = np.empty((0, filterbank.bands), np.float32), 0
        nothing = Emissions(np.empty((0, self.topology.num_tokens), np.float32), self.topology, self.step)
        for block in filterbank.stream(blocks):
            power = np.concatenate([power, block])
            while len(power) >= done + CHUNK_FRAMES + MARGIN_FRAMES:
                yield partial(score, power[: done + CHUNK_FRAMES + MARGIN_FRAMES], done, done + CHUNK_FRAMES)
                power, done = power[done + CHUNK_FRAMES - MARGIN_FRAMES :], MARGIN_FRAMES
            yield lambda: nothing  # So that a caller with live audio has its turn.
        if len(power) > done:
            yield partial(score, power, done, len(power))

    def score(self, power: Floats, start: int, stop: int, *, faint: bool = True) -> Emissions:
        """Score the frames from `start` to `stop` of these band powers."""
        if len(power) >= STEADY_FRAMES and is_steady(power):
            power = np.zeros_like(power)
        scores = self._run(power, range(start, stop))
        if faint and self.topology.blank is None:
            renormalise_quiet_speech(scores, silent_token(self.topology), power, start, self._run)
        return Emissions(scores, self.topology, self.step)

    def score_all(self, power: Floats) -> Floats:
        """Return the network's own scores for an utterance."""
        return self._run(power, range(len(power)))

    def _run(self, power: Floats, frames: range, basis: range | None = None) -> Floats:
        context = self.description.shape.context
        features = network_input(power, context, STRIDE, frames, basis)
        (scores,) = self._session.run(None, {"features": features})
        return scores[context : context + len(frames)]
