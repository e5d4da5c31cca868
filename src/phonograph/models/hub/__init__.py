"""Any Hugging Face CTC model, as an `AcousticModel`."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonograph.emissions import Emissions
from phonograph.files import StrPath
from phonograph.models.alphabet import Alphabet, Boundary, ctc_topology
from phonograph.models.hub.download import Card, locate
from phonograph.models.hub.onnx import RunNetwork, load_network
from phonograph.models.hub.windows import Cutter, Window, is_silent
from phonograph.runtime.threads import usual_threads

_SILENCE_MARGIN = 30.0  # How far below the blank the other tokens score where there is no speech.
_SHORTEST_INPUT = 0.25  # Seconds. Less is padded, since it may not fill a network's convolutions.


class HubModel:
    """Gives log-probabilities. Audio of up to 30 s is scored whole, and longer audio in overlapping windows."""

    def __init__(self, name: str, network: RunNetwork, card: Card) -> None:
        self.name, self.sample_rate, self.spells = name, card.sample_rate, card.spells
        self.step = card.hop / card.sample_rate
        self.topology = ctc_topology(card.tokens, card.blank)
        self.alphabet = Alphabet.of(self.topology)
        self._network, self._card = network, card

    def stream(self, blocks: Iterable[NDArray[np.float32]], *, faint: bool = True) -> Iterator[Emissions]:
        """Yield the frames that each block completes, which may be none, and at the end the rest."""
        cutter = Cutter(self.sample_rate, self._card.hop)
        for block in blocks:
            windows = list(cutter.feed(block)) or [Window(block[:0], 0, 0)]
            yield from map(self._score, windows)
        yield self._score(cutter.finish())

    def spell(self, word: str) -> tuple[str, ...]:
        """Return the names of the units that write `word`, folding case and accents; what has no unit is left out."""
        if self._tokenizer is None:
            return self.alphabet.spell(word)
        text = self.alphabet.in_case(self.alphabet.fold(word)[0])
        pieces = self._tokenizer.encode(text, add_special_tokens=False).tokens
        # The model was trained on its tokenizer's split, which need not be the shortest.
        known = all(self.alphabet.texts[self.topology.ids.get(piece, 0)] for piece in pieces)
        return tuple(pieces) if known else self.alphabet.spell(word)

    @cached_property
    def _tokenizer(self) -> Any:
        if self._card.tokenizer is None or self.alphabet.boundary is not Boundary.PREFIX:
            return None
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self._card.tokenizer)

    def _score(self, window: Window) -> Emissions:
        logits = np.full((window.kept, len(self._card.tokens)), -_SILENCE_MARGIN, np.float32)
        logits[:, self.topology.blank] = 0
        if not is_silent(window.samples, self.sample_rate):
            padding = max(round(_SHORTEST_INPUT * self.sample_rate) - len(window.samples), 0)
            heard = self._network(np.pad(window.samples, (0, padding)))[window.first : window.first + window.kept]
            logits[: len(heard)] = heard  # A network that does not pad has no frame for the last few samples.
        logits -= logits.max(axis=1, keepdims=True)
        return Emissions(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), self.topology, self.step)


def load_hub_model(name: StrPath, *, exact: bool = False, threads: int | None = None) -> HubModel:
    """Load a CTC model by its Hugging Face id, or from a folder that `save_pretrained` wrote.

    An id may end in `@` and a commit, tag or branch, which pins that revision.
    A model's own code is never run. The first use exports the network to the cache, which makes later ones faster.

    Args:
        exact: Run the original in torch, rather than the export, which rounds its dense layers to 8 bits.
        threads: For the export. By default `OMP_NUM_THREADS`, or else one for each core that this process may use.
    """
    name = os.fspath(name)
    return HubModel(name, *load_network(locate(name), name, exact=exact, threads=threads or usual_threads()))
