"""What aligning and decoding ask of an acoustic model."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from phonograph.emissions import Emissions, Topology
from phonograph.models.alphabet import Alphabet


class AcousticModel(Protocol):
    """Turns audio into `Emissions`.

    Attributes:
        step: Seconds per frame.
        spells: Whether the units are letters or word pieces, so that `spell` gives them and no lexicon is needed.
        alphabet: The text that each unit stands for.
    """

    name: str
    sample_rate: int
    step: float
    topology: Topology
    spells: bool
    alphabet: Alphabet

    def stream(self, blocks: Iterable[NDArray[np.float32]], *, faint: bool = True) -> Iterator[Emissions]:
        """Score mono audio at `sample_rate`, in bounded memory. Consecutive results join without gap or overlap.

        Args:
            faint: Whether to listen out for speech far quieter than its surroundings, if the model has a way to.
        """

    def spell(self, word: str) -> tuple[str, ...]:
        """Return the names of the units that write `word`, folding case and accents; what has no unit is left out."""


def silent_token(topology: Topology) -> int:
    """Return the token that scores best where nobody speaks."""
    if topology.blank is None and topology.pause:
        return topology.units[topology.ids[topology.pause] - 1].tokens[0]
    return topology.blank or 0
