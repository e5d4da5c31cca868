"""Choose between a homograph's readings by its sentence."""

import gzip
import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from phonograph.g2p import folder
from phonograph.g2p.lookup import Cache
from phonograph.g2p.variants import Phones, Variant, Variants
from phonograph.runtime.onnx import open_network
from phonograph.text import Token, bare, fold, normalize
from phonograph.text.readings import Context

REACH = 14
CASES = 3
PADDING, UNKNOWN = "<pad>", "<unk>"

_PIECE = re.compile(r"[^\W\d_]+(?=n't\b)|n't\b|'(?:s|d|m|ll|re|ve)\b|[^\W\d_]+|\d[\d,.]*\d|[^\s_]", re.IGNORECASE)
# "Mr." and "J." end no sentence.
_SENTENCE_END = re.compile(r"(?:[!?]|(?:\w{4}|\d|\W|\b[a-z]{2,3})\.)[\"”’')]*$")


# A token's words and marks as codes, each an id times `CASES` plus a letter case; and whether it ends a sentence.
_Encoded = tuple[tuple[int, ...], bool]
MOST_READINGS = 3

_BATCH = 256
_TITLE_CASE = 1
# The capital that opens a sentence seldom marks a name, so such a word is mostly judged as if it had none.
_LOWER_CASE_SHARE = 0.7
# However sure the classifier is, the audio must be able to overrule it.
_LOWEST_WEIGHT = -3.0


def split_pieces(text: str) -> list[str]:
    return _PIECE.findall(normalize(text).replace("“", '"').replace("”", '"'))


class SentenceEncoder:
    """Encodes by a vocabulary of words, marks, and endings such as "-ing", which stand in for unknown words."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
        self._padding = (self._ids[PADDING] * CASES,) * REACH
        self._cache = Cache()

    def encode(self, tokens: Sequence[Token], position: int, word: str) -> tuple[int, ...]:
        """Return the codes of `word`, in the token at `position`, and of `REACH` pieces on each side of it."""
        text, known = tokens[position].text, self._cache.get
        codes, has_ended = known(text) or self._encode_token(text)
        centre = 0 if len(codes) == 1 else [*map(fold, split_pieces(text))].index(word)
        left, right = codes[:centre], codes[centre + 1 :]
        for text, _, _, _ in reversed(tokens[max(position - REACH, 0) : position]):
            earlier, ends_sentence = known(text) or self._encode_token(text)
            if ends_sentence:
                break
            left = earlier + left
        for text, _, _, _ in tokens[position + 1 : position + 1 + REACH]:
            if has_ended:
                break
            later, has_ended = known(text) or self._encode_token(text)
            right += later
        return (*(self._padding + left)[-REACH:], codes[centre], *(right + self._padding)[:REACH])

    def is_capital_of_sentence(self, codes: Sequence[int]) -> bool:
        """Tell whether an encoded word opens its sentence, and has a capital that the next word lacks."""
        before, own, after = codes[REACH - 1 : REACH + 2]
        return before == self._padding[0] and own % CASES == _TITLE_CASE and not after % CASES

    def _encode_token(self, text: str) -> _Encoded:
        if text.isalpha():
            return self._cache.keep(text, ((self._encode_piece(text),), False))
        pieces = (text[:-1], text[-1]) if text[-1] in ",." and text[:-1].isalpha() else split_pieces(text)
        ends_sentence = text[-1] != "," and bool(_SENTENCE_END.search(text[-8:]))
        return self._cache.keep(text, (tuple(map(self._encode_piece, pieces)), ends_sentence))

    def _encode_piece(self, piece: str) -> int:
        ids, word = self._ids, fold(piece)
        number = ids.get("0" if word[:1].isdecimal() else word) or ids.get(f"-{word[-3:]}") or ids.get(f"-{word[-2:]}")
        case = 0 if piece == word else 2 if len(piece) > 1 and piece.isupper() else _TITLE_CASE
        return (number or ids[UNKNOWN]) * CASES + case


class Homographs:
    """The homographs of an English model, if it has any. Their classifier loads when the first one turns up."""

    def __init__(self, model: Path) -> None:
        self._model = model
        self.readings: dict[str, dict[int, Phones]] = {}
        if not (model / folder.HOMOGRAPHS).exists():
            return
        with folder.reading(model):
            for index, (word, phones) in enumerate(json.loads((model / folder.HOMOGRAPHS).read_bytes())):
                self.readings.setdefault(word, {})[index] = tuple(phones.split())

    def find(self, text: str) -> str:
        """Return the homograph that a token is or holds, as "lead-based" holds "lead"; "" if there is none."""
        word = bare(text).lower()
        if word.isalpha():
            return word if word in self.readings else ""
        return next((piece for piece in map(fold, split_pieces(text)) if piece in self.readings), "")

    def choose(self, places: Sequence[tuple[str, Context]]) -> list[Variants]:
        """Return the readings of each homograph at its place, likeliest first."""
        chosen = []
        for first in range(0, len(places), _BATCH):
            chosen += self._choose(places[first : first + _BATCH])
        return chosen

    def _choose(self, places: Sequence[tuple[str, Context]]) -> list[Variants]:
        import numpy as np

        encoder, network = self._classifier
        codes = [encoder.encode(*context, word) for word, context in places]
        readings = [[*self.readings[word], 0][:MOST_READINGS] for word, _ in places]
        inputs = {"codes": np.array(codes, np.int64), "readings": np.array(readings, np.int64)}
        (logits,) = network.run(None, inputs)
        if opening := [row for row, own in enumerate(codes) if encoder.is_capital_of_sentence(own)]:
            inputs = {name: rows[opening] for name, rows in inputs.items()}
            inputs["codes"][:, REACH] -= _TITLE_CASE
            logits[opening] += _LOWER_CASE_SHARE * (network.run(None, inputs)[0] - logits[opening])
        return [_weigh(self.readings[word], row) for (word, _), row in zip(places, logits.tolist(), strict=True)]

    @cached_property
    def _classifier(self) -> tuple[SentenceEncoder, Any]:
        with folder.reading(self._model):
            vocabulary = gzip.decompress((self._model / folder.HOMOGRAPH_VOCABULARY).read_bytes()).decode()
            network = open_network(gzip.decompress((self._model / folder.HOMOGRAPH_NETWORK).read_bytes()))
        return SentenceEncoder(vocabulary.split("\n")), network


def _weigh(readings: dict[int, Phones], logits: list[float]) -> Variants:
    ranked = sorted(zip(logits, readings.values(), strict=False), reverse=True)
    return tuple(Variant(phones, max(round(logit - ranked[0][0], 2), _LOWEST_WEIGHT)) for logit, phones in ranked)
