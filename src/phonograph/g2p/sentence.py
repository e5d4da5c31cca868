"""The sentence around a homograph, as the numbers that its classifier reads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from phonograph.g2p.vocabulary import Cache
from phonograph.text import Token, fold, normalize

REACH = 14
CASES = 3
PADDING, UNKNOWN = "<pad>", "<unk>"

_PIECE = re.compile(r"[^\W\d_]+(?=n't\b)|n't\b|'(?:s|d|m|ll|re|ve)\b|[^\W\d_]+|\d[\d,.]*\d|[^\s_]", re.IGNORECASE)
# "Mr." and "J." end no sentence.
_SENTENCE_END = re.compile(r"(?:[!?]|(?:\w{4}|\d|\W|\b[a-z]{2,3})\.)[\"”’')]*$")


class Pieces(NamedTuple):
    """A token's words and punctuation marks: folded, and as codes, which are an id times `CASES` plus a letter case."""

    words: list[str]
    codes: list[int]
    ends_sentence: bool


def split_pieces(text: str) -> list[str]:
    return _PIECE.findall(normalize(text).replace("“", '"').replace("”", '"'))


class SentenceEncoder:
    """Encodes by a vocabulary of words, marks, and endings such as "-ing", which stand in for unknown words."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
        self._padding = [self._ids[PADDING] * CASES] * REACH
        self._cache = Cache()

    def encode(self, tokens: Sequence[Token], position: int, word: str) -> list[int]:
        """Return the codes of `word`, in the token at `position`, and of `REACH` pieces on each side of it."""
        words, codes, has_ended = self._split(tokens[position].text)
        centre = words.index(word)
        left, right = codes[:centre], codes[centre + 1 :]
        for token in reversed(tokens[max(position - REACH, 0) : position]):
            _, earlier, ends_sentence = self._split(token.text)
            if ends_sentence or len(left) >= REACH:
                break
            left = earlier + left
        for token in tokens[position + 1 : position + 1 + REACH]:
            if has_ended or len(right) >= REACH:
                break
            _, later, has_ended = self._split(token.text)
            right += later
        return [*(self._padding + left)[-REACH:], codes[centre], *(right + self._padding)[:REACH]]

    def _split(self, text: str) -> Pieces:
        if pieces := self._cache.get(text):
            return pieces
        if text.isalpha():
            word = fold(text)
            return self._cache.keep(text, Pieces([word], [self._encode_piece(text, word)], False))
        written = split_pieces(text)
        words = [fold(piece) for piece in written]
        codes = list(map(self._encode_piece, written, words))
        return self._cache.keep(text, Pieces(words, codes, bool(_SENTENCE_END.search(text[-8:]))))

    def _encode_piece(self, piece: str, word: str) -> int:
        ids = self._ids
        number = ids.get("0" if word[0].isdecimal() else word) or ids.get(f"-{word[-3:]}") or ids.get(f"-{word[-2:]}")
        case = 0 if piece == word else 2 if len(piece) > 1 and piece.isupper() else 1
        return (number or ids[UNKNOWN]) * CASES + case
