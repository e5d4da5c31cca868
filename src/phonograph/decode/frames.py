"""A caller's scores, checked and put in the form that a decoder's graph reads."""

import math
import unicodedata

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.fsa.arc_values import detached
from phonograph.models.alphabet import Alphabet, Boundary

_WORD_MARKS = "'-"


class FrameFormat:
    """The columns of one decoder.

    Args:
        punctuates: Whether the model's punctuation is written. If not, it counts as a blank.
        gaps: Whether the graph reads a further column, which is the best of the quiet ones.

    Attributes:
        quiet: For each column, whether it is a blank or a pause.
        closing: A frame that ends the last word, for a model that may leave out its last separator.
    """

    def __init__(self, topology: Topology, alphabet: Alphabet | None, *, punctuates: bool, gaps: bool) -> None:
        self._tokens, self._blank, self._gaps = topology.num_tokens, topology.blank, gaps
        texts = alphabet.texts[1:] if alphabet else [unit.name for unit in topology.units]
        units = list(zip(topology.units, texts, strict=True))
        self.quiet = np.ones(self._tokens + gaps, bool)
        self.quiet[
            [token for unit, text in units if unit.name != topology.pause and text != " " for token in unit.tokens]
        ] = 0
        mutes = alphabet is not None and self._blank is not None and not punctuates
        self._muted = [unit.tokens[0] for unit, text in units if mutes and _is_punctuation(text)]
        separates = alphabet is not None and alphabet.boundary is Boundary.SEPARATOR
        frames = len(topology.units[topology.ids[str(topology.pause)] - 1].tokens) if separates else 0
        self.closing = np.tile(np.where(self.quiet, 0, -np.inf).astype(np.float32), (frames, 1))

    def prepare(self, log_probs: ArrayLike) -> NDArray[np.float32]:
        scores = np.require(detached(log_probs), np.float32, "CW")
        if scores.ndim == 3 and len(scores) == 1:
            scores = scores[0]
        if scores.ndim != 2 or scores.shape[1] != self._tokens:
            raise InputError(f"The scores must be frames x {self._tokens} tokens, not of the shape {scores.shape}.")
        if not scores.max(initial=0) < math.inf:
            raise InputError("The scores hold NaN or infinity, so the model has failed on this audio.")
        if len(scores) and scores[0].min() >= 0 and abs(scores[0].sum() - 1) < 1e-3:
            raise InputError("These scores are probabilities. Give their logs.")
        if self._muted:
            scores = scores.copy()
            scores[:, self._blank] = scores[:, [self._blank, *self._muted]].max(axis=1)
        return np.column_stack([scores, scores[:, self.quiet[:-1]].max(axis=1)]) if self._gaps else scores


def _is_punctuation(text: str) -> bool:
    return bool(text.strip()) and all(unicodedata.category(c)[0] == "P" and c not in _WORD_MARKS for c in text.strip())
