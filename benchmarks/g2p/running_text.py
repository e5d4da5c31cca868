"""Homographs, spoken forms, speed and start-up, beside misaki and g2p_en.

    python benchmarks/g2p/running_text.py DATA --peers PYTHON

DATA holds homographs/ and written_spoken/. A homograph is right if its phones are nearer to the labelled reading
than to any other. Speed is for the Wikipedia sentences, each new to the system: a call for each, and a call for 50.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "recipes" / "g2p"))

from homograph_data import distance, read_readings, read_sentences, read_transcriptions, to_arpabet

from phonograph.g2p import strip_stress

_FROM_MISAKI = str.maketrans(
    {"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "ᵊ": "ə", "ᵻ": "ɪ", "ɐ": "ə", "T": "t", "ɾ": "t", "ʔ": "t"}
    | {"ˈ": "'"}
)
_FARTHEST = 3.0


def run(python, name, texts):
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", help="An interpreter that has misaki and g2p_en.")
    arguments = parser.parse_args()
    folder = arguments.data / "homographs"
    spellings = [read(folder / "wordids.tsv") for read in (read_transcriptions, read_readings)]
    sets = [read_sentences(*sorted(folder.glob("eval/*.tsv"))), read_sentences(folder / "balanced_test.tsv")]
    texts = [sentence.text for sentence in sets[0]]
    pages = [" ".join(texts[first : first + 50]) for first in range(0, len(texts), 50)]
    peers = dict.fromkeys(["misaki", "g2p_en"], arguments.peers) if arguments.peers else {}
    print("system      Wikipedia  balanced  spoken forms  words/s by sentence  by page  start-up")
    for name, python in {"phonograph": sys.executable, **peers}.items():
        runs = [run(python, name, [sentence.text for sentence in sentences]) for sentences in sets]
        wikipedia, balanced = (
            sum(is_right(*pair, spellings) for pair in zip(sentences, result["words"], strict=True)) / len(sentences)
            for sentences, result in zip(sets, runs, strict=True)
        )
        spoken = score_spoken_forms(python, name, arguments.data / "written_spoken")
        runs.append(run(python, name, pages))
        by_sentence, by_page = (len(" ".join(texts).split()) / result["seconds"] for result in runs[::2])
        ready = min(result["ready"] for result in runs)
        print(
            f"{name:10} {wikipedia:10.1%} {balanced:9.1%} {spoken:13.1%} {by_sentence:20,.0f} {by_page:8,.0f} {ready:7.2f} s"
        )


if __name__ == "__main__":
    main()
