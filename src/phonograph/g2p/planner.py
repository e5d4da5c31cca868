"""The order in which a token is tried: the user's lexicon, the spoken forms, the dictionary, its parts, a guess."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

from phonograph.g2p.lookup import Cache, WordLookup
from phonograph.g2p.variants import MOST_VARIANTS, Phones, Variant, Variants, concatenate, rank
from phonograph.text import Language, Token, bare, fold, peel, tokenize
from phonograph.text.readings import SILENT, Context, Readings
from phonograph.text.tokens import LONGEST_WORD

Source = Literal[
    "lexicon", "dictionary", "homograph", "rules", "letters", "guess", "number", "acronym", "foreign", "note", "none"
]
Endings = Mapping[str, Callable[[Phones], Phones]]
"""The words of a reading that are not said, but change the end of the word before them."""

_OTHER_READING, _EACH_LATER_READING = -1.0, -0.25
_UNCHOSEN_VARIANT = -2.0


class Plan(NamedTuple):
    """A token's listed variants, the readings that go before them, and any homograph that its sentence must settle."""

    source: Source
    variants: Variants = ()
    readings: tuple[str, ...] = ()
    homograph: str = ""

    @property
    def words(self) -> list[str]:
        return " ".join(self.readings).split()

    def carry_out(self, words: Mapping[str, Variants], endings: Endings) -> "Plan":
        """Return the plan with its readings turned into variants, given the variants of their words."""
        rows = [row for reading in self.readings if (row := _find_row(reading, words, endings))]
        if len(rows) == 1 and len(rows[0]) == 1 and not self.variants:
            return Plan(self.source, rows[0][0])
        # Every reading and every listed variant stays. The cap falls on the variants of a reading's words.
        room = MOST_VARIANTS - len(rows) - len(self.variants)
        variants: list[Variant] = []
        for number, row in enumerate(rows):
            said = concatenate(row, _weigh_reading(number), others=room)
            variants += said
            room -= len(said) - 1
        variants += [Variant(phones, own + _weigh_reading(len(rows))) for phones, own in self.variants]
        return Plan(self.source if variants else "none", rank(variants))

    def settle(self, chosen: Variants, words: Mapping[str, Variants], endings: Endings) -> "Plan":
        """Carry out the plan with the homograph's readings in the order `chosen`, and its other variants kept."""
        known, listed = dict(chosen), words.get(self.homograph, ()) if self.readings else self.variants
        if others := [Variant(phones, _UNCHOSEN_VARIANT) for phones, _ in listed if phones not in known]:
            chosen = rank([*chosen, *others])
        if not self.readings:
            return Plan("homograph", chosen)
        return self.carry_out(
            {word: chosen if word == self.homograph else words.get(word, ()) for word in self.words}, endings
        )


_NOTE = Plan("note")
NOTHING = Plan("none")


def _weigh_reading(number: int) -> float:
    return _OTHER_READING + _EACH_LATER_READING * (number - 1) if number else 0.0


def _find_row(reading: str, words: Mapping[str, Variants], endings: Endings) -> list[Variants]:
    """Return the variants of each word of a reading; nothing if one of them cannot be pronounced."""
    row: list[Variants] = []
    for word in reading.split():
        if word in endings and row:
            row[-1] = rank(Variant(endings[word](phones), log_weight) for phones, log_weight in row[-1])
        elif variants := words.get(word):
            row.append(variants)
        else:
            return []
    return row


class Planner:
    """Plans the tokens of any language.

    Attributes:
        cache: The plans of the tokens met so far whose neighbours do not matter.
    """

    endings: ClassVar[Endings] = {}

    def __init__(self, lookup: WordLookup, language: Language) -> None:
        self._lookup, self._language, self.cache = lookup, language, Cache()
        self._has_lexicon = bool(lookup.lexicon)

    def tokenize(self, text: str) -> list[Token]:
        """Return a text's tokens. What the user's lexicon lists is one token, whatever marks and spaces it holds."""
        lexicon = self._lookup.lexicon
        tokens = tokenize(text, is_listed=lexicon.find if lexicon else None, language=self._language)
        return lexicon.join_phrases(tokens, text)

    def plan_text(self, tokens: list[Token]) -> tuple[list[Token], list[Plan]]:
        """Return the words of a running text, which in some scripts are parts of its tokens, and their plans."""
        known = self.cache.get
        return tokens, [known(token.text) or self.plan(tokens, index) for index, token in enumerate(tokens)]

    def link(self, tokens: Sequence[Token], plans: list[Plan]) -> None:
        """Add to plans that have been carried out the variants that a word has only before certain others."""

    def plan(self, tokens: Sequence[Token], position: int) -> Plan:
        """Plan the token at `position`."""
        text, _, is_note, _ = tokens[position]
        if is_note:
            return _NOTE
        if self._language.is_plain(text):
            plan = self._plan_ordinary(text) or self._plan(text, [], Context(tokens, position))
            return plan if self._has_telling_case(text) else self.cache.keep(text, plan)
        context = Context(tokens, position)
        if (spoken := self._language.expand(context)) == SILENT:
            return _NOTE
        return (not spoken and self._plan_ordinary(text)) or self._plan(text, spoken, context)

    def _plan_ordinary(self, text: str) -> Plan | None:
        """A short cut for nine new tokens in ten: a listed word, with at most a comma or a full stop after it."""
        word, find = text[:-1] if text[-1:] in ",." else text, self._lookup.dictionary.find
        if not word.isalpha() or self._has_telling_case(word):
            return None
        lexicon, key = self._lookup.lexicon, fold(word)
        if (self._has_lexicon and _find_first(lexicon.find, {text, word})) or (text[-1] == "." and find(f"{key}.")):
            return None
        return Plan("dictionary", variants, (), self._as_homograph(key)) if (variants := find(key)) else None

    def _as_homograph(self, word: str) -> str:
        """Return a folded word if it is a homograph, and else ""."""
        return ""

    def _has_telling_case(self, text: str) -> bool:
        """Tell whether a token's capitals may mark an acronym, which its neighbours help to settle."""
        return False

    def _plan_own(self, text: str, spoken: Readings, context: Context) -> Plan | None:
        lexicon = self._lookup.lexicon
        # The "million" of "$2 million" and the "2" of "$ 2" must bring their dollars, even if the lexicon has them.
        if not lexicon or (spoken and self._language.says_currency(context)):
            return None
        variants = _find_first(lexicon.find, peel(text))
        return Plan("lexicon", variants) if variants else None

    def _plan(self, text: str, spoken: Readings, context: Context) -> Plan:
        if own := self._plan_own(text, spoken, context):
            return own
        if len(text) > LONGEST_WORD:
            return NOTHING
        return self._plan_word(text, spoken, _find_first(self._lookup.dictionary.find, peel(fold(text))), context)

    def _plan_word(self, text: str, spoken: Readings, listed: Variants, context: Context) -> Plan:
        if spoken and (context.follows_number or not (listed or bare(text).replace("-", "").isalpha())):
            return self._plan_readings(spoken, listed)
        if listed:
            return Plan("dictionary", listed)
        return self._plan_readings([" ".join(words)]) if (words := self._lookup.split(text)) else NOTHING

    def _plan_readings(self, readings: Readings, listed: Variants = (), source: Source = "rules") -> Plan:
        is_known = all(word in self.endings or self._lookup.find(word) for word in readings[0].split())
        return Plan(source if is_known else "guess", listed, tuple(readings))


def _find_first(find: Callable[[str], Variants], spellings: Iterable[str]) -> Variants:
    for spelling in spellings:
        if variants := find(spelling):
            return variants
    return ()
