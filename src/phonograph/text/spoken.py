"""How English tokens are read aloud."""

from collections.abc import Sequence

from phonograph.text.tokens import Token, bare, fold

_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def spoken_forms(tokens: Sequence[Token]) -> list[list[str]]:
    """Return each token's readings, likeliest first: lower-case words, and capitals for letters said by name."""
    return [[] if token.is_note else [_read(token.text)] for token in tokens]


def _read(text: str) -> str:
    return " ".join("".join(f" {_DIGITS[int(c)]} " if c.isdecimal() else c for c in fold(bare(text))).split())
