"""The order in which a token is tried: the user's lexicon, the spoken forms, the dictionary, its parts, a guess."""

from collections.abc import Callable, Iterable, Sequence

from phonograph.g2p.english.disfluencies import read_fragment, read_stutter, unmark
from phonograph.g2p.english.homographs import Homographs
from phonograph.g2p.english.word_rules import ENDINGS, S_ENDING, English, is_capitals
from phonograph.g2p.lookup import Cache, Vocabulary
from phonograph.g2p.plans import Plan, Source
from phonograph.g2p.variants import Variants
from phonograph.text import Token, bare, fold, peel
from phonograph.text.english.spoken import expand, is_plain, says_currency
from phonograph.text.english.spoken_part import find_core
from phonograph.text.readings import SILENT, Context, Readings
from phonograph.text.tokens import LONGEST_WORD

_NOTE, _NOTHING = Plan("note"), Plan("none")


class Planner:
    """Plans the tokens of any language.

    Attributes:
        cache: The plans of the tokens met so far whose neighbours do not matter.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self.cache = vocabulary, Cache()
        self._has_lexicon = bool(vocabulary.lexicon)
        # A user's own English lexicon can read numbers too. That of another language must not read them in English.
        self._reads_numbers = all(map(vocabulary.find, ("two", "three", "eight")))

    def plan(self, tokens: Sequence[Token], position: int) -> Plan:
        """Plan the token at `position`."""
        text, _, is_note, _ = tokens[position]
        if is_note:
            return _NOTE
        if not self._reads_numbers or is_plain(text):
            plan = self._plan_ordinary(text) or self._plan(text, [], Context(tokens, position))
            return plan if self._has_telling_case(text) else self.cache.keep(text, plan)
        context = Context(tokens, position)
        if (spoken := expand(context)) == SILENT:
            return _NOTE
        return (not spoken and self._plan_ordinary(text)) or self._plan(text, spoken, context)

    def _plan_ordinary(self, text: str) -> Plan | None:
        """A short cut for nine new tokens in ten: a listed word, with at most a comma or a full stop after it."""
        word, find = text[:-1] if text[-1:] in ",." else text, self._vocabulary.dictionary.find
        if not word.isalpha() or self._has_telling_case(word):
            return None
        lexicon, key = self._vocabulary.lexicon, fold(word)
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
        lexicon = self._vocabulary.lexicon
        # The "million" of "$2 million" and the "2" of "$ 2" must bring their dollars, even if the lexicon has them.
        if not lexicon or (spoken and says_currency(context)):
            return None
        variants = _find_first(lexicon.find, peel(text))
        return Plan("lexicon", variants) if variants else None

    def _plan(self, text: str, spoken: Readings, context: Context) -> Plan:
        if own := self._plan_own(text, spoken, context):
            return own
        if len(text) > LONGEST_WORD:
            return _NOTHING
        return self._plan_word(text, spoken, _find_first(self._vocabulary.dictionary.find, peel(fold(text))), context)

    def _plan_word(self, text: str, spoken: Readings, listed: Variants, context: Context) -> Plan:
        if spoken and (context.follows_number or not (listed or bare(text).replace("-", "").isalpha())):
            return self._plan_readings(spoken, listed)
        if listed:
            return Plan("dictionary", listed)
        return self._plan_readings([" ".join(words)]) if (words := self._vocabulary.split(text)) else _NOTHING

    def _plan_readings(self, readings: Readings, listed: Variants = (), source: Source = "rules") -> Plan:
        is_known = all(word in ENDINGS or self._vocabulary.find(word) for word in readings[0].split())
        return Plan(source if is_known else "guess", listed, tuple(readings))


class EnglishPlanner(Planner):
    """Adds acronyms, inflections and homographs. `shouting` is for a text that is all in capitals."""

    def __init__(self, vocabulary: Vocabulary, homographs: Homographs, *, shouting: bool) -> None:
        super().__init__(vocabulary)
        self._english, self._homographs, self._shouting = English(vocabulary), homographs, shouting

    def _has_telling_case(self, text: str) -> bool:
        return not self._shouting and is_capitals(text)

    def _as_homograph(self, word: str) -> str:
        return word if word in self._homographs.readings else ""

    def _plan_word(self, text: str, spoken: Readings, listed: Variants, context: Context) -> Plan:
        if listed and "-" in bare(text):
            return Plan("dictionary", listed)
        shouting = self._shouting or (text.isupper() and self._english.is_shouted(context))
        if transcribed := self._plan_transcribed(text, spoken, listed):
            plan = transcribed
        elif spoken:
            # The "s" of "the U.S.'s" is no letter.
            if fold(bare(text)).endswith(".'s"):
                spoken = [f"{reading.removesuffix(' S')} {S_ENDING}" for reading in spoken]
            plan = self._plan_readings(self._english.read_within(spoken, shouting=shouting), listed)
        elif listed and (shouting or not is_capitals(text)):
            plan = Plan("dictionary", listed)
        else:
            plan = self._plan_spelling(find_core(text), listed, context, shouting)
        return self._mark_homograph(plan, text)

    def _plan_transcribed(self, text: str, spoken: Readings, listed: Variants) -> Plan | None:
        if text[:-1].isalnum() and text[-1] not in "-—–":
            return None
        # Only a listed word tells "we:ll" from "Note:this".
        if not listed and len(word := unmark(text)) > 1 and self._vocabulary.find(word):
            return Plan("rules", (), (word,))
        readings = read_fragment(text) or read_stutter(text, spoken)
        return Plan("guess", listed, tuple(readings)) if readings else None

    def _mark_homograph(self, plan: Plan, text: str) -> Plan:
        homograph, word = self._homographs.find(text), fold(bare(text))
        if not homograph or self._vocabulary.lexicon.find(homograph):
            return plan
        if word == f"{homograph}'s":
            return Plan("homograph", plan.variants, (f"{homograph} {S_ENDING}",), homograph)
        return plan._replace(homograph=homograph) if plan.readings or word == homograph else plan

    def _plan_spelling(self, word: str, listed: Variants, context: Context, shouting: bool) -> Plan:
        """Plan a word that is in capitals, or that the dictionary lacks."""
        if not word:
            return _NOTHING
        # The "A" of "vitamin A" is a letter; that which opens a sentence is not.
        is_article = word == "A" and not context.before[-1:].isalpha()
        readings = ["a"] if is_article else self._english.read(word, shouting=shouting)
        if listed:
            return Plan("dictionary", listed, () if readings == [fold(word)] else tuple(readings))
        is_spelt = sum(len(part) == 1 and part.isupper() for part in readings[0].split()) > 1
        return self._plan_readings(readings, source="letters" if is_spelt else "rules")


def _find_first(find: Callable[[str], Variants], spellings: Iterable[str]) -> Variants:
    for spelling in spellings:
        if variants := find(spelling):
            return variants
    return ()
