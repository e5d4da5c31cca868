"""How far the words of a path, and a whole file, can be trusted."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from phonograph.align.results.evidence import Values, gather_evidence
from phonograph.align.search.graph import UnitPath
from phonograph.align.settings import Settings
from phonograph.annotation import Interval, Word

# For models that store no weights. Those for HMMs were fitted to a model without event units; CTC's are set by hand.
HMM_WEIGHTS = {
    "word.bias": 6.13,
    "word.gap": -1.69,
    "word.total_gap": -1.13,
    "word.contrast": 0.47,
    "word.shortness": -1.57,
    "word.squeezed": -1.14,
    "word.drawn_out": -1.01,
    "word.spread": -1.48,
    "word.next_gap": -0.47,
    "word.context_gap": 1.85,
    "word.beside_break": -1.03,
    "word.beside_extra": -1.15,
    "word.near_extra": -1.24,
    "word.beside_omission": -0.03,
    "text.bias": 1.99,
    "text.gap": -6.46,
    "text.contrast": 1.36,
    "text.silence": -0.03,
    "text.squeezed": 2.23,
    "text.shortness": -2.89,
    "text.omitted": -7.84,
    "text.extra": -5.48,
    "text.island": -1.73,
}
CTC_WEIGHTS = {"word.bias": 5.5, "word.gap": -2.5, "text.bias": 6.25, "text.silence": -2.5, "text.island": -12.0}


def rate_words(steps: UnitPath, num_words: int, filler: int, settings: Settings) -> Values:
    """Return the confidence of each word: that the text belongs here, and that the word's times are right."""
    words, evidence = gather_evidence(steps, num_words, filler)
    weights = settings.evidence_weights or (HMM_WEIGHTS if steps["seconds"].any() else CTC_WEIGHTS)
    confidences = np.zeros(num_words)
    confidences[words] = weigh_evidence(evidence, weights)
    return confidences.round(3)


def weigh_evidence(evidence: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    """Return the product of two logistic models, one on the measures of the text and one on those of the word."""
    terms = np.array([*evidence.values()]) * np.array([weights.get(name, 0.0) for name in evidence])[:, None]
    is_of_text = np.array([name.startswith("text.") for name in evidence])
    return np.exp(-np.logaddexp(0, -terms[is_of_text].sum(axis=0)) - np.logaddexp(0, -terms[~is_of_text].sum(axis=0)))


def rate_file(words: Sequence[Word], untranscribed: Sequence[Interval]) -> float:
    """Return the words' mean confidence, lowered by up to a half for the share of the speech that the text lacks."""
    lacking = sum(interval.end - interval.start for interval in untranscribed if interval.kind == "speech")
    spoken = sum(end - start for start, end, _ in filter(None, (word.entry for word in words)))
    mean = fmean([word.confidence for word in words if word.confidence is not None] or [not lacking])
    return round(mean * (1 - lacking / (lacking + spoken) / 2 if lacking else 1), 3)
