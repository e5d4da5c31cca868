"""How far the words of a path, and a whole file, can be trusted."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from phonograph.align.search.graph import BETWEEN, UnitPath
from phonograph.align.settings import Settings
from phonograph.annotation import Interval, Word

Counts = NDArray[np.integer]


def rate_words(steps: UnitPath, num_words: int, filler: int, settings: Settings) -> NDArray[np.float64]:
    """Return the confidence of each word."""
    is_phone = steps["choice"] != BETWEEN
    words = steps["word"][is_phone]
    # Each phone counts alike, so that one which is squeezed into two frames, for want of its sound, stands out.
    counts = np.maximum(np.bincount(words, minlength=num_words), 1)
    gaps = np.bincount(words, steps["mean_log_gap"][is_phone], num_words) / counts
    margins = np.bincount(words, steps["margin_over_silence"][is_phone], num_words) / counts
    confidences = _logistic(settings.confidence_slope * (settings.even_odds_gap - gaps))
    # Where nobody speaks, no token scores far below another, so a word must also be likelier than silence.
    confidences *= _logistic(settings.confidence_slope * (margins - settings.even_odds_margin))
    is_extra = (steps["unit"] == filler) & (steps["word"] == BETWEEN)
    sizes = _island_sizes(words, np.cumsum(is_extra)[is_phone], is_extra.sum(), num_words)
    confidences[words] *= 1 - 0.5 ** ((sizes / settings.island_phones) ** 2)
    return np.round(confidences, 3)


def rate_file(words: Sequence[Word], untranscribed: Sequence[Interval]) -> float:
    """Return the words' mean confidence, lowered by up to a half for the share of the speech that the text lacks."""
    lacking = sum(interval.end - interval.start for interval in untranscribed if interval.kind == "speech")
    spoken = sum(end - start for start, end, _ in filter(None, (word.entry for word in words)))
    mean = fmean([word.confidence for word in words if word.confidence is not None] or [not lacking])
    return round(mean * (1 - lacking / (lacking + spoken) / 2 if lacking else 1), 3)


def _logistic(values: NDArray[np.floating]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-values))


def _island_sizes(words: Counts, fillers_before: Counts, num_fillers: int, num_words: int) -> NDArray[np.float64]:
    """Return for each phone how many phones its island has, or infinity if it lies on none.

    An island is a run of phones with a departure from the text, an omitted word or a filler, on both sides.
    """
    after_omission = np.diff(words, prepend=-1, append=num_words) > 1
    after_filler = np.diff(fillers_before, prepend=0, append=num_fillers) > 0
    departures_so_far = np.cumsum(after_omission | after_filler)
    runs, num_departures = departures_so_far[:-1], departures_so_far[-1]
    return np.where((runs > 0) & (runs < num_departures), np.bincount(runs)[runs], np.inf)
