"""Build the English model's dictionary from CMUdict's `cmudict.dict`.

python recipes/g2p/dictionary.py cmudict.dict src/phonograph/g2p/models/english
"""

import argparse
from pathlib import Path

from phonograph.g2p import as_lexicon, folder, read_lexicon
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.variants import Variant, Variants, rank

# Words that the spoken forms use and CMUdict lacks, and words that only an accent tells from others.
ADDITIONS = {
    "bros": "B R OW1 Z",
    "centiliter": "S EH1 N T AH0 L IY2 T ER0",
    "gigabit": "G IH1 G AH0 B IH2 T",
    "gigahertz": "G IH1 G AH0 HH ER2 T S",
    "gigawatt": "G IH1 G AH0 W AA2 T",
    "kilocalorie": "K IH1 L AH0 K AE2 L ER0 IY0",
    "kilohertz": "K IH1 L AH0 HH ER2 T S",
    "kilojoule": "K IH1 L AH0 JH UW2 L",
    "kilopascal": "K IH1 L AH0 P AE0 S K AE2 L",
    "kilovolt": "K IH1 L AH0 V OW2 L T",
    "megapascal": "M EH1 G AH0 P AE0 S K AE2 L",
    "megs": "M EH1 G Z",
    "microsecond": "M AY1 K R OW0 S EH2 K AH0 N D",
    "milliamp": "M IH1 L IY0 AE2 M P",
    "millivolt": "M IH1 L AH0 V OW2 L T",
    "milliwatt": "M IH1 L AH0 W AA2 T",
    "nought": "N AO1 T",
    "noughties": "N AO1 T IY0 Z",
    "prof": "P R AA1 F",
    "quadrillion": "K W AA0 D R IH1 L Y AH0 N",
    "quadrillionth": "K W AA0 D R IH1 L Y AH0 N TH",
    "trillionth": "T R IH1 L Y AH0 N TH",
    "viz": "V IH1 Z",
    "zeroth": "Z IH1 R OW0 TH",
    "exposé": "EH2 K S P OW0 Z EY1",
    "lamé": "L AE0 M EY1",
    "maté": "M AA1 T EY2",
    "nestlé": "N EH1 S L IY0",
    "pâté": "P AA0 T EY1",
    "resumé": "R EH1 Z AH0 M EY2",
    "résumé": "R EH1 Z AH0 M EY2",
    "rosé": "R OW0 Z EY1",
    "saké": "S AA1 K EY2",
}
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
    lexicon = as_lexicon(ADDITIONS) | without_sentence_ends(read_lexicon(arguments.cmudict))
    for word, phones in LATER_VARIANTS.items():
        lexicon[word] = rank([*lexicon[word], Variant(tuple(phones.split()))])
    Dictionary.from_entries(lexicon).save(arguments.model / folder.DICTIONARY)


if __name__ == "__main__":
    main()
