"""What the search weighs and how much it keeps. Scores are natural logs."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from phonograph.emissions import Topology
from phonograph.errors import InputError

_NEVER_ZERO = ("beam", "max_active", "acoustic_scale")


@dataclass(frozen=True)
class Options:
    """What the search weighs and how much it keeps, in natural logs. The defaults are those for CTC models that spell.

    Attributes:
        lm_weight: The factor on the language model's scores.
        word_bonus: Added for each word; more gives more and shorter words.
        beam: Paths this far behind the best are dropped.
        max_active: At most this many paths go on from a frame.
        acoustic_scale: The factor on the model's scores, which lets the other numbers mean the same for any model.
        unknown_words: Whether a model that spells may write a word that the language model lacks.
        unknown_penalty: The cost of such a word, beyond that of its letters.
        letter_penalty: The cost of each of its letters.
        hotword_weight: The bonus of a hotword that has none of its own.
        phrase_tolerance: By how much, for each unit, other speech must fit better for no phrase to be heard.
    """

    lm_weight: float = 0.45
    word_bonus: float = 0.0
    beam: float = 10.0
    max_active: int = 50
    acoustic_scale: float = 1.0
    unknown_words: bool = True
    unknown_penalty: float = 7.0
    letter_penalty: float = 0.5
    hotword_weight: float = 6.0
    phrase_tolerance: float = 1.25

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (math.isfinite(value) or (name == "beam" and value > 0)):
                raise InputError(f"{name} must be a finite number, not {value}.")
            if (value < 0 and name != "word_bonus") or (value == 0 and name in _NEVER_ZERO):
                raise InputError(f"{name} must be positive, not {value}.")


# Small models leave far more paths open. An HMM's frames overlap, so their scores count the same evidence many times.
_FOR_SMALL_CTC = Options(acoustic_scale=0.5, max_active=1_000)
_FOR_HMMS = Options(acoustic_scale=0.19, max_active=1_000, phrase_tolerance=1.5)


def choose_options(topology: Topology, given: dict[str, Any], *, marks_words: bool, restricted: bool) -> Options:
    """Return the defaults for this kind of model, except where `given` has a value.

    Args:
        marks_words: Whether the model writes text, with its word boundaries, as the large published ones do.
    """
    if unknown := given.keys() - {field.name for field in fields(Options)}:
        raise TypeError(f"There is no option {min(unknown)!r}; see phonograph.decode.Options.")
    defaults = _FOR_HMMS if topology.blank is None else Options() if marks_words else _FOR_SMALL_CTC
    if restricted:  # The graph is small, and a command must survive a word that sounds wrong.
        defaults = replace(defaults, beam=3 * defaults.beam, max_active=2_000)
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})
