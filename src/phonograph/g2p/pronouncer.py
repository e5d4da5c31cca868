"""Text to phones."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from phonograph.files import StrPath
from phonograph.g2p.dictionary import Dictionary, UserLexicon
from phonograph.g2p.lexicon import Entries, as_lexicon, read_lexicon
from phonograph.g2p.variants import Phones, Variants, concatenate
from phonograph.text import fold, peel, spoken_forms, tokenize


class Pronunciation(NamedTuple):
    text: str
    span: tuple[int, int]
    variants: Variants
    source: str

    @property
    def phones(self) -> Phones:
        return self.variants[0].phones if self.variants else ()

    @property
    def guessed(self) -> bool:
        return self.source == "guess"

    @property
    def is_note(self) -> bool:
        return self.source == "note"


class Pronouncer:
    def __init__(
        self,
        model: StrPath | None = "english",
        lexicon: StrPath | Entries | None = None,
        *,
        phones: Collection[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self._dictionary = Dictionary.load(Path(__file__).parent / "english/dictionary.gz") if model else Dictionary([])
        if lexicon is None or isinstance(lexicon, Mapping):
            self._lexicon = UserLexicon(as_lexicon(lexicon or {}, phones=phones))
        else:
            self._lexicon = UserLexicon(read_lexicon(lexicon, phones=phones, encoding=encoding))

    def pronounce(self, text: str) -> list[Pronunciation]:
        tokens = tokenize(text, is_listed=self._lexicon.find)
        return [
            Pronunciation(token.text, token.span, *(((), "note") if token.is_note else self._say(token.text, forms[0])))
            for token, forms in zip(tokens, spoken_forms(tokens), strict=True)
        ]

    def _say(self, text: str, reading: str) -> tuple[Variants, str]:
        for word in peel(text):
            if found := self._lexicon.find(word):
                return found, "lexicon"
        for word in peel(text):
            if found := self._dictionary.find(fold(word)):
                return found, "dictionary"
        words = reading.replace("-", " ").split()
        parts = [part for word in words for part in ([word] if self._dictionary.find(word) else word)]
        known = list(filter(None, map(self._dictionary.find, parts)))
        return (tuple(concatenate(known)), "guess") if known else ((), "none")
