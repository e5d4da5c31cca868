"""How English tokens are tried: with acronyms, inflections, disfluencies and homographs."""

from phonograph.g2p.english.homographs import Homographs
from phonograph.g2p.english.word_rules import (
    ENDINGS,
    S_ENDING,
    English,
    is_capitals,
    read_fragment,
    read_stutter,
    unmark,
)
from phonograph.g2p.lookup import WordLookup
from phonograph.g2p.planner import NOTHING, Plan, Planner
from phonograph.g2p.variants import Variants
from phonograph.text import bare, fold
from phonograph.text.english.spoken_part import find_core
from phonograph.text.language import ENGLISH
from phonograph.text.readings import Context, Readings


class EnglishPlanner(Planner):
    """Adds acronyms, inflections and homographs. `shouting` is for a text that is all in capitals."""

    endings = ENDINGS

    def __init__(self, lookup: WordLookup, homographs: Homographs, *, shouting: bool) -> None:
        super().__init__(lookup, ENGLISH)
        self._english, self._homographs, self._shouting = English(lookup), homographs, shouting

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
        if not listed and len(word := unmark(text)) > 1 and self._lookup.find(word):
            return Plan("rules", (), (word,))
        readings = read_fragment(text) or read_stutter(text, spoken)
        return Plan("guess", listed, tuple(readings)) if readings else None

    def _mark_homograph(self, plan: Plan, text: str) -> Plan:
        homograph, word = self._homographs.find(text), fold(bare(text))
        if not homograph or self._lookup.lexicon.find(homograph):
            return plan
        if word == f"{homograph}'s":
            return Plan("homograph", plan.variants, (f"{homograph} {S_ENDING}",), homograph)
        return plan._replace(homograph=homograph) if plan.readings or word == homograph else plan

    def _plan_spelling(self, word: str, listed: Variants, context: Context, shouting: bool) -> Plan:
        """Plan a word that is in capitals, or that the dictionary lacks."""
        if not word:
            return NOTHING
        # The "A" of "vitamin A" is a letter; that which opens a sentence is not.
        is_article = word == "A" and not context.before[-1:].isalpha()
        readings = ["a"] if is_article else self._english.read(word, shouting=shouting)
        if listed:
            return Plan("dictionary", listed, () if readings == [fold(word)] else tuple(readings))
        is_spelt = sum(len(part) == 1 and part.isupper() for part in readings[0].split()) > 1
        return self._plan_readings(readings, source="letters" if is_spelt else "rules")
