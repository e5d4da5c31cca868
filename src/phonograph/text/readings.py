"""What the rules for spoken forms share: a token's neighbours, and ways to put readings together."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from phonograph.text.tokens import Token, bare

# The ways to read something aloud, likeliest first. Each is words with spaces between; a lone capital is a letter.
Readings = list[str]

MOST_READINGS = 10
SILENT = [""]  # The readings of a token that its neighbour says, such as the sign of "$ 5".


class Context(NamedTuple):
    """A token's place in its text. The default has no neighbours."""

    tokens: Sequence[Token] = ()
    position: int = 0

    def written(self, offset: int) -> str:
        """Return the token `offset` places on, as written; "" beyond the text."""
        index = self.position + offset
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    @property
    def before(self) -> str:
        """The token before, unless a comma or the like parts it from this one."""
        return "" if _is_parted(self.written(-1), self.written(0)) else self.written(-1)

    @property
    def after(self) -> str:
        """The word after, without its punctuation, unless a comma or the like parts it from this one."""
        return "" if _is_parted(self.written(0), self.written(1)) else bare(self.written(1))

    @property
    def follows_number(self) -> bool:
        return self.before[-1:].isnumeric()

    def shift(self, offset: int) -> "Context":
        return Context(self.tokens, self.position + offset)


def _is_parted(first: str, second: str) -> bool:
    return first.endswith((*',;:!?)"”—…',)) or second.startswith((*'("“',))


class Rule(NamedTuple):
    """Reads the tokens that match a pattern in whole; it may still decline one, with no readings."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], Context], Readings]


def rule(pattern: str) -> Callable[[Callable[[re.Match[str], Context], Readings]], Rule]:
    """Make a rule of a function. Letter case does not matter to the pattern."""
    return lambda read: Rule(re.compile(pattern, re.IGNORECASE | re.ASCII), read)


def apply_rules(rules: Sequence[Rule], text: str, context: Context) -> Readings:
    """Return the readings of every rule that matches, so that the audio can decide between them."""
    return [
        reading for pattern, read in rules if (match := pattern.fullmatch(text)) for reading in read(match, context)
    ]


def join(*parts: str | Readings) -> Readings:
    """Return readings of parts in a row, without trying every combination.

    First come all the parts' first readings, then all their second ones, and so on, since a speaker keeps to one
    style; then rows in which one part departs from the first row.
    """
    options = [[part] if isinstance(part, str) else part for part in parts]
    ranks = range(max(map(len, options), default=0))
    rows = [[choices[rank if rank < len(choices) else 0] for choices in options] for rank in ranks]
    for index, choices in enumerate(options):
        rows += [[*rows[0][:index], choice, *rows[0][index + 1 :]] for choice in choices[1:3] if len(rows) < 20]
    return distinct(" ".join(filter(None, row)) for row in rows)


def distinct(readings: Iterable[str]) -> Readings:
    return list(dict.fromkeys(readings))[:MOST_READINGS]


def spell(letters: str) -> str:
    """Return the letters to be said by name: "p.m." gives "P M"."""
    return " ".join(filter(str.isalpha, letters.upper()))
