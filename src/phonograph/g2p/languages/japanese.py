"""The large reader of Japanese, which the extra "japanese" installs. It reads each kanji as its sentence requires."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import accumulate
from threading import Lock
from typing import Any

from phonograph.g2p.languages.catalogue import JAPANESE_READER
from phonograph.g2p.languages.kana import read_kana
from phonograph.g2p.languages.splitting import find_runs
from phonograph.g2p.variants import Phones
from phonograph.text import Token
from phonograph.text.scripts import KANA, script_of_letter


@cache
def load_reader() -> "JapaneseReader | None":
    """Return the reader, or None without the extra."""
    return JapaneseReader() if find_spec(JAPANESE_READER) else None


class JapaneseReader:
    """Janome's morphological analyser."""

    def __init__(self) -> None:
        from janome.tokenizer import Tokenizer

        self._tokenizer: Any = Tokenizer()
        self._lock = Lock()
        self._analyse = lru_cache(2**10)(self._analyse_anew)

    def _analyse_anew(self, run: str) -> list[tuple[str, str]]:
        """Return each word with its sound in kana; the word itself in place of that, if the reader does not know it."""
        words: list[tuple[str, str]] = []
        with self._lock:
            for found in self._tokenizer.tokenize(run):
                written, said = found.surface, found.surface if found.phonetic == "*" else found.phonetic
                # These are halves of one long sound.
                if words and (words[-1][0].endswith("っ") or written[0] in "ーっ" or written == "う"):
                    written, said = (before + own for before, own in zip(words.pop(), (written, said), strict=True))
                words.append((written, said))
        return words

    def cut(self, run: str) -> list[int]:
        """Return the places where the words of `run` start, and its length."""
        return [0, *accumulate(len(written) for written, _ in self._analyse(run))]

    def read(self, token: Token, words: Sequence[Token]) -> Iterator[tuple[int, Phones]]:
        """Yield the place in `words`, which `cut` made of `token`, and the phones of each that the reader knows."""
        place = 0
        for start, stop, is_unspaced in find_runs(token.text):
            for written, said in self._analyse(token.text[start:stop]) if is_unspaced else ():
                while words[place].span[1] <= token.span[0] + start:
                    place += 1
                if set(map(script_of_letter, said)) == {KANA} and (phones := read_kana(said)):
                    yield place, phones
                start += len(written)
