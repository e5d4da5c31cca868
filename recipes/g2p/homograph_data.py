"""The Wikipedia homographs (Gorman, Mazovetskiy and Nikolaev, 2018): sentences, and readings in ARPAbet."""

import csv
import re
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from phonograph.g2p import folder, phoneset, strip_stress
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.variants import Phones

# Where wordids.tsv has a slip, or CMUdict has one, or the two write a vowel differently.
CORRECTIONS = {
    "abuses_vrb": "AH0 B Y UW1 Z IH0 Z",
    "approximate_vrb": "AH0 P R AA1 K S AH0 M EY2 T",
    "deviate_nou": "D IY1 V IY0 AH0 T",
    "document_nou": "D AA1 K Y UW0 M AH0 N T",
    "elaborate_adj": "IH0 L AE1 B R AH0 T",
    "entrance_vrb": "IH0 N T R AE1 N S",
    "export_vrb": "IH0 K S P AO1 R T",
    "initiate_nou": "IH0 N IH1 SH IY0 AH0 T",
    "moderate_vrb": "M AA1 D ER0 EY2 T",
    "ornament_vrb": "AO1 R N AH0 M EH2 N T",
    "pasty_adj": "P EY1 S T IY0",
    "pasty_nou": "P AE1 S T IY0",
    "pigment_vrb": "P IH0 G M EH1 N T",
    "refuse_nou": "R EH1 F Y UW2 S",
    "tear_nou": "T IH1 R",
}
_ARPABET = {letter: phone for phone, letter in (phoneset.VOWELS | phoneset.CONSONANTS).items()}
_ARPABET |= {"ə": "AH", "ɚ": "ER", "ʤ": "JH", "ʧ": "CH"}
_SYMBOL = re.compile("|".join(["['ˌ]", *sorted(_ARPABET.keys() - {"tʃ", "dʒ"}, key=len, reverse=True)]))


class Sentence(NamedTuple):
    """A sentence with one labelled homograph, which starts at the character `start`."""

    homograph: str
    wordid: str
    text: str
    start: int

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 5 == 0


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_sentences(*paths: Path) -> list[Sentence]:
    """Read the data set's tables, whose offsets count bytes, or a table of word ids and sentences alone."""
    sentences = []
    for row in (row for path in paths for row in read_table(path)):
        homograph, text = row["wordid"].partition("_")[0], row["sentence"]
        if "start" in row:
            start = len(text.encode()[: int(row["start"])].decode(errors="ignore"))
        else:
            start = next(re.finditer(rf"\b{homograph}\b", text, re.IGNORECASE)).start()
        sentences.append(Sentence(homograph, row["wordid"], text, start))
    return sentences


def to_arpabet(transcription: str) -> Phones:
    phones, stress = [], "0"
    for symbol in _SYMBOL.findall(transcription):
        if symbol in "'ˌ":
            stress = "1" if symbol == "'" else "2"
        elif _ARPABET[symbol] in phoneset.VOWELS:
            phones.append(_ARPABET[symbol] + stress)
            stress = "0"
        else:
            phones.append(_ARPABET[symbol])
    return tuple(phones)


def distance(first: Phones, second: Phones) -> float:
    """Count differing phones and misplaced primary stresses; which weak vowel is written matters little."""

    def views(phones: Phones) -> tuple[list[str], list[str], list[bool]]:
        plain = [strip_stress(phone) for phone in phones]
        weak = ["@" if phone in ("AH0", "IH0", "IH2") else strip_stress(phone) for phone in phones]
        return plain, weak, [phone[-1] == "1" for phone in phones if phone[-1].isdigit()]

    differences = map(Levenshtein.distance, views(first), views(second))
    return sum(weight * difference for weight, difference in zip((0.1, 1.0, 1.5), differences, strict=True))


def read_transcriptions(wordids: Path) -> dict[str, dict[str, Phones]]:
    """Return each homograph's word ids, with the data set's own pronunciations."""
    homographs: dict[str, dict[str, Phones]] = defaultdict(dict)
    for row in read_table(wordids):
        corrected = tuple(CORRECTIONS.get(row["wordid"], "").split())
        homographs[row["homograph"]][row["wordid"]] = corrected or to_arpabet(row["pronunciation"])
    return homographs


def read_readings(wordids: Path) -> dict[str, dict[str, Phones]]:
    """Return each homograph's word ids, as CMUdict says them wherever it has the reading."""
    dictionary = Dictionary.load(folder.BUILT_IN["english"] / folder.DICTIONARY)
    return {
        word: {
            wordid: own if wordid in CORRECTIONS else _choose(own, readings, dictionary, word)
            for wordid, own in readings.items()
        }
        for word, readings in read_transcriptions(wordids).items()
    }


def _choose(own: Phones, readings: dict[str, Phones], dictionary: Dictionary, word: str) -> Phones:
    rivals = [phones for phones in readings.values() if phones != own]
    matches = [
        phones
        for phones, _ in dictionary.find(word)
        if distance(phones, own) < min(1.5, *(distance(phones, rival) for rival in rivals))
    ]
    return min(matches, key=lambda phones: distance(phones, own), default=own)
