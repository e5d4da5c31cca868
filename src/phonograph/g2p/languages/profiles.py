"""How likely a word is in each language, by the language's common words and its runs of up to three letters."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from phonograph.g2p import folder

PROFILES = folder.LANGUAGES / "profiles.npz"
STEPS_PER_NAT = 4
KEY_BITS = 26

_WEIGHTS_BY_ORDER = (0.1, 0.3, 0.6)
_UNSEEN_LETTER = 1e-5
_UNLISTED_SHARE = 0.3  # Of the words of a text, those that are not among a language's common ones.


def key_of(feature: str) -> int:
    """Return the number under which a run of letters, or a word after "=", is stored."""
    return zlib.crc32(feature.encode(errors="replace")) >> (32 - KEY_BITS)


def runs_of(word: str) -> Iterator[tuple[str, str, str]]:
    """Yield each letter of a word and then its end: alone, after one letter, and after two."""
    padded = f"  {word} "
    for stop in range(3, len(padded) + 1):
        yield padded[stop - 1], padded[stop - 2 : stop], padded[stop - 3 : stop]


class Profiles:
    """A sparse table of probabilities: a row for each word or run of letters, and a column for each language.

    Attributes:
        codes: The languages of the columns.
        log_priors: For each language, how much likelier a text is in it than in another, before it is read.
    """

    def __init__(self) -> None:
        with np.load(PROFILES) as arrays:
            self.codes: list[str] = arrays["codes"].tolist()
            self.log_priors = arrays["log_priors"]
            self._keys = arrays["key_steps"].cumsum(dtype=np.int64)
            self._offsets = np.append(0, arrays["row_lengths"].cumsum(dtype=np.int64))
            self._columns, self._costs = arrays["columns"], arrays["costs"]

    def _gather(self, features: Sequence[str]) -> NDArray[np.float32]:
        keys = np.array([key_of(feature) for feature in features])
        rows = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        lengths = (self._offsets[rows + 1] - self._offsets[rows]) * (self._keys[rows] == keys)
        cells = np.repeat(self._offsets[rows] - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
        table = np.zeros((len(features), len(self.codes)), np.float32)
        probabilities = np.exp(self._costs[cells].astype(np.float32) / -STEPS_PER_NAT)
        table[np.repeat(np.arange(len(features)), lengths), self._columns[cells]] = probabilities
        return table

    def score(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return the log probability of each folded word, as words x languages."""
        runs = self._gather([run for word in words for letter in runs_of(word) for run in letter])
        by_order = runs.reshape(-1, len(_WEIGHTS_BY_ORDER), len(self.codes))
        letters = np.log(np.einsum("lok,o->lk", by_order, _WEIGHTS_BY_ORDER) + _UNSEEN_LETTER)
        starts = np.cumsum([0, *(len(word) + 1 for word in words[:-1])])
        spelt = np.add.reduceat(letters, starts) + np.log(_UNLISTED_SHARE)
        listed = self._gather([f"={word}" for word in words])
        with np.errstate(divide="ignore"):
            return np.logaddexp(spelt, np.log(listed))


@cache
def load_profiles() -> Profiles:
    return Profiles()
