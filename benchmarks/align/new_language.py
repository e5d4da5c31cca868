"""Train with no lexicon in a set time, and align the held-out sentences joined into one recording.

    python benchmarks/align/new_language.py FOLDER --minutes 10 [--speech-minutes 20]

FOLDER holds train/ and test/, as recipes/russian.py writes them.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from common import PHONOGRAPH, align_joined, judge, read_sentences, run

from phonograph import Aligner
from phonograph.dataio import audio_duration, read_corpus


def copy_start(corpus, minutes, folder):
    """Copy the first recordings of a corpus, and return how many minutes they last."""
    folder.mkdir()
    copied = 0.0
    for recording in read_corpus(corpus):
        if copied + (length := audio_duration(recording.audio) / 60) > minutes:
            break
        copied += length
        for path in recording.inputs:
            shutil.copy(path, folder)
    return copied


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--speech-minutes", type=float, default=float("inf"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, model = Path(scratch, "corpus"), Path(scratch, "model")
        speech = copy_start(arguments.folder / "train", arguments.speech_minutes, corpus)
        cost = run([*PHONOGRAPH, "train", corpus, "-o", model, "--minutes", arguments.minutes], {})
        sentences = read_sentences(arguments.folder / "test")
        placed, _ = judge(align_joined(Aligner(model), sentences), sentences)
    print(f"{speech:.0f} min of speech, {cost.wall:.0f} s ({cost.cpu:.0f} CPU s): {placed:.2%} of words in place")


if __name__ == "__main__":
    main()
