"""What a token stands for. Its phones come later, so that a text's unknown words can be guessed together."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from phonograph.g2p.english.word_rules import ENDINGS, apply_ending
from phonograph.g2p.variants import MOST_VARIANTS, Variant, Variants, concatenate, rank

Source = Literal["lexicon", "dictionary", "homograph", "rules", "letters", "guess", "note", "none"]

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
        return [word for word in " ".join(self.readings).split() if word not in ENDINGS]

    def carry_out(self, words: Mapping[str, Variants]) -> "Plan":
        """Return the plan with its readings turned into variants, given the variants of their words."""
        rows = [row for reading in self.readings if (row := _find_row(reading, words))]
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

    def settle(self, chosen: Variants, words: Mapping[str, Variants]) -> "Plan":
        """Carry out the plan with the homograph's readings in the order `chosen`, and its other variants kept."""
        known, listed = dict(chosen), words.get(self.homograph, ()) if self.readings else self.variants
        if others := [Variant(phones, _UNCHOSEN_VARIANT) for phones, _ in listed if phones not in known]:
            chosen = rank([*chosen, *others])
        if not self.readings:
            return Plan("homograph", chosen)
        return self.carry_out({word: chosen if word == self.homograph else words[word] for word in self.words})


def _weigh_reading(number: int) -> float:
    return _OTHER_READING + _EACH_LATER_READING * (number - 1) if number else 0.0


def _find_row(reading: str, words: Mapping[str, Variants]) -> list[Variants]:
    """Return the variants of each word of a reading; nothing if one of them cannot be pronounced."""
    row: list[Variants] = []
    for word in reading.split():
        if word in ENDINGS and row:
            row[-1] = rank(Variant(apply_ending(phones, word), log_weight) for phones, log_weight in row[-1])
        elif variants := words.get(word):
            row.append(variants)
        else:
            return []
    return row
