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
    lexicon = without_sentence_ends(read_lexicon(arguments.cmudict))
    for word, variants in read_lexicon(ADDITIONS).items():
        lexicon[word] = rank([*variants, *lexicon.get(word, ())])
    for word, phones in LATER_VARIANTS.items():
        lexicon[word] = rank([*lexicon[word], Variant(tuple(phones.split()))])
    Dictionary.from_entries(lexicon).save(arguments.model / folder.DICTIONARY)


if __name__ == "__main__":
    main()
