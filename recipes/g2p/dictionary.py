"""Build the English model's dictionary from CMUdict's `cmudict.dict`.

python recipes/g2p/dictionary.py cmudict.dict src/phonograph/g2p/models/english
"""

import argparse
from pathlib import Path

from phonograph.g2p import folder, read_lexicon
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.variants import Variant, Variants, rank

# These go before any variants that CMUdict has of the same words.
ADDITIONS = Path(__file__).with_name("additions.dict")
# Variants that CMUdict lacks: "used to", and the plural of "house".
LATER_VARIANTS = {"used": "Y UW1 S T", "houses": "HH AW1 Z AH0 Z"}
# Common words whose first variant in CMUdict is the rarer one, by the syllable that the usual one stresses.
USUAL_STRESS = {
    1: "abdomen annotated bangkok baptized costume costumes curator decade decades dictator essay essays finance "
    "finances forearm forecasts inbound preschool sunscreen tamil translates translating upright uprising",
    2: "arithmetic barack exploited exploiting forbidden intrigued legit presenter presenters traverse",
    3: "governmental navigation",
}


def with_usual_stress(lexicon: dict[str, Variants]) -> dict[str, Variants]:
    """Put first the variants of each word of `USUAL_STRESS` that are stressed as it says."""

    def stressed_syllable(variant: Variant) -> int:
        return "".join(phone[-1] for phone in variant.phones if phone[-1].isdigit()).find("1") + 1

    return lexicon | {
        word: tuple(sorted(lexicon[word], key=lambda variant: stressed_syllable(variant) != syllable))
        for syllable, words in USUAL_STRESS.items()
        for word in words.split()
    }


def without_sentence_ends(lexicon: dict[str, Variants]) -> dict[str, Variants]:
    """Drop "in." and "mass.", which far more often end a sentence than abbreviate. "a." is the letter's name."""
    return {
        word: variants
        for word, variants in lexicon.items()
        if not (len(word) > 2 and word.endswith(".") and word[:-1].isalpha() and word[:-1] in lexicon)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    lexicon = with_usual_stress(without_sentence_ends(read_lexicon(arguments.cmudict)))
    for word, variants in read_lexicon(ADDITIONS).items():
        lexicon[word] = rank([*variants, *lexicon.get(word, ())])
    for word, phones in LATER_VARIANTS.items():
        lexicon[word] = rank([*lexicon[word], Variant(tuple(phones.split()))])
    Dictionary.from_entries(lexicon).save(arguments.model / folder.DICTIONARY)


if __name__ == "__main__":
    main()
