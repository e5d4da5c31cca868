"""What the rules for spoken forms share: a token's neighbours, and ways to put readings together."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from phonograph.text.tokens import Token, bare

# The ways to read something aloud, likeliest first. Each is words with spaces between; a lone capital is a letter.
Readings = list[str]

MOST_READINGS = 10
SILENT = [""]  # The readings of a token that its neighbour says, such as the sign of "$ 5".
OPENS_SENTENCE = re.compile(r"The|An?|It|He|She|We|They|I|You|This|That|There|But|And|In|On|At|When|If|Then")

OPENING_MARKS = "(\"“‘'«*_"

_CLOSING, _OPENING = (*',;:!?)"”—…',), (*'("“',)
_AFTER_NOUNS = re.compile(r"an?|and|as|at|by|each|for|from|in|is|of|on|or|per|that|the|to|was|with")


class Context(NamedTuple):
    """A token's place in its text. The default has no neighbours."""

    tokens: Sequence[Token] = ()
    position: int = 0

    def written(self, offset: int) -> str:
        """Return the token `offset` places on, as written; "" beyond the text."""
        index = self.position + offset
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    @property
    def gap(self) -> str | None:
        """What stands between a number and the token before it."""
        return self.tokens[self.position].gap if 0 <= self.position < len(self.tokens) else None

    @property
    def before(self) -> str:
        """The token before, without opening marks, unless a comma or the like parts it from this one."""
        before = self.written(-1).lstrip(OPENING_MARKS)
        return "" if before.endswith(_CLOSING) or self.written(0).startswith(_OPENING) else before

    @property
    def after(self) -> str:
        """The word after, without its punctuation, unless a comma or the like parts it from this one."""
        after = self.written(1)
        return "" if self.written(0).endswith(_CLOSING) or after.startswith(_OPENING) else bare(after)

    @property
    def follows_number(self) -> bool:
        return self.before[-1:].isnumeric()

    def describes_noun(self, start: int = 0) -> bool:
        """Tell whether the amount from `start` places on up to this token stands as in "a $5 million deal"."""
        if self.shift(start).before.lower() not in ("a", "an") or not self.written(0).rstrip('"″')[-1:].isalnum():
            return False
        return self.written(1)[:1].isalpha() and not _AFTER_NOUNS.fullmatch(self.after.lower())

    def shift(self, offset: int) -> "Context":
        return Context(self.tokens, self.position + offset)


class Rule:
    """Reads the tokens that match a pattern in whole, in any letter case; it may still decline one."""

    def __init__(self, pattern: str, read: Callable[[re.Match[str], Context], Readings]) -> None:
        self.pattern, self.read = pattern, read

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        """Compiled on first use, since a short job needs few of the rules."""
        return re.compile(self.pattern, re.IGNORECASE | re.ASCII).fullmatch


def rule(pattern: str) -> Callable[[Callable[[re.Match[str], Context], Readings]], Rule]:
    """Make a rule of a function."""
    return partial(Rule, pattern)


def apply_rules(rules: Sequence[Rule], text: str, context: Context) -> Readings:
    """Return the readings of every rule that matches, so that the audio can decide between them."""
    return [reading for each in rules if (match := each.match(text)) for reading in each.read(match, context)]


def join(*parts: str | Readings) -> Readings:
    """Return readings of parts in a row, without trying every combination.

    First come all the parts' first readings, then all their second ones, and so on, since a speaker keeps to one
    style; then rows in which one part departs from the first row.
    """
    options = [[part] if isinstance(part, str) else part for part in parts if part != ""]
    if len(options) == 1:
        return distinct(options[0])
    ranks = range(max(map(len, options), default=0))
    rows = [[choices[rank if rank < len(choices) else 0] for choices in options] for rank in ranks]
    for index, choices in enumerate(options):
        rows += [[*rows[0][:index], choice, *rows[0][index + 1 :]] for choice in choices[1:3] if len(rows) < 20]
    return distinct(" ".join(filter(None, row)) for row in rows)


def distinct(readings: Iterable[str]) -> Readings:
    return list(dict.fromkeys(readings))[:MOST_READINGS]


def parse_table(table: str) -> dict[str, list[str]]:
    """Parse entries such as `kg kgs = kilogram | kilo`, with semicolons or line ends between them."""
    entries = (entry.rsplit("=", 1) for entry in re.split(r"[;\n]", table) if entry.strip())
    return {key: [name.strip() for name in names.split("|")] for keys, names in entries for key in keys.split()}


def spell(letters: str) -> str:
    """Return the letters to be said by name: "p.m." gives "P M"."""
    return " ".join(filter(str.isalpha, letters.upper()))
