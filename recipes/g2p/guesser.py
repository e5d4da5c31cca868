"""Train the English model's guesser on CMUdict's `cmudict.dict`, and score it on the words held out.

python recipes/g2p/guesser.py cmudict.dict src/phonograph/g2p/models/english

Run dictionary.py afterwards: training leaves a dictionary of the training words alone.
"""

import argparse
import re
import zlib
from pathlib import Path

from phonograph.g2p import read_lexicon, strip_stress
from phonograph.g2p.guesser.search import Guesser
from phonograph.g2p.variants import Phones, Variants
from phonograph.train.g2p import train_g2p


def unstressed(phones: Phones) -> Phones:
    return tuple(map(strip_stress, phones))


def select_words(lexicon: dict[str, Variants]) -> dict[str, Variants]:
    """Keep plain words. What is said letter by letter is the rules' business, and would mislead the guesser."""
    selected = {}
    for word, variants in lexicon.items():
        if re.fullmatch(r"[a-z']+", word):
            spelt = tuple(phone for letter in word.replace("'", "") for phone in lexicon[f"{letter}."][0].phones)
            selected[word] = tuple(variant for variant in variants if unstressed(variant.phones) != unstressed(spelt))
    return {word: variants for word, variants in selected.items() if variants}


def report(model: Path, held_out: dict[str, Variants]) -> None:
    guesses = Guesser(model).guess(list(held_out))
    for name, view in {"with stress": tuple, "without stress": unstressed}.items():
        wrong = sum(
            not guess or view(guess[0].phones) not in [view(variant.phones) for variant in variants]
            for guess, variants in zip(guesses, held_out.values(), strict=True)
        )
        print(f"{wrong / len(held_out):.1%} of {len(held_out)} held-out words wrong, {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    words = select_words(read_lexicon(arguments.cmudict))
    held_out = {word: words.pop(word) for word in list(words) if zlib.crc32(word.encode()) % 50 == 0}
    train_g2p(words, arguments.model)
    report(arguments.model, held_out)


if __name__ == "__main__":
    main()
