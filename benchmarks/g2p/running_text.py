"""Homographs, spoken forms, speed and start-up, beside misaki and g2p_en.

    python benchmarks/g2p/running_text.py DATA PROSE --peers PYTHON

DATA holds homographs/ and written_spoken/. A homograph is right if its phones are nearer to the labelled reading
than to any other. Speed is in CPU time, in a fresh process to which every sentence is new.
"""

import argparse
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "recipes" / "g2p"))

from homograph_data import distance, read_readings, read_sentences, read_transcriptions, to_arpabet

from phonograph.files import read_text
from phonograph.g2p import strip_stress

_FROM_MISAKI = str.maketrans(
    {"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "ᵊ": "ə", "ᵻ": "ɪ", "ɐ": "ə", "T": "t", "ɾ": "t", "ʔ": "t"}
    | {"ˈ": "'"}
)
_FARTHEST = 3.0


def run(python, name, texts):
    return _run(python, name, tuple(texts))


@cache
def _run(python, name, texts):
    command = [python, str(Path(__file__).with_name("systems.py")), name]
    result = json.loads(subprocess.run(command, input=json.dumps(texts), text=True, stdout=-1, check=True).stdout)
    for word in (word for words in result["words"] for word in words):
        word[2] = from_misaki(word[2]) if name == "misaki" else tuple(re.findall(r"[A-Z]+\d?", word[2]))
    return result


def from_misaki(phonemes):
    return to_arpabet(re.sub("[əɜ]ɹ", "ɚ", phonemes.translate(_FROM_MISAKI)))


def is_right(sentence, words, spellings):
    """Find the stretch of the word's phones that is nearest to a reading, as a compound holds more than that."""
    candidates = [phones for start, end, phones in words if start <= sentence.start < end]
    is_whole = len(candidates) > 1
    scores = {}
    for wordid in spellings[0][sentence.homograph]:
        readings = {spelling[sentence.homograph][wordid] for spelling in spellings}
        longest = max(len(phones) for spelling in spellings for phones in spelling[sentence.homograph].values())
        pairs = [
            (part, reading)
            for phones in candidates
            for reading in readings
            for part in ([phones] if is_whole or len(phones) <= longest else stretches(phones, len(reading)))
        ]
        scores[wordid] = min((distance(*pair) for pair in pairs), default=_FARTHEST)
    right = scores.pop(sentence.wordid)
    return right < min(_FARTHEST, *scores.values())


def stretches(phones, length):
    return [phones[start : start + length] for start in range(len(phones) - length + 1)]


def score_spoken_forms(python, name, folder):
    """Count the pairs whose two sides give the same phones, stress and the word "and" aside."""
    lines = [line for path in sorted(folder.glob("*.txt")) for line in path.read_text().splitlines()]
    results = run(python, name, [side for line in lines for side in line.split("~")])["words"]
    said = [" ".join(strip_stress(phone) for *_, phones in words for phone in phones) for words in results]
    said = [re.sub(r" ?\bA[EH] N D\b", "", phones) for phones in said]
    return sum(written == spoken for written, spoken in zip(said[::2], said[1::2], strict=True)) / len(lines)


def score_homographs(python, name, sentences, spellings):
    results = run(python, name, [sentence.text for sentence in sentences])["words"]
    return sum(is_right(*pair, spellings) for pair in zip(sentences, results, strict=True)) / len(sentences)


def time_text(python, name, sentences):
    """Return the words a second with a call for each sentence and with one for every 50, and the start-up time."""
    pages = [" ".join(sentences[first : first + 50]) for first in range(0, len(sentences), 50)]
    runs = [run(python, name, texts) for texts in (sentences, pages)]
    words = len(" ".join(sentences).split())
    return *(words / result["seconds"] for result in runs), min(result["ready"] for result in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "prose", type=Path, help="Text with a sentence on each line, of which the first 2,000 are read."
    )
    parser.add_argument("--peers", help="An interpreter that has misaki and g2p_en.")
    arguments = parser.parse_args()
    folder = arguments.data / "homographs"
    spellings = [read(folder / "wordids.tsv") for read in (read_transcriptions, read_readings)]
    wikipedia = read_sentences(*sorted(folder.glob("eval/*.tsv")))
    sets = {"Wikipedia": wikipedia, "balanced": read_sentences(folder / "balanced_test.tsv")}
    prose = read_text(arguments.prose).split("\n", 2000)[:2000]
    peers = dict.fromkeys(["misaki", "g2p_en"], arguments.peers) if arguments.peers else {}
    for name, python in {"phonograph": sys.executable, **peers}.items():
        print(f"{name}\n  spoken forms: {score_spoken_forms(python, name, arguments.data / 'written_spoken'):.1%}")
        for title, sentences in sets.items():
            print(f"  {title} homographs: {score_homographs(python, name, sentences, spellings):.1%}")
        for title, sentences in {"Wikipedia": [sentence.text for sentence in wikipedia], "prose": prose}.items():
            single, paged, ready = time_text(python, name, sentences)
            print(f"  {title}: {single:,.0f} words/s by sentence, {paged:,.0f} by page; ready in {ready:.2f} s")


if __name__ == "__main__":
    main()
