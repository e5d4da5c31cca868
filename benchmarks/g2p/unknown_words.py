"""Word error rate and speed on words that the training lexicon lacks, beside Phonetisaurus.

    python benchmarks/g2p/unknown_words.py TRAIN TEST WORK --peers PYTHON

Both systems are trained on TRAIN with their defaults, unless WORK has their models already, and are timed as whole
commands. A word is right if its first guess is any of its pronunciations in TEST.
"""

import argparse
import resource
import subprocess
import sys
from pathlib import Path

from phonograph.g2p import read_lexicon, write_lexicon

# Phonetisaurus's own decoder. Its Python wrapper does not wait for it, and so hides its CPU time.
DECODER = """
import os, sys, phonetisaurus
os.execvpe("phonetisaurus-g2pfst", ["g2pfst", sys.argv[1], "--wordlist=/dev/stdin"], phonetisaurus.guess_environment())
"""


def run(*command, stdin=""):
    """Return what a command prints, and the CPU seconds that it and its children took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.run(command, input=stdin, text=True, capture_output=True, check=True).stdout
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def report(name, model, train, guess, test):
    if not model.exists():
        print(f"{name}: trained in {run(*train)[1]:.0f} s")
    output, seconds = run(*guess, stdin="\n".join(test))
    guesses = {row[0]: tuple(row[-1].split()) for row in (line.split("\t") for line in output.splitlines())}
    wrong = sum(guesses.get(word) not in [variant.phones for variant in variants] for word, variants in test.items())
    size = sum(path.stat().st_size for path in (model.iterdir() if model.is_dir() else [model]))
    print(
        f"{name}: WER {wrong / len(test):.2%} of {len(test)}, {len(test) / seconds:,.0f} words/s, {size / 1e6:.1f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "test", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peers", help="An interpreter that has phonetisaurus.")
    arguments = parser.parse_args()
    test, name = read_lexicon(arguments.test), arguments.train.stem.partition("-")[0]
    ours, model = [sys.executable, "-m", "phonograph"], arguments.work / name
    report(
        "phonograph", model, [*ours, "train-g2p", arguments.train, "-o", model], [*ours, "g2p", "--model", model], test
    )
    if arguments.peers:
        theirs, model = [arguments.peers, "-m", "phonetisaurus"], arguments.work / f"{name}.fst"
        write_lexicon(tidy := model.with_suffix(".dict"), read_lexicon(arguments.train))
        train = [*theirs, "train", "--model", model, "--casing", "ignore", tidy]
        report("Phonetisaurus", model, train, [arguments.peers, "-c", DECODER, f"--model={model}"], test)


if __name__ == "__main__":
    main()
