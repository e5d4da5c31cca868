"""Build the English model's dictionary from CMUdict's `cmudict.dict`.

python recipes/g2p/dictionary.py cmudict.dict src/phonograph/g2p/english
"""

import argparse
from pathlib import Path

from phonograph.g2p import as_lexicon, read_lexicon
from phonograph.g2p.dictionary import Dictionary

# Words that the spoken forms use and CMUdict lacks.
ADDITIONS = {
    "zeroth": "Z IH1 R OW0 TH",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    entries = as_lexicon(ADDITIONS) | read_lexicon(arguments.cmudict)
    Dictionary.from_entries(entries).save(arguments.model / "dictionary.gz")


if __name__ == "__main__":
    main()
