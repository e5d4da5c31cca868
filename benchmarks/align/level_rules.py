"""Whether the two rules of a trained model still pay: zeroing steady noise, and scoring drowned speech again.

python benchmarks/align/level_rules.py CORPUS MUSIC_FILE [MODEL...]
"""

import sys
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from common import RATE, Sentence, join, judge, read_sentences

from phonograph import Aligner
from phonograph.dataio import load_audio

SENTENCES = 12
SWITCHES = {
    "both rules": nullcontext,
    "steady noise kept": lambda: patch("phonograph.models.native.model.is_steady", lambda power: False),
    "no second scoring": lambda: patch("phonograph.models.native.model.renormalise_quiet_speech", lambda *_: None),
}


def recordings(sentences, music):
    level = join(sentences)[0].std()
    hiss = np.random.default_rng(0).normal(0, level / 10, 60 * RATE).astype(np.float32)
    loud = Sentence(music[20 * RATE : 35 * RATE] * (10 * level / music.std()), "")
    return {
        "a minute of hiss": [*sentences[:3], Sentence(hiss, ""), *sentences[3:6]],
        "every other sentence 26 dB quieter": [
            each._replace(samples=each.samples * 0.05 ** (number % 2)) for number, each in enumerate(sentences)
        ],
        "music 20 dB louder": [*sentences[:3], loud, *sentences[3:6], loud, *sentences[6:9]],
    }


def main():
    sentences = read_sentences(sys.argv[1])
    cases = recordings(sentences[:: max(len(sentences) // SENTENCES, 1)][:SENTENCES], load_audio(sys.argv[2], RATE))
    for model in sys.argv[3:] or ["english"]:
        aligner = Aligner(model)
        for name, parts in cases.items():
            for rule, switch in SWITCHES.items():
                with switch():
                    alignment = aligner.align(*join(parts), sample_rate=RATE)
                placed = judge(alignment.to_dict()["words"], parts)[0]
                doubtful = np.mean([(word.confidence or 0) < 0.5 for word in alignment.words])
                extra = sum(each.end - each.start for each in alignment.untranscribed if each.kind == "speech")
                print(f"{model}, {name}, {rule}: {placed:.1%} in place, {doubtful:.1%} doubtful, {extra:.1f} s extra")


if __name__ == "__main__":
    main()
