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
_LOWEST = np.float32(-1e4)  # For the log of 0, so that some path always goes on.


class FrameFormat:
    """The columns of one decoder.

    Args:
        scale: The factor on all scores.
        punctuates: Whether the model's punctuation is written. If not, it counts as a blank, as `<unk>` does.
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
            is_unwritten = text is not None and (not text or (not punctuates and _is_punctuation(text)))
            if is_unwritten and self._blanks and unit.name != topology.pause:
                self._blanks += unit.tokens
            if text and unit.name == topology.pause:  # Only a separator has a text.
                closing_frames = len(unit.tokens)
        self.closing = np.tile(np.where(self.quiet, 0, -np.inf).astype(np.float32), (closing_frames, 1))

    def prepare(self, log_probs: ArrayLike) -> NDArray[np.float32]:
        """Return a chunk of scores as the graph reads it."""
        scores = np.atleast_2d(np.ascontiguousarray(detached(log_probs), np.float32))
        if scores.ndim == 3 and len(scores) == 1:
            scores = scores[0]
        self._check(scores)
        scores = np.maximum(scores * self._scale, _LOWEST)  # A copy, since the caller may reuse its buffer.
        for column in self._blanks[1:]:
            blank = scores[:, self._blanks[0]]
            np.maximum(blank, scores[:, column], out=blank)
        return np.column_stack([scores, scores[:, self.quiet[:-1]].max(axis=1)]) if self._gaps else scores

    def _check(self, scores: NDArray[np.float32]) -> None:
        if scores.shape[1:] != (self._tokens,):
            one_more = scores.shape[1:] == (self._tokens + 1,)
            advice = f" If the last column is the blank, give blank={self._tokens}." if one_more else ""
            raise InputError(f"The scores must be frames x {self._tokens} tokens, not {scores.shape}.{advice}")
        if not scores.max(initial=0) < math.inf:
            raise InputError("The scores hold NaN or infinity, so the model has failed on this audio.")
        if len(scores) and scores[0].min() >= 0 and abs(scores[0].sum() - 1) < 1e-2:
            raise InputError("These scores are probabilities. Give their logs.")


def _is_punctuation(text: str) -> bool:
    return bool(text.strip()) and all(unicodedata.category(c)[0] == "P" and c not in _WORD_MARKS for c in text.strip())
