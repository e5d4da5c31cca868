"""A caller's scores, checked and put in the form that a decoder's graph reads."""

import math
import unicodedata

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.fsa.arc_values import detached
from phonograph.models.alphabet import Alphabet

_WORD_MARKS = "'-"


class FrameFormat:
    """The columns of one decoder.

    Args:
        scale: The factor on all scores.
        punctuates: Whether the model's punctuation is written. If not, it counts as a blank.
        gaps: Whether the graph reads a further column, which is the best of the quiet ones.

    Attributes:
        quiet: For each column, whether it is a blank or a pause.
        closing: A frame that ends the last word, for a model that may leave out its last separator.
    """

    def __init__(
        self, topology: Topology, alphabet: Alphabet | None, scale: float, *, punctuates: bool, gaps: bool
    ) -> None:
        self._tokens, self._scale, self._gaps = topology.num_tokens, np.float32(scale), gaps
        self.quiet = np.ones(self._tokens + gaps, bool)
        self._blanks = [] if topology.blank is None else [topology.blank]
        closing_frames = 0
        for number, unit in enumerate(topology.units, 1):
            text = alphabet.texts[number] if alphabet else None
            self.quiet[list(unit.tokens)] = unit.name == topology.pause or text == " "
            if text and self._blanks and not punctuates and _is_punctuation(text):
                self._blanks += unit.tokens
            if text and unit.name == topology.pause:  # Only a separator has a text.
                closing_frames = len(unit.tokens)
        self.closing = np.tile(np.where(self.quiet, 0, -np.inf).astype(np.float32), (closing_frames, 1))

    def prepare(self, log_probs: ArrayLike) -> NDArray[np.float32]:
        """Return a chunk of scores as the graph reads it."""
        scores = np.ascontiguousarray(detached(log_probs), np.float32)
        if scores.ndim == 3 and len(scores) == 1:
            scores = scores[0]
        if scores.ndim != 2 or scores.shape[1] != self._tokens:
            raise InputError(f"The scores must be frames x {self._tokens} tokens, not of the shape {scores.shape}.")
        if not scores.max(initial=0) < math.inf:
            raise InputError("The scores hold NaN or infinity, so the model has failed on this audio.")
        if len(scores) and scores[0].min() >= 0 and abs(scores[0].sum() - 1) < 1e-3:
            raise InputError("These scores are probabilities. Give their logs.")
        scores = scores * self._scale  # A copy, since the caller may reuse its buffer.
        if len(self._blanks) > 1:
            scores[:, self._blanks[0]] = scores[:, self._blanks].max(axis=1)
        return np.column_stack([scores, scores[:, self.quiet[:-1]].max(axis=1)]) if self._gaps else scores


def _is_punctuation(text: str) -> bool:
    return bool(text.strip()) and all(unicodedata.category(c)[0] == "P" and c not in _WORD_MARKS for c in text.strip())
