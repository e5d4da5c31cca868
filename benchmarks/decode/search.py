"""Time the search beside kaldi-decoder, flashlight and pyctcdecode, on the same scores and language model.

    python benchmarks/decode/search.py SCORES LM.arpa WORK --peers PEERS_PYTHON

Two of the peers can write only listed words, so the words of the texts that LM.arpa lacks are added to it as rare
unigrams. That model and its HLG are kept in WORK. Times are CPU seconds on one thread, from scores to text; ours
include word times and confidences. Each peer's setting is compared with our fastest that has no higher WER.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import CONDITIONS, load_scores, load_texts, timed, word_error_rate

from phonograph import lm
from phonograph.decode import Decoder, Options
from phonograph.lm.build import build_model

WEIGHT = Options().lm_weight
SETTINGS = [
    {},
    *({"beam": beam, "unknown_words": False} for beam in (6, 8, 10, 12)),
    *({"beam": 10, "max_active": paths, "unknown_words": False} for paths in (3, 5, 10, 20, 50)),
    *({"beam": beam, "max_active": paths, "unknown_words": False} for beam in (12, 15) for paths in (100, 300, 1000)),
]


def prepare(arpa, tokens, texts, work):
    model = lm.load_lm(arpa)
    words = [*model.words, *sorted({word for text in texts for word in text.split()}.difference(model.words))]
    orders = [model.ngrams(order) for order in range(1, model.order + 1)]
    extra = (0, len(words) - len(model.words))
    scores = np.pad(orders[0].scores, extra, constant_values=np.log(1e-6))
    orders[0] = lm.Ngrams(np.arange(len(words), dtype=np.int32)[:, None], scores, np.pad(orders[0].backoffs, extra))
    work.mkdir(parents=True, exist_ok=True)
    lm.write_arpa(build_model(words, orders), work / "lm.arpa")
    scaled = [lm.Ngrams(order.words, WEIGHT * order.scores, WEIGHT * order.backoffs) for order in orders]
    lm.write_arpa(build_model(words, scaled), work / "scaled.arpa")
    spellings = [f"{word}\t{' '.join(word)} |\n" for word in words if set(word) <= set(tokens)]
    (work / "lexicon.txt").write_text("".join(spellings))
    (work / "tokens.txt").write_text("".join(f"{token} {column}\n" for column, token in enumerate(tokens)))
    command = ["compile", "lexicon.txt", "scaled.arpa", "--phones", "tokens.txt", "-o", "lang"]
    subprocess.run([sys.executable, "-m", "phonograph", *command], cwd=work, check=True)


def ours(folder, tokens, arpa):
    for setting in SETTINGS:
        decoder = Decoder(tokens, arpa, **setting)
        for condition in CONDITIONS:
            measured = timed(lambda scores, d=decoder: d.decode(scores).text, load_scores(folder, condition), 0.3)
            yield f"phonograph {setting or 'defaults'}", condition, *measured


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores")
    parser.add_argument("arpa")
    parser.add_argument("work", type=Path)
    parser.add_argument("--peers", required=True, help="A Python with kaldi-decoder, flashlight-text and pyctcdecode.")
    arguments = parser.parse_args()
    tokens, texts = load_texts(arguments.scores)
    if not (arguments.work / "lang").exists():
        prepare(arguments.arpa, tokens, texts, arguments.work)
    command = [arguments.peers, Path(__file__).with_name("peers.py"), arguments.scores, arguments.work, str(WEIGHT)]
    theirs = list(map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()))
    runs = [*ours(arguments.scores, tokens, arguments.work / "lm.arpa"), *theirs]
    for condition in CONDITIONS:
        rows = [(name, seconds, word_error_rate(texts, out)) for name, kind, seconds, out in runs if kind == condition]
        print(f"\n{condition:<78} seconds   WER  ratio")
        for name, seconds, wer in rows:
            rivals = [row[1] for row in rows[: len(SETTINGS)] if row[2] <= wer]
            ratio = "" if name.startswith("phonograph") else f"{seconds / min(rivals):.1f}x" if rivals else "none"
            print(f"{name:<78} {seconds:7.3f} {wer:5.2f} {ratio:>6}")


if __name__ == "__main__":
    main()
